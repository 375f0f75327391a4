// The bar under the header that says what went wrong.

import { byId, fill, html, link, messageOf, prose, region } from "../dom.js";

const draw = region(fill(byId("problem")));
let refusal = "";
let outage = "";

function show() {
  const dismiss = link("Dismiss", () => complain(""));
  draw([outage, refusal], () => [
    outage !== "" && html("p", {}, prose(outage)),
    refusal !== "" && refusal !== outage && html("p", {}, prose(refusal), " ", dismiss),
  ]);
}

/**
 * Say why something that the user asked for did not happen. It stays until they ask for something else.
 * @param {string} message
 */
export function complain(message) {
  refusal = message;
  show();
}

/**
 * Say why the page cannot be kept up to date, or with "" that it can again.
 * @param {string} message
 */
export function reportOutage(message) {
  outage = message;
  show();
}

/**
 * Do what the user asked for, and say so if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  complain("");
  try {
    await action();
  } catch (error) {
    complain(messageOf(error));
  }
}
