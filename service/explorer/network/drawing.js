// One network as SVG: discs for states, curved arrows, loops, and rings for the shares of starts.
// Everything is styled by attributes, so that the picture looks the same in a file of its own.

import { svg } from "../dom.js";
import { shown } from "../wording.js";
import { arrow, clearSpot, extent, listed, route } from "./geometry.js";
import { FONT, labelled, TEXT_SIZE, widthOf } from "./labels.js";
import { edgeName, isEdge, isWithinChance } from "./panes.js";

/** @import { Disc, Look, Pane, Point, Row } from "../types.js" */
/** @import { Frame } from "./layout.js" */
/** @import { Colours } from "./scales.js" */

/** @typedef {{width: (edge: Row) => number, colour: Colours, pen: number}} Scales */

export const INKS = {
  text: "#1f2937",
  plain: "#1d4e89",
  negative: "#c2410c",
  significant: "#c77c00",
  rim: "#b9c2ce",
};
export const LETTERING = {
  "font-family": FONT,
  "font-size": TEXT_SIZE,
  fill: INKS.text,
  "stroke-linejoin": "round",
};
export const DASHES = "6 4";
export const CHANCE_OPACITY = 0.25;
const MOST_NUMBERS = 16;

/**
 * @param {Pane} pane @param {Row[]} edges Strongest first. @param {Disc[]} discs
 * @param {Frame} frame @param {Scales} scales @param {Look} look
 * @param {string} id Begins the ids of its states.
 */
export function drawNetwork(pane, edges, discs, frame, scales, look, id) {
  const byName = new Map(discs.map((disc) => [disc.name, disc]));
  const routed = edges.flatMap((edge) => {
    const start = byName.get(edge.source);
    const end = byName.get(edge.target);
    const points = start && end ? route(start, end, discs, frame.largest, pane.directed !== false) : [];
    // Two discs that were dragged onto each other leave no room for an arrow.
    return points.length > 1 ? [{ edge, points, inFocus: isInFocus(pane, edge, look.picked) }] : [];
  });
  const faintestFirst = routed.toReversed().sort((a, b) => Number(a.inFocus) - Number(b.inFocus));
  const labels = labelled(discs, frame.manner, frame.labelWidth);
  const states = new Map(pane.states.map((state) => [state.state, state]));
  return svg(
    "g",
    LETTERING,
    // A wide, unseen stroke under all the edges makes the thin ones easy to click.
    faintestFirst.map(({ edge, points }) =>
      svg("polyline", { class: "reach", points: listed(points), fill: "none", ...ends(edge) }),
    ),
    faintestFirst.map(({ edge, points, inFocus }) => drawEdge(pane, edge, points, scales, inFocus, look)),
    look.labels === "all" &&
      numbers(
        routed.filter((one) => one.inFocus && (look.picked.length > 0 || !isWithinChance(pane, one.edge))),
        scales,
        look,
      ),
    discs.map((disc, place) =>
      drawState(disc, states.get(disc.name), labels[place].element, scales, look, `${id}-${place}`),
    ),
  );
}

/** @param {Row} edge */
const ends = (edge) => ({ "data-source": edge.source, "data-target": edge.target });

/** @param {Pane} pane @param {Row} edge @param {string[]} picked */
function isInFocus(pane, edge, picked) {
  if (picked.length === 2) return isEdge(pane, edge, picked);
  return !picked.length || edge.source === picked[0] || edge.target === picked[0];
}

/** @param {Pane} pane @param {Row} edge @param {Point[]} points @param {Scales} scales @param {boolean} inFocus @param {Look} look */
function drawEdge(pane, edge, points, scales, inFocus, look) {
  const share = scales.width(edge);
  const width = (0.8 + 6.5 * share) * scales.pen;
  const { shaft, head } =
    pane.directed === false ? { shaft: points, head: null } : arrow(points, 6 * scales.pen + 1.6 * width);
  const kind = edge.significant && !pane.signs ? "significant" : edge.weight < 0 ? "negative" : "plain";
  const usual = pane.signs ? CHANCE_OPACITY : 0.1 + 0.9 * share ** 0.7;
  const opacity = look.picked.length === 2 || edge.significant ? 1 : usual;
  return svg(
    "g",
    { class: `edge ${kind}`, opacity: inFocus ? opacity : 0.05, ...ends(edge) },
    svg("title", {}, `${edgeName(pane, edge.source, edge.target)}: ${shown(edge.weight)}`),
    svg("polyline", {
      points: listed(shaft),
      fill: "none",
      stroke: INKS[kind],
      "stroke-width": width,
      "stroke-dasharray": edge.stable === false && DASHES,
    }),
    head && svg("polygon", { points: listed(head), fill: INKS[kind] }),
  );
}

/**
 * The values of the most telling edges, where they have room.
 * @param {{edge: Row, points: Point[]}[]} routed @param {Scales} scales @param {Look} look
 */
function numbers(routed, scales, look) {
  /** @param {{edge: Row}} one */
  const rank = ({ edge }) => Number(edge.significant ?? 0) + scales.width(edge);
  /** @type {Point[]} */
  const taken = [];
  const telling = routed.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_NUMBERS);
  return telling.map(({ edge, points }) => {
    const isLoop = edge.source === edge.target;
    const spot = clearSpot(points, taken, isLoop);
    const value = edge[look.width];
    // A number would hide a short edge.
    if (!spot || value == null || extent(points) < (isLoop ? 22 : 56)) return null;
    taken.push(spot);
    const text = Math.abs(value) >= 0.01 && Math.abs(value) < 1 ? value.toFixed(2) : shown(value);
    const width = widthOf(text) + 2;
    return svg(
      "g",
      { class: "weight", transform: `translate(${spot})`, "font-size": 12 },
      svg("rect", { x: -width / 2, y: -7.5, width, height: 15, rx: 5, fill: "white", "fill-opacity": 0.9 }),
      svg("text", { y: 4, "text-anchor": "middle" }, text),
    );
  });
}

/** @param {Disc} disc @param {Row | undefined} state @param {SVGElement} label @param {Scales} scales @param {Look} look @param {string} id */
function drawState({ name, text, centre: [cx, cy], radius }, state, label, scales, look, id) {
  const ring = Math.min(4, radius / 4);
  const around = { cx, cy, r: radius - ring / 2, "stroke-width": ring };
  const isAbsent = !state || state.count === 0;
  return svg(
    "g",
    {
      id,
      class: "state",
      "data-state": name,
      tabindex: 0,
      role: "button",
      "aria-label": text,
      "aria-pressed": String(look.picked.includes(name)),
      "aria-describedby": "moving-help",
    },
    svg("title", {}, name),
    svg("circle", {
      ...around,
      class: "disc",
      fill: isAbsent ? "white" : scales.colour.of(state),
      stroke: "#dde2e9",
    }),
    state?.initial > 0 &&
      svg("circle", {
        ...around,
        fill: "none",
        stroke: INKS.text,
        "stroke-dasharray": `${2 * Math.PI * around.r * state?.initial} ${2 * Math.PI * around.r}`,
        transform: `rotate(-90 ${cx} ${cy})`,
      }),
    label,
  );
}
