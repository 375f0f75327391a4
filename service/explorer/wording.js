// Numbers, dates and the names of stored properties, as people read them.

/** Plain names for the stored properties whose own names say little. */
const PLAIN = new Map([
  ["actors", "people"],
  ["ci_lower", "interval from"],
  ["ci_upper", "interval to"],
  ["count_out", "steps out"],
  ["diff", "difference"],
  ["diff_ci_lower", "difference's interval from"],
  ["diff_ci_upper", "difference's interval to"],
  ["initial", "share of starts"],
  ["p_adjusted", "adjusted p"],
  ["pagerank", "PageRank"],
  ["sd", "standard deviation"],
  ["source", "from"],
  ["target", "to"],
]);

/**
 * A property's name. With the `groups` of a comparison, `weight_a` becomes "weight, control".
 * @param {string} name @param {string[]} [groups]
 * @returns {string}
 */
export function words(name, groups) {
  const side = ["_a", "_b"].indexOf(name.slice(-2));
  if (groups && side >= 0) return `${words(name.slice(0, -2))}, ${groups[side]}`;
  return PLAIN.get(name) ?? name.replaceAll("_", " ").trim();
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown} value @returns {string} */
export function shown(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value);
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 1000) return Math.round(value).toLocaleString("en");
  return size >= 0.001 ? value.toFixed(3) : value.toPrecision(2);
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${shown(count)} ${count === 1 ? noun : plural}`;

/**
 * Such as "26 Oct 2026".
 * @param {string} date In ISO format.
 */
export const dayName = (date) =>
  new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** Alphabetical order, with "week 2" before "week 10". */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;
