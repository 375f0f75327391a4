// The words around a network: what it is, what is left out, and what the marks mean.

import { svg } from "../dom.js";
import { counted, shown, words } from "../wording.js";
import { CHANCE_OPACITY, DASHES, INKS } from "./drawing.js";
import { edgesOf, statesOf } from "./panes.js";

/** @import { Look, Pane } from "../types.js" */
/** @import { Colours } from "./scales.js" */

/** @typedef {{mark?: SVGElement, text: string}} KeyEntry A mark is 20 pixels wide and 14 high. */

/** @param {Pane} pane */
export function facts(pane) {
  return [
    pane.actors && counted(pane.actors, "person", "people"),
    pane.n_sequences && counted(pane.n_sequences, "sequence"),
    pane.events && counted(pane.events, "event"),
    ...pane.filter,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Pane} pane @param {number} states @param {number} edges How many are drawn. @param {Look} look */
export function caption(pane, states, edges, { only, least }) {
  if (only && !pane.edges.some((edge) => only in edge)) {
    return `No edges are drawn: this network has no result that says which are ${words(only)}.`;
  }
  return [
    `Showing ${shown(edges)} of ${counted(pane.edges.length, "edge")}`,
    least > 0 && `, of weight ${least} or more`,
    only && `, only the ${words(only)} ones`,
    states < pane.states.length &&
      `, between the ${states} commonest of ${counted(pane.states.length, "state")}`,
    ".",
    pane.signs && !pane.edges.some((edge) => edge.significant) && " None differs by more than chance.",
    pane.why_left_out && ` ${pane.why_left_out}`,
  ]
    .filter(Boolean)
    .join("");
}

/** @param {string} stroke @param {string} text @returns {KeyEntry} */
const line = (stroke, text, more = {}) => ({
  mark: svg("polyline", { points: "0,7 20,7", stroke, "stroke-width": 3, ...more }),
  text,
});

/** @param {Pane[]} panes @param {Colours} colour @param {Look} look @returns {KeyEntry[]} */
export function key(panes, colour, look) {
  const edges = edgesOf(panes);
  const dot = { cx: 10, cy: 7, r: 5.5 };
  const ring = { ...dot, fill: "none", stroke: INKS.text, "stroke-width": 2.5, "stroke-dasharray": "24 40" };
  const { signs, groups } = panes[0];
  const isProbability = look.width === "weight" && panes.every((pane) => pane.method === "relative");
  const entries = signs
    ? [
        line(INKS.plain, signs[0]),
        line(INKS.negative, signs[1]),
        line(INKS.plain, "within chance", { opacity: CHANCE_OPACITY, "stroke-width": 1 }),
      ]
    : [
        line(INKS.plain, isProbability ? "chance of that step next" : words(look.width || "weight", groups)),
        edges.some((edge) => edge.weight < 0) && line(INKS.negative, "negative"),
        edges.some((edge) => edge.significant) && line(INKS.significant, "differs by more than chance"),
      ];
  return [
    ...entries,
    edges.some((edge) => edge.stable === false) &&
      line(INKS.plain, "not stable", { "stroke-dasharray": DASHES }),
    statesOf(panes).some((state) => state.initial > 0) && {
      mark: svg("circle", ring),
      text: "share of starts",
    },
    look.size !== "" && { text: `size: ${words(look.size, groups)}` },
    colour.key.length > 0 && { text: `${words(look.colour, groups)}:` },
    ...colour.key.map(([text, fill]) => ({ mark: svg("circle", { ...dot, fill, stroke: INKS.rim }), text })),
  ].filter((entry) => entry !== false);
}
