// How arrows curve between states, in pixels.

/** @import { Disc, Point } from "../types.js" */

const BEND = 0.07;
const SAMPLES = 64;
/** Sideways shifts of an arrow's middle, as shares of its length, in the order in which they are tried. */
const DETOURS = [0, 0.06, -0.06, 0.12, -0.12, 0.2, -0.2, 0.3, -0.3];

/** @param {Point} start @param {Point} direction @param {number} times @returns {Point} */
export const along = ([x, y], [dx, dy], times) => [x + dx * times, y + dy * times];

/** @param {Point} start @param {Point} end */
const from = (start, end) => along(end, start, -1);

/** @param {Point} start @param {Point} end */
const distance = (start, end) => Math.hypot(end[0] - start[0], end[1] - start[1]);

/** @param {Point} vector @returns {Point} */
const across = ([x, y]) => [y, -x];

/** @param {number} count */
const steps = (count) => Array.from({ length: count + 1 }, (_, step) => step / count);

/** @param {number} radius Of the largest disc. */
export const loopSize = (radius) => Math.max(0.42 * radius, 7);

/**
 * The points from the rim of one disc to the rim of another. Opposite arrows bend to opposite sides.
 * @param {Disc} start @param {Disc} end @param {Disc[]} discs @param {number} largest @param {boolean} directed
 */
export function route(start, end, discs, largest, directed) {
  const others = discs.filter((disc) => disc !== start && disc !== end);
  const points =
    start === end
      ? loop(start, loopSize(largest))
      : arc(start.centre, end.centre, others, directed ? BEND : 0);
  return points.filter(
    (point) => distance(start.centre, point) >= start.radius && distance(end.centre, point) >= end.radius + 2,
  );
}

/** @param {Disc} disc @param {number} size */
function loop({ centre, outwards, radius }, size) {
  const middle = along(centre, outwards, radius + 0.4 * size);
  return steps(SAMPLES).map((share) => {
    const angle = 2 * Math.PI * share;
    return along(along(middle, outwards, -size * Math.cos(angle)), across(outwards), size * Math.sin(angle));
  });
}

/** @param {Point} start @param {Point} end @param {Disc[]} obstacles @param {number} bend */
function arc(start, end, obstacles, bend) {
  const chord = from(start, end);
  const middle = along(start, chord, 0.5);
  /** @param {number} bow @param {number} samples */
  const curve = (bow, samples) =>
    steps(samples).map((share) =>
      along(along(start, chord, share), across(chord), 4 * bow * share * (1 - share)),
    );
  /** @param {number} bow */
  const isClear = (bow) =>
    curve(bow, 16).every((point) =>
      obstacles.every((disc) => distance(disc.centre, point) > disc.radius + 4),
    );
  // Both arrows of a pair take the same detour, inwards if that will do, so that they stay apart.
  const inwards = distance([0, 0], along(middle, across(chord), 0.01)) < distance([0, 0], middle) ? 1 : -1;
  const detour =
    DETOURS.find((shift) => isClear(inwards * shift + bend) && isClear(inwards * shift - bend)) ?? 0.12;
  return curve(inwards * detour + bend, SAMPLES);
}

/**
 * The path cut short for a head of this size, and the head's corners.
 * @param {Point[]} points @param {number} size
 */
export function arrow(points, size) {
  const tip = points[points.length - 1];
  const last = Math.max(
    points.findLastIndex((point) => distance(tip, point) >= size),
    0,
  );
  const back = along([0, 0], from(tip, points[last]), size / (distance(tip, points[last]) || 1));
  const base = along(tip, back, 1);
  return {
    shaft: [...points.slice(0, last + 1), along(tip, back, 0.9)],
    head: [tip, along(base, across(back), 0.45), along(base, across(back), -0.45)],
  };
}

/**
 * A point on the path that is clear of those taken, and of the arrow's head.
 * @param {Point[]} points @param {Point[]} taken @param {boolean} isLoop
 */
export function clearSpot(points, taken, isLoop) {
  return (isLoop ? [0.5] : [0.4, 0.58, 0.28, 0.7])
    .map((share) => points[Math.floor(share * points.length)])
    .find(([x, y]) => taken.every(([u, v]) => Math.abs(x - u) > 40 || Math.abs(y - v) > 18));
}

/**
 * How far a path gets from where it starts.
 * @param {Point[]} points
 */
export const extent = (points) => Math.max(...points.map((point) => distance(points[0], point)));

/** @param {Point[]} points */
export const listed = (points) => points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
