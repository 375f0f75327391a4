// How states are named in a drawing: on their discs if all fit, else level beside them, else like spokes.

import { along } from "./circle.js";
import { svg } from "./dom.js";

const LETTER = 0.58; // the usual width of a letter, as a share of the type size
const LEADING = 1.12;
const INSIDE = { states: 12, letters: 13, lines: 3 };
const FEW = { states: 16, letters: 20, lines: 3 };
const MANY = { states: 24, letters: 30, lines: 2 };
const MOST_SHORT = 40;
const SPOKE_LETTERS = 30;

const lengthOf = (text) => [...text].length;

/** Without its middle. Addresses, class names and paths of states differ mostly at the end. */
function shortened(text, most) {
  const letters = [...text];
  if (letters.length <= most) return text;
  const head = Math.floor(most / 3);
  return [...letters.slice(0, head), "…", ...letters.slice(head + 1 - most)].join("");
}

/** Lines that break after a space, an underscore or a slash. One long word stays whole. */
function wrapped(name, letters) {
  const lines = [];
  for (const word of name.match(/[\\/]*[^ _\\/]+[ _\\/]*/g) ?? [name]) {
    if (lines.length && lengthOf((lines.at(-1) + word).trimEnd()) <= letters) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  return lines;
}

const widest = (lines) => Math.max(...lines.map((line) => lengthOf(line.trimEnd())));

function clipped(name, { letters, lines: most }) {
  const lines = wrapped(name, letters);
  const kept = lines.length > most ? [`${lines[0].trimEnd()}…`, ...lines.slice(1 - most)] : lines;
  return kept.map((line) => shortened(line, letters + 1));
}

function text(lines, [x, y], attributes) {
  const first = (-LEADING * (lines.length - 1)) / 2;
  return svg("text", { y, ...attributes },
    lines.map((line, i) => svg("tspan", { x, dy: `${i ? LEADING : first}em` }, line)));
}

const corners = ([x, y], width, height) => [[x - width / 2, y - height / 2], [x + width / 2, y + height / 2]];

function inside({ name, centre }, size) {
  const lines = [9, INSIDE.letters].map((letters) => wrapped(name, letters)).find((own) => own.length <= INSIDE.lines);
  return {
    element: text(lines, centre, { class: "inside", "font-size": size }),
    corners: corners(centre, LETTER * size * widest(lines), LEADING * size * lines.length),
  };
}

const overlap = ([[a, b], [c, d]], [[e, f], [g, h]]) => a < g && e < c && b < h && f < d;

/** From the circle's waist to its top and bottom, each label moves up or down until it clears the earlier ones. */
function level(nodes, size, room) {
  const labels = new Map();
  for (const node of nodes.toSorted((a, b) => Math.abs(a.outwards[1]) - Math.abs(b.outwards[1]))) {
    const [dx, dy] = node.outwards;
    const lines = clipped(node.name, room);
    const [width, height] = [LETTER * size * widest(lines), LEADING * size * lines.length];
    const side = Math.abs(dx) < 0.01 ? 0 : Math.sign(dx);
    let [x, y] = along(node.centre, node.outwards, node.clearance);
    y += (dy * height) / 2;
    const taken = () => corners([x + (side * width) / 2, y], width, height + 4);
    while ([...labels.values()].some((label) => overlap(label.corners, taken()))) y += dy < 0 ? -2 : 2;
    const element = text(lines, [x, y], { "text-anchor": ["end", "middle", "start"][side + 1], "font-size": size });
    labels.set(node, { element, corners: taken() });
  }
  return nodes.map((node) => labels.get(node));
}

function spoke({ name, centre, outwards, clearance }, size) {
  const line = shortened(name, SPOKE_LETTERS);
  const start = along(centre, outwards, clearance);
  const left = outwards[0] < -1e-9;
  const angle = (Math.atan2(outwards[1], outwards[0]) * 180) / Math.PI + (left ? 180 : 0);
  return {
    element: text([line], start, { "text-anchor": left ? "end" : "start", transform: `rotate(${angle} ${start})`, "font-size": size }),
    corners: [along(start, outwards, LETTER * size * lengthOf(line))],
  };
}

/** For each node {name, centre, outwards, clearance}, its label's `element` and the `corners` of the room it takes. */
export function labelled(nodes, type) {
  const fits = ({ name }) => {
    const lines = wrapped(name, INSIDE.letters);
    return lines.length <= INSIDE.lines && widest(lines) <= INSIDE.letters;
  };
  if (nodes.length <= INSIDE.states && nodes.every(fits)) return nodes.map((node) => inside(node, 15 * type));
  if (nodes.length <= FEW.states) return level(nodes, 17 * type, FEW);
  const short = nodes.every(({ name }) => lengthOf(name) <= 6);
  if (nodes.length <= (short ? MOST_SHORT : MANY.states)) return level(nodes, 16 * type, MANY);
  return nodes.map((node) => spoke(node, Math.min(18 * type, 1700 / nodes.length)));
}
