// From stored results to sizes and colours. Panes that stand side by side share one scale.

import { shown } from "./dom.js";

const KINDS = ["#a6cee9", "#fbd58c", "#9edcc4", "#ebc0da", "#f5b592", "#d3ecfa", "#cdbbe0", "#dccba5", "#d4d4d4"];
const [WHITE, BLUE, RED] = [[247, 250, 253], [92, 158, 218], [240, 146, 98]];
const UNDEFINED = "#ffffff";
const NAMES = new Set(["state", "source", "target"]);

const valuesOf = (rows, name) => rows.map((row) => row[name]).filter((value) => value != null);
const ends = (values) => [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];

/** The names of the rows' results whose values are of these types. */
export function results(rows, ...types) {
  const found = new Set();
  for (const row of rows) {
    for (const name in row) if (!NAMES.has(name) && types.includes(typeof row[name])) found.add(name);
  }
  return [...found].sort();
}

export const greatest = (rows, name) => Math.max(ends(valuesOf(rows, name).map(Math.abs))[1], 0);

/** Gives each row's size as a share of the greatest. */
export function shares(rows, name) {
  const most = greatest(rows, name) || 1;
  return (row) => (name ? Math.abs(row[name] ?? 0) / most : 1);
}

/** Gives `of(row)`, and a `key` of [text, colour]. */
export function colours(rows, name) {
  const values = valuesOf(rows, name);
  if (!values.length) return { of: () => KINDS[0], key: [] };
  const missing = values.length < rows.length ? [["not defined", UNDEFINED]] : [];
  if (name === "community" || typeof values[0] !== "number") {
    const kinds = [...new Set(values)].sort((a, b) => (a < b ? -1 : 1));
    const of = (row) => KINDS[Math.min(kinds.indexOf(row[name]), KINDS.length - 1)] ?? UNDEFINED;
    const key = kinds.slice(0, KINDS.length).map((kind, place) =>
      [place === KINDS.length - 1 && kinds.length > KINDS.length ? "others" : shown(kind), KINDS[place]]);
    return { of, key: [...key, ...missing] };
  }
  const [low, high] = ends(values);
  const signed = low < 0 && high > 0;
  const colour = (value) => {
    const share = signed ? Math.abs(value) / Math.max(-low, high) : high > low ? (value - low) / (high - low) : 0.5;
    const full = signed && value < 0 ? RED : BLUE;
    return `rgb(${WHITE.map((part, i) => Math.round(part + (full[i] - part) * share))})`;
  };
  const key = [...new Set([low, signed ? 0 : low, high])].map((value) => [shown(value), colour(value)]);
  return { of: (row) => (row[name] == null ? UNDEFINED : colour(row[name])), key: [...key, ...missing] };
}
