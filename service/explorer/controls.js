// The choices of what is drawn. They offer whatever results the graph holds.

import { html, select, shown, words } from "./dom.js";
import { heaviest } from "./panes.js";
import { results } from "./scales.js";

const STEPS = 200;
const STATE_COUNTS = [10, 20, 40, 100];
const ALL_UP_TO = 25;

function offers(panes) {
  const [states, edges] = ["states", "edges"].map((part) => panes.flatMap((pane) => pane[part]));
  const count = new Set(states.map((state) => state.state)).size;
  return {
    count,
    states: [...new Set(STATE_COUNTS.map((most) => String(Math.min(most, count))))],
    size: ["", ...results(states, "number").filter((name) => name !== "community")],
    colour: ["", ...results(states, "number", "string", "boolean")],
    width: results(edges, "number"),
    only: ["", ...results(edges, "boolean")],
  };
}

/** The user's choices where these panes allow them, and sensible ones elsewhere. */
export function resolved(panes, wishes) {
  const offered = offers(panes);
  const first = (name, ...usual) => [wishes[name], ...usual].find((one) => offered[name].includes(one)) ?? "";
  return {
    size: first("size", "count"),
    colour: first("colour", "community", "type"),
    width: first("width", "weight"),
    only: first("only"),
    states: first("states", offered.count > ALL_UP_TO ? "20" : String(offered.count)),
    least: Number(wishes.least) || 0,
  };
}

export function controls(panes, view, choose) {
  const offered = offers(panes);
  const list = (name, label, none) =>
    select(name, label, offered[name].map((one) => [one, words(one) || none]), view[name], (value) => choose({ [name]: value }));
  const most = heaviest(panes);
  const reading = html("output", {}, shown(view.least));
  const slide = ({ target }) => {
    const least = +((target.value * most) / STEPS).toPrecision(2);
    reading.textContent = shown(least);
    choose({ least });
  };
  return [
    list("size", "State size", "all the same"),
    list("colour", "State colour", "all the same"),
    list("width", "Edge width"),
    html("label", {},
      html("span", {}, "Least weight ", reading),
      html("input", { id: "least", type: "range", max: STEPS, value: Math.round((STEPS * view.least) / (most || 1)), oninput: slide })),
    list("only", "Show only", "all edges"),
    offered.states.length > 1 && list("states", "States"),
  ];
}
