// What the pointer and the keyboard do to a network: pick, move a state, pan and zoom.

import { zoomBy } from "../page/zoom.js";
import { clamped, placesOf } from "./layout.js";
import { keepPlace, pick } from "./look.js";

/** @import { Look, Point } from "../types.js" */
/** @import { Frame } from "./layout.js" */

/** @typedef {{look?: Look, frame?: Frame, names: string[], preview: (look: Look) => void}} Drawn */

/** A press that moves by fewer pixels than this is a click. */
const SLACK = 4;
const KEY_STEP = 12;
const WHEEL_STEP = 50;
/** @type {Record<string, Point>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLElement} viewport @param {SVGSVGElement} picture @param {Drawn} drawn */
export function listenTo(viewport, picture, drawn) {
  picture.addEventListener(
    "pointerdown",
    (event) => event.button === 0 && follow(event, viewport, picture, drawn),
  );
  picture.addEventListener("keydown", (event) => onKey(event, drawn));
  let turned = 0;
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // which a pinch also sets
    event.preventDefault();
    turned -= event.deltaY;
    if (Math.abs(turned) < WHEEL_STEP) return;
    zoomBy(Math.sign(turned));
    turned = 0;
  });
}

/**
 * The state, or the two ends of the edge, that an event happened on.
 * @param {Event} event
 */
function namesAt({ target }) {
  const mark = target instanceof Element ? target.closest("[data-state], [data-source]") : null;
  const {
    state,
    source,
    target: end,
  } = mark instanceof SVGElement ? mark.dataset : /** @type {DOMStringMap} */ ({});
  return [state, source, end].filter((name) => name !== undefined);
}

/** @param {string[]} names @param {Look} look */
const toggle = (names, look) => pick(JSON.stringify(names) === JSON.stringify(look.picked) ? [] : names);

/**
 * Where a state is after a move by so many pixels. It stays within the picture.
 * @param {string} name @param {Point} move @param {string[]} names @param {Look} look @param {Frame} frame
 * @returns {Point}
 */
function moved(name, [right, down], names, look, { radii, size, largest }) {
  const [x, y] = placesOf(names, look.places)[names.indexOf(name)];
  const [wide, high] = [0, 1].map((axis) => (size[axis] / 2 - largest) / radii[axis]);
  return [clamped(x + right / radii[0], -wide, wide), clamped(y - down / radii[1], -high, high)];
}

/** @param {KeyboardEvent} event @param {Drawn} drawn */
function onKey(event, { look, frame, names }) {
  const [name] = namesAt(event);
  if (name === undefined || !look || !frame || event.altKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    toggle([name], look);
  } else if (event.key in ARROW_KEYS) {
    event.preventDefault();
    const [right, down] = ARROW_KEYS[event.key];
    const step = event.shiftKey ? 4 * KEY_STEP : KEY_STEP;
    keepPlace(name, moved(name, [right * step, down * step], names, look, frame));
  }
}

/**
 * Follow a press until it ends. On a state it moves the state, and elsewhere the view.
 * @param {PointerEvent} press @param {HTMLElement} viewport @param {SVGSVGElement} picture @param {Drawn} drawn
 */
function follow(press, viewport, picture, drawn) {
  const { look, frame, names } = drawn;
  if (!look || !frame) return;
  const pressed = namesAt(press);
  const { scrollLeft, scrollTop } = viewport;
  const scale = picture.getBoundingClientRect().width / frame.size[0];
  const following = new AbortController();
  let hasMoved = false;
  /** @type {Point | undefined} */
  let place;

  /** @param {PointerEvent} event */
  const onMove = (event) => {
    const right = event.clientX - press.clientX;
    const down = event.clientY - press.clientY;
    hasMoved ||= Math.hypot(right, down) > SLACK;
    if (!hasMoved) return;
    if (pressed.length !== 1) return viewport.scrollTo(scrollLeft - right, scrollTop - down);
    place = moved(pressed[0], [right / scale, down / scale], names, look, frame);
    drawn.preview({ ...look, places: new Map(look.places).set(pressed[0], place) });
  };
  /** @param {PointerEvent} event */
  const onEnd = (event) => {
    following.abort();
    if (place) keepPlace(pressed[0], place);
    else if (!hasMoved && event.type === "pointerup") toggle(pressed, look);
  };
  // The picture holds the pointer, because the state under it is drawn anew with each move.
  picture.setPointerCapture(press.pointerId);
  picture.addEventListener("pointermove", onMove, { signal: following.signal });
  picture.addEventListener("pointerup", onEnd, { signal: following.signal });
  picture.addEventListener("pointercancel", onEnd, { signal: following.signal });
}
