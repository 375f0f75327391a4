// A reader's doubt as a question with its answers.

import { button, html, prose } from "../dom.js";
import { liveForm } from "./form.js";

/** @import { Row } from "../types.js" */
/** @import { Doubt } from "./types.js" */

/**
 * A doubt that stops the load.
 * @param {Doubt} doubt @param {(options: Row) => unknown} answer
 */
export function question(doubt, answer) {
  return html(
    "section",
    { class: "card doubt", role: "alert" },
    html("h3", {}, doubt.question ?? "This cannot be loaded as it is"),
    html("p", {}, prose(doubt.text)),
    answers(doubt, answer, "doubt"),
  );
}

/**
 * A doubt that need not be answered.
 * @param {Doubt} doubt @param {(options: Row) => unknown} answer @param {number} number
 */
export function remark(doubt, answer, number) {
  return html(
    "div",
    { class: "note" },
    html("p", {}, prose(doubt.text)),
    answers(doubt, answer, `note-${number}`),
  );
}

/** @param {Doubt} doubt @param {(options: Row) => unknown} answer @param {string} prefix */
function answers({ answers, fields }, answer, prefix) {
  const buttons = answers.map(({ label, options }) => button(label, () => answer(options)));
  return [
    buttons.length > 0 && html("div", { class: "actions" }, buttons),
    fields.length > 0 && liveForm(fields, {}, prefix, answer),
  ];
}
