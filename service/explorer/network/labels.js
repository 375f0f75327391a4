// How states are named in a drawing: on their discs if all fit, else level beside them, else like spokes.

import { svg } from "../dom.js";
import { along } from "./geometry.js";

/** @import { Disc, Point, Row } from "../types.js" */

/** @typedef {{element: SVGElement, corners: Point[]}} Label `corners` span the room that it takes. */
/** @typedef {"inside" | "level" | "spokes"} Manner */

export const FONT = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif";
export const TEXT_SIZE = 13;
export const LINE_HEIGHT = 15;
const INSIDE = { states: 12, width: 86, lines: 2 };
const MOST_LEVEL = 25;
const SPOKE_WIDTH = 300;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `${TEXT_SIZE}px ${FONT}`;

/** @param {string} text */
export const widthOf = (text) => ruler.measureText(text.trimEnd()).width;

/** @param {string[]} lines */
const widest = (lines) => Math.max(...lines.map(widthOf));

/**
 * Without its middle, if it is too wide. Addresses and paths of states differ mostly at the end.
 * @param {string} text @param {number} width
 */
function shortened(text, width) {
  if (widthOf(text) <= width) return text;
  const letters = [...text];
  const most = Math.floor((letters.length * width) / widthOf(text));
  const head = Math.floor(most / 3);
  return [...letters.slice(0, head), "…", ...letters.slice(head + 1 - most)].join("");
}

/**
 * Lines that break after a space, an underscore or a slash. One long word stays whole.
 * @param {string} text @param {number} width
 */
export function wrapped(text, width) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.match(/[ _\\/]*[^ _\\/]+[ _\\/]*/g) ?? [text]) {
    if (lines.length && widthOf(lines.at(-1) + word) <= width) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  return lines;
}

/** @param {string[]} texts The names of all the states that are drawn. @returns {Manner} */
export function mannerFor(texts) {
  const fit = texts
    .map((text) => wrapped(text, INSIDE.width))
    .every((lines) => lines.length <= INSIDE.lines && widest(lines) <= INSIDE.width);
  if (fit && texts.length <= INSIDE.states) return "inside";
  return texts.length <= MOST_LEVEL ? "level" : "spokes";
}

/**
 * A label for each disc.
 * @param {Disc[]} discs @param {Manner} manner @param {number} width The most that a level line may take.
 * @returns {Label[]}
 */
export function labelled(discs, manner, width) {
  if (manner === "level") return level(discs, width);
  return discs.map(manner === "inside" ? inside : spoke);
}

/** @param {string[]} lines @param {Point} middle @param {Row} attributes */
function text(lines, [x, y], attributes) {
  const top = y - (LINE_HEIGHT * (lines.length - 1)) / 2 + 0.35 * TEXT_SIZE;
  const halo = { stroke: "white", "stroke-opacity": 0.6, "stroke-width": 3, "paint-order": "stroke" };
  const spans = lines.map((line, number) => svg("tspan", { x, y: top + number * LINE_HEIGHT }, line));
  return svg("text", { ...halo, ...attributes }, spans);
}

/** @param {Point} middle @param {number} width @param {number} height @returns {Point[]} */
const corners = ([x, y], width, height) => [
  [x - width / 2, y - height / 2],
  [x + width / 2, y + height / 2],
];

/** @param {Point[]} first @param {Point[]} second */
const overlap = ([[a, b], [c, d]], [[e, f], [g, h]]) => a < g && e < c && b < h && f < d;

/** @param {Disc} disc @returns {Label} */
function inside(disc) {
  const narrow = wrapped(disc.text, 2 * disc.radius);
  const lines = narrow.length <= INSIDE.lines ? narrow : wrapped(disc.text, INSIDE.width);
  return {
    element: text(lines, disc.centre, { "text-anchor": "middle" }),
    corners: corners(disc.centre, widest(lines), LINE_HEIGHT * lines.length),
  };
}

/**
 * From the circle's waist to its top and bottom, each label moves up or down until it clears the earlier ones.
 * @param {Disc[]} discs @param {number} room
 */
function level(discs, room) {
  /** @type {Label[]} */
  const labels = [];
  const occupied = discs.map((disc) => corners(disc.centre, 1.6 * disc.radius, 1.6 * disc.radius));
  for (const disc of discs.toSorted((a, b) => Math.abs(a.outwards[1]) - Math.abs(b.outwards[1]))) {
    const [dx, dy] = disc.outwards;
    const all = wrapped(disc.text, room);
    const kept = all.length > 4 ? [`${all[0].trimEnd()}…`, ...all.slice(-3)] : all;
    const lines = kept.map((line) => shortened(line, 1.4 * room));
    const width = widest(lines);
    const height = LINE_HEIGHT * lines.length;
    const side = Math.abs(dx) < 0.01 ? 0 : Math.sign(dx);
    const [x, start] = along(disc.centre, disc.outwards, disc.clearance);
    let y = start + (dy * height) / 2;
    const taken = () => corners([x + (side * width) / 2, y], width + 4, height + 4);
    while (occupied.some((box) => overlap(box, taken()))) y += dy < 0 ? -2 : 2;
    occupied.push(taken());
    const element = text(lines, [x, y], { "text-anchor": ["end", "middle", "start"][side + 1] });
    labels[discs.indexOf(disc)] = { element, corners: taken() };
  }
  return labels;
}

/** @param {Disc} disc @returns {Label} */
function spoke({ text: name, centre, outwards, clearance }) {
  const line = shortened(name, SPOKE_WIDTH);
  const start = along(centre, outwards, clearance);
  const isLeft = outwards[0] < -1e-9;
  const angle = (Math.atan2(outwards[1], outwards[0]) * 180) / Math.PI + (isLeft ? 180 : 0);
  return {
    element: text([line], start, {
      "text-anchor": isLeft ? "end" : "start",
      transform: `rotate(${angle} ${start})`,
    }),
    corners: [along(start, outwards, widthOf(line) + 6)],
  };
}
