// Where states sit on a circle, and how arrows curve between them. Points are [x, y].

export const RADIUS = 300;
const BEND = 0.09;
const SAMPLES = 96;

export const along = ([x, y], [dx, dy], times) => [x + dx * times, y + dy * times];
export const scaled = (point, times) => along([0, 0], point, times);
const from = (start, end) => along(end, start, -1);
const length = (vector) => Math.hypot(...vector);
const across = ([x, y]) => [y, -x];
const steps = (count) => Array.from({ length: count + 1 }, (_, step) => step / count);

export function circle(count) {
  const largest = RADIUS * Math.min(count > 4 ? 0.2 : 0.26, 0.62 * Math.sin(Math.PI / Math.max(count, 2)));
  const outwards = (place) => [Math.sin((2 * Math.PI * place) / count), -Math.cos((2 * Math.PI * place) / count)];
  return { largest, outwards };
}

/** From rim to rim of two nodes, each {centre, outwards, radius}. Opposite arrows bend to opposite sides. */
export function route(start, end, largest, curved) {
  const points = start === end ? loop(start, largest) : arc(start.centre, end.centre, largest, curved);
  return points.filter(
    (point) => length(from(start.centre, point)) >= start.radius && length(from(end.centre, point)) >= end.radius + 2);
}

function loop({ centre, outwards, radius }, largest) {
  const size = 0.42 * largest;
  const middle = along(centre, outwards, radius + 0.4 * size);
  return steps(SAMPLES).map((t) =>
    along(along(middle, outwards, -size * Math.cos(2 * Math.PI * t)), across(outwards), size * Math.sin(2 * Math.PI * t)));
}

function arc(start, end, largest, curved) {
  const chord = from(start, end);
  const middle = along(start, chord, 0.5);
  let bow = scaled(across(chord), curved ? BEND : 0);
  // Both arrows of a pair move inwards, until the outer one clears the nodes that it passes.
  const excess = length(middle) + length(bow) - (RADIUS - 1.7 * largest);
  if (excess > 0 && length(chord) > 5 * largest && length(middle) > RADIUS / 2) {
    bow = along(bow, middle, -excess / length(middle));
  }
  return steps(SAMPLES).map((t) => along(along(start, chord, t), bow, 4 * t * (1 - t)));
}

/** The path cut short for a head of this size, and the head's corners. */
export function arrow(points, size) {
  const tip = points.at(-1);
  const shaft = points.slice(0, Math.max(points.findLastIndex((point) => length(from(tip, point)) >= size), 0) + 1);
  const back = scaled(from(tip, shaft.at(-1)), size / (length(from(tip, shaft.at(-1))) || 1));
  const base = along(tip, back, 1);
  return { shaft: [...shaft, along(tip, back, 0.9)], head: [tip, along(base, across(back), 0.45), along(base, across(back), -0.45)] };
}

/** A point on the path that is clear of those taken, and of the arrow's head. */
export function clearSpot(points, taken, isLoop, clearance) {
  return (isLoop ? [0.5] : [0.4, 0.58, 0.28, 0.7])
    .map((share) => points[Math.floor(share * points.length)])
    .find(([x, y]) => taken.every(([u, v]) => Math.abs(x - u) > clearance || Math.abs(y - v) > clearance / 2));
}

/** How far a path gets from where it starts. */
export const extent = (points) => Math.max(...points.map((point) => length(from(points[0], point))));

export const listed = (points) => points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
