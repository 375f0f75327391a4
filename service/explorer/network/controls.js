// The Style panel of a network: what sets sizes and colours, and which edges are drawn.

import { button, byId, hint, html, select } from "../dom.js";
import { adjust } from "../page/address.js";
import { capitalised, words } from "../wording.js";
import { choicesOf } from "./look.js";
import { heaviest } from "./panes.js";

/** @import { Look, Pane } from "../types.js" */

const STEPS = 100;

/** @param {Pane[]} panes @param {Look} look */
export function controls(panes, look) {
  const choices = choicesOf(panes);
  /** @param {keyof typeof choices} name @param {string} label @param {Record<string, string>} texts */
  const list = (name, label, texts = {}) => {
    const named = choices[name].map((value) => [
      value,
      texts[value] ?? capitalised(words(value, panes[0].groups)),
    ]);
    return (
      named.length > 1 && select(name, label, named, String(look[name]), (value) => adjust({ [name]: value }))
    );
  };
  const putBack = () => {
    byId("panel-style").focus();
    adjust({ places: undefined });
  };
  return [
    leastWeight(look.least, heaviest(panes)),
    list("only", "Show only", { "": "All edges" }),
    list("width", "Edge width"),
    list("size", "State size", { "": "All the same" }),
    list("colour", "State colour", { "": "All the same", state: "Each its own" }),
    list("labels", "Labels", { all: "States and weights", states: "Only states" }),
    list("states", "How many states"),
    hint("Drag a state to move it, or reach it with Tab and use the arrow keys. The Figure tab follows."),
    look.places.size > 0 && button("Put the states back", putBack),
  ];
}

/**
 * A slider, and a box for an exact value.
 * @param {number} least @param {number} most
 */
function leastWeight(least, most) {
  const step = 10 ** Math.floor(Math.log10((most || 1) / STEPS) + 0.5);
  const slider = html("input", {
    id: "least-slider",
    type: "range",
    "aria-label": "Least weight, roughly",
    max: most,
    step,
    value: least,
  });
  const box = html("input", { id: "least", type: "number", min: 0, step: "any", value: least });
  slider.addEventListener("input", () => {
    box.value = slider.value;
  });
  box.addEventListener("input", () => {
    slider.value = box.value;
  });
  const oninput = () => adjust({ least: Number(box.value) > 0 ? box.value : undefined });
  return html(
    "div",
    { class: "field", oninput },
    html("label", { for: "least" }, "Least weight"),
    html("div", { class: "slider" }, slider, box),
  );
}
