// Where states sit. The circle is fitted to the room, and text keeps its size: if it cannot fit, it scrolls.

import { loopSize } from "./geometry.js";
import { LINE_HEIGHT, labelled, mannerFor } from "./labels.js";

/** @import { Disc, Point } from "../types.js" */
/** @import { Manner } from "./labels.js" */

/** @typedef {{name: string, text: string, share: number, looped: boolean}} Sitter `share` sets its size. */

/**
 * @typedef {object} Frame
 * @property {Point} radii Of the ellipse on which the states sit.
 * @property {Point} size Of the whole picture.
 * @property {number} largest The radius of the largest disc.
 * @property {Manner} manner
 * @property {number} labelWidth
 */

const MARGIN = 8;

/** @param {number} value @param {number} low @param {number} high */
export const clamped = (value, low, high) => Math.max(low, Math.min(value, high));

/**
 * Each state's place in a plane where y points up: where it was moved, or else on the circle of radius 1.
 * @param {string[]} names @param {Map<string, Point>} moved
 * @returns {Point[]}
 */
export function placesOf(names, moved = new Map()) {
  return names.map((name, place) => {
    const angle = (2 * Math.PI * place) / names.length;
    return moved.get(name) ?? [Math.sin(angle), Math.cos(angle)];
  });
}

/** @param {Sitter[]} sitters @param {Point[]} places @param {Frame} frame @returns {Disc[]} */
export function discsOf(sitters, places, { radii, largest, manner }) {
  const least = manner === "inside" ? 0.7 : 0.45;
  return sitters.map(({ name, text, share, looped }, index) => {
    const [x, y] = places[index];
    const fromMiddle = Math.hypot(x, y);
    const radius = largest * (least + (1 - least) * Math.sqrt(share));
    return {
      name,
      text,
      radius,
      centre: [x * radii[0], -y * radii[1]],
      outwards: fromMiddle ? [x / fromMiddle, -y / fromMiddle] : [0, -1],
      clearance: radius + (looped ? 1.4 * loopSize(largest) + 4 : 0) + 5,
    };
  });
}

/**
 * The largest ellipse whose discs, loops and labels fit the room.
 * @param {Sitter[]} sitters @param {Point} room @returns {Frame}
 */
export function fitted(sitters, room) {
  const manner = mannerFor(sitters.map((sitter) => sitter.text));
  const places = placesOf(sitters.map((sitter) => sitter.name));
  const spacing = { inside: 76, level: 38, spokes: LINE_HEIGHT + 2 }[manner];
  const smallest = Math.max((sitters.length * spacing) / (2 * Math.PI), 80);
  /** @type {Frame} */
  const frame = {
    radii: [room[0] / 3, room[1] / 3],
    size: room,
    largest: 0,
    manner,
    labelWidth: clamped(room[0] / 4.6, 105, 220),
  };
  let reach = frame.radii;
  // The labels' reach depends on the radii, so a few rounds close in on them.
  for (let round = 0; round < 5; round++) {
    const [wide, high] = [0, 1].map((axis) => frame.radii[axis] + room[axis] / 2 - reach[axis] - 1);
    const stretch = manner === "spokes" ? 1 : 1.6;
    frame.radii = [
      clamped(wide, smallest, Math.max(stretch * high, stretch * smallest)),
      clamped(high, smallest, stretch * wide),
    ];
    const gap = 2 * Math.min(...frame.radii) * Math.sin(Math.PI / Math.max(sitters.length, 2));
    frame.largest = manner === "inside" ? clamped(0.3 * gap, 28, 42) : clamped(0.3 * gap, 6, 22);
    reach = reachOf(discsOf(sitters, places, frame), frame);
  }
  // A picture that is only a little too large is shrunk by the browser, which is better than a scroll bar.
  return { ...frame, size: [Math.max(room[0], 2 * reach[0]), Math.max(room[1], 2 * reach[1])] };
}

/** @param {Disc[]} discs @param {Frame} frame @returns {Point} How far they reach from the middle. */
function reachOf(discs, { manner, labelWidth }) {
  const corners = labelled(discs, manner, labelWidth).flatMap((label) => label.corners);
  /** @param {number} axis */
  const furthest = (axis) =>
    Math.max(
      ...corners.map((corner) => Math.abs(corner[axis])),
      ...discs.map((disc) => Math.abs(disc.centre[axis]) + disc.clearance + 4),
    );
  return [furthest(0) + MARGIN, furthest(1) + MARGIN];
}
