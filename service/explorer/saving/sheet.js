// The networks on the stage as one picture that stands alone: titles, networks, captions and the key.

import { svg } from "../dom.js";
import { facts } from "../network/captions.js";
import { LETTERING } from "../network/drawing.js";
import { LINE_HEIGHT, widthOf, wrapped } from "../network/labels.js";

/** @import { Canvas } from "../network/canvas.js" */
/** @import { KeyEntry } from "../network/captions.js" */
/** @import { Point } from "../types.js" */

const MARGIN = 16;
const MARK_WIDTH = 24;
const LINE = LINE_HEIGHT + 3;
/** What only the page needs. */
const INTERACTIVE = ["id", "tabindex", "role", "aria-pressed", "aria-describedby"];

/** @param {Canvas} canvas @returns {{text: string, size: Point}} */
export function sheetOf({ parts, frame, key }) {
  const [width, height] = frame?.size ?? [0, 0];
  const whole = parts.length * (width + MARGIN) + MARGIN;
  const heads = parts.map(({ pane }) => [wrapped(pane.title, width * 0.9), wrapped(facts(pane), width)]);
  const captions = parts.map(({ caption }) => wrapped(caption.textContent, width));
  const top = MARGIN + LINE * Math.max(...heads.map((lines) => lines.flat().length));
  const keyTop = top + height + LINE * Math.max(...captions.map((lines) => lines.length)) + MARGIN / 2;
  const keyRows = inRows(key, whole - 2 * MARGIN);
  /** @type {Point} */
  const size = [Math.ceil(whole), Math.ceil(keyTop + LINE * keyRows.length + MARGIN)];

  const panes = parts.map(({ picture }, side) => {
    const [title, about] = heads[side];
    return svg(
      "g",
      { transform: `translate(${MARGIN + side * (width + MARGIN) + width / 2} 0)` },
      centred(title, MARGIN, { "font-weight": 600 }),
      centred(about, MARGIN + LINE * title.length),
      svg("g", { transform: `translate(0 ${top + height / 2})` }, still(picture)),
      centred(captions[side], top + height),
    );
  });
  const sheet = svg(
    "svg",
    { ...LETTERING, width: size[0], height: size[1], viewBox: `0 0 ${size.join(" ")}` },
    svg("rect", { width: "100%", height: "100%", fill: "white" }),
    panes,
    keyRows.map((row, place) => keyRow(row, whole, keyTop + place * LINE)),
  );
  // XML cannot hold most control characters, which a state's name may have.
  const text = new XMLSerializer().serializeToString(sheet).replace(/(?![\t\n\r])\p{Cc}/gu, "\ufffd");
  return { text, size };
}

/** @param {string[]} lines @param {number} top */
const centred = (lines, top, more = {}) =>
  lines.map((line, place) =>
    svg("text", { y: top + LINE * (place + 0.7), "text-anchor": "middle", ...more }, line),
  );

/** @param {SVGSVGElement} picture */
function still(picture) {
  const copy = /** @type {SVGSVGElement} */ (picture.cloneNode(true));
  for (const reach of copy.querySelectorAll(".reach")) reach.remove();
  for (const state of copy.querySelectorAll(".state")) {
    for (const name of INTERACTIVE) state.removeAttribute(name);
  }
  return [...copy.children];
}

/** @param {KeyEntry} entry */
const roomFor = ({ mark, text }) => (mark ? MARK_WIDTH : 0) + widthOf(text) + MARGIN;

/** @param {KeyEntry[]} entries */
const roomForAll = (entries) => entries.reduce((sum, entry) => sum + roomFor(entry), 0);

/** @param {KeyEntry[]} key @param {number} width */
function inRows(key, width) {
  /** @type {KeyEntry[][]} */
  const rows = [];
  for (const entry of key) {
    const last = rows.at(-1);
    if (last && roomForAll([...last, entry]) <= width) last.push(entry);
    else rows.push([entry]);
  }
  return rows;
}

/** @param {KeyEntry[]} row @param {number} width @param {number} top */
function keyRow(row, width, top) {
  const left = (width - roomForAll(row) + MARGIN) / 2;
  return row.map(({ mark, text }, place) =>
    svg(
      "g",
      { transform: `translate(${left + roomForAll(row.slice(0, place))} ${top})` },
      mark?.cloneNode(true),
      svg("text", { x: mark ? MARK_WIDTH : 0, y: 11.5 }, text),
    ),
  );
}
