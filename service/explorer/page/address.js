// The view lives in the address, so that it can be bookmarked and Back returns to the one before.

/** @import { Address } from "../types.js" */

/** Clears the settings of one tab. Spread it into a view that leaves the tab. */
export const OFF_THE_TAB = {
  tab: undefined,
  part: undefined,
  style: undefined,
  zoom: undefined,
  picked: undefined,
};

/** Clears the settings of one network. The way of drawing stays, so that networks can be compared in turn. */
export const OFF_THE_NETWORK = { part: undefined, style: undefined, week: undefined, answer: undefined };

/** @returns {Address} */
export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Address} view */
function hashOf(view) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    if (value !== undefined) parameters.set(name, value);
  }
  return `#${parameters}`;
}

const changes = new EventTarget();
const announce = () => changes.dispatchEvent(new Event("change"));
addEventListener("hashchange", announce);

/** @param {() => unknown} listener */
export const onAddress = (listener) => changes.addEventListener("change", listener);

/**
 * Go to a view that has nothing of the present one.
 * @param {Address} view
 */
export function open(view) {
  if (hashOf(view) !== location.hash) history.pushState(null, "", hashOf(view));
  announce();
}

/**
 * Go to another view, from which Back returns. A value that is undefined is removed.
 * @param {Address} changed
 */
export const go = (changed) => open({ ...address(), ...changed });

/**
 * Put in the address what is shown already.
 * @param {Address} changed
 */
export function record(changed) {
  const hash = hashOf({ ...address(), ...changed });
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

/**
 * Change how the present view looks. Back does not undo that.
 * @param {Address} changed
 */
export function adjust(changed) {
  record(changed);
  announce();
}

/**
 * A value that the address holds as JSON. One that was cut short in copying counts as absent.
 * @param {string} name
 */
export function structured(name) {
  try {
    return JSON.parse(address()[name] ?? "null");
  } catch {
    return null;
  }
}
