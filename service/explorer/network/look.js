// The ways in which some panes can be drawn, and the one that the address chooses.

import { address, adjust, structured } from "../page/address.js";
import { zoomLevel } from "../page/zoom.js";
import { edgesOf, statesOf } from "./panes.js";
import { results } from "./scales.js";

/** @import { Look, Pane, Point } from "../types.js" */

const STATE_COUNTS = [10, 20, 40, 100];
const ALL_UP_TO = 25;

/**
 * The choices for each setting. They follow from the results that the graph holds.
 * @param {Pane[]} panes
 */
export function choicesOf(panes) {
  const states = statesOf(panes);
  const edges = edgesOf(panes);
  const count = new Set(states.map((state) => state.state)).size;
  const stateCounts = count > ALL_UP_TO ? STATE_COUNTS : [STATE_COUNTS[0], count];
  return {
    size: ["", ...results(states, "number").filter((name) => name !== "community")],
    colour: ["state", "", ...results(states, "number", "string", "boolean")],
    width: results(edges, "number"),
    only: ["", ...results(edges, "boolean")],
    labels: ["all", "states"],
    states: [...new Set(stateCounts.map((most) => String(Math.min(most, count))))],
  };
}

/** @param {Pane[]} panes @returns {Look} */
export function lookOf(panes) {
  const choices = choicesOf(panes);
  const wishes = address();
  /** @param {keyof typeof choices} name @param {...(string | undefined)} usual */
  const first = (name, ...usual) =>
    [wishes[name], ...usual].find((one) => choices[name].some((own) => own === one)) ?? "";
  const allStates = choices.states.at(-1);
  const picked = structured("picked");
  const known = new Set(statesOf(panes).map((state) => state.state));
  return {
    size: first("size", "count"),
    colour: first("colour", "community", "type", "state"),
    width: first("width", "weight"),
    only: first("only"),
    labels: first("labels", "all"),
    states: Number(first("states", Number(allStates) > ALL_UP_TO ? "20" : allStates)),
    least: Math.max(Number(wishes.least) || 0, 0),
    zoom: zoomLevel(),
    places: new Map([...placesInAddress()].filter(([name]) => known.has(name))),
    picked: Array.isArray(picked) && picked.every((name) => known.has(name)) ? picked.slice(0, 2) : [],
  };
}

/** @returns {Map<string, Point>} */
function placesInAddress() {
  const listed = structured("places");
  const rows = Array.isArray(listed) ? listed.filter(Array.isArray) : [];
  const usable = rows.filter(([, x, y]) => Number.isFinite(x) && Number.isFinite(y));
  return new Map(usable.map(([name, x, y]) => [name, [x, y]]));
}

/** @param {string} name @param {Point} place */
export function keepPlace(name, place) {
  const places = [...placesInAddress().set(name, place)];
  adjust({ places: JSON.stringify(places.map(([state, [x, y]]) => [state, +x.toFixed(3), +y.toFixed(3)])) });
}

/** @param {string[]} names Nothing, a state, or the two ends of an edge. */
export function pick(names) {
  adjust(names.length ? { picked: JSON.stringify(names), panel: "details" } : { picked: undefined });
}
