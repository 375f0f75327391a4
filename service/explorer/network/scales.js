// From stored results to sizes and colours. Panes that stand side by side share one scale.

import { shown } from "../wording.js";

/** @import { Row } from "../types.js" */

/** @typedef {{of: (row: Row) => string, key: string[][]}} Colours `key` has texts with their colours. */

const KINDS = [
  "#a6cee9",
  "#fbd58c",
  "#9edcc4",
  "#ebc0da",
  "#f5b592",
  "#d3ecfa",
  "#cdbbe0",
  "#dccba5",
  "#d4d4d4",
];
const WHITE = [247, 250, 253];
const BLUE = [92, 158, 218];
const RED = [240, 146, 98];
const UNDEFINED = "#ffffff";
const NAMES = new Set(["state", "source", "target"]);

/** @param {Row[]} rows @param {string} name */
const valuesOf = (rows, name) => rows.map((row) => row[name]).filter((value) => value != null);

/** @param {number[]} colour @param {number} share */
const tint = (colour, share) =>
  `rgb(${WHITE.map((part, i) => Math.round(part + (colour[i] - part) * share))})`;

/**
 * The names of the rows' results whose values are of these types.
 * @param {Row[]} rows @param {...string} types
 */
export function results(rows, ...types) {
  /** @type {Set<string>} */
  const found = new Set();
  for (const row of rows) {
    for (const name in row) if (!NAMES.has(name) && types.includes(typeof row[name])) found.add(name);
  }
  return [...found].sort();
}

/** @param {Row[]} rows @param {string} name @returns {number} */
export const greatest = (rows, name) =>
  valuesOf(rows, name).reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/**
 * Gives each row's size as a share of the greatest.
 * @param {Row[]} rows @param {string} name
 */
export function shares(rows, name) {
  const most = greatest(rows, name) || 1;
  return (/** @type {Row} */ row) => (name ? Math.abs(row[name] ?? 0) / most : 1);
}

/**
 * @param {Row[]} states @param {string} name
 * @param {Record<string, string>} own The colour that each state has in figures. It is paled, to bear text.
 * @returns {Colours}
 */
export function colours(states, name, own) {
  if (name === "state") {
    /** @param {string} code */
    const parts = (code) => [1, 3, 5].map((start) => Number.parseInt(code.slice(start, start + 2), 16));
    return { of: (row) => tint(parts(own[row.state]), 0.5), key: [] };
  }
  const values = valuesOf(states, name);
  if (!values.length) return { of: () => KINDS[0], key: [] };
  const { of, key } =
    name === "community" || typeof values[0] !== "number" ? byKind(values) : byAmount(values);
  return {
    of: (row) => (row[name] == null ? UNDEFINED : of(row[name])),
    key: values.length < states.length ? [...key, ["not defined", UNDEFINED]] : key,
  };
}

/** @param {(string | number)[]} values */
function byKind(values) {
  const kinds = [...new Set(values)].sort((a, b) => (a < b ? -1 : 1));
  const last = KINDS.length - 1;
  const key = kinds.slice(0, KINDS.length).map((kind, place) => [shown(kind), KINDS[place]]);
  if (kinds.length > KINDS.length) key[last][0] = "others";
  return { of: (/** @type {string | number} */ value) => KINDS[Math.min(kinds.indexOf(value), last)], key };
}

/** @param {number[]} values */
function byAmount(values) {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const signed = low < 0 && high > 0;
  /** @param {number} value */
  const of = (value) => {
    if (signed) return tint(value < 0 ? RED : BLUE, Math.abs(value) / Math.max(-low, high));
    return tint(BLUE, high > low ? (value - low) / (high - low) : 0.5);
  };
  return { of, key: [...new Set([low, signed ? 0 : low, high])].map((value) => [shown(value), of(value)]) };
}
