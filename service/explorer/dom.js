// Elements are made only here. A string becomes a text node, so no label is ever read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or missing is skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Text in which backticks mark code. */
export const prose = (text = "") => text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));

export const byId = (id) => document.getElementById(id);

/** A labelled list. Each choice is [value, text]. */
export function select(id, label, choices, chosen, choose) {
  const options = choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  const list = html("select", { id, onchange: () => choose(list.value) }, options);
  return html("label", {}, html("span", {}, label), list);
}

/** Cells are text, numbers or elements. */
export function table(heads, rows) {
  const kind = (column) => ({ class: rows.some((row) => typeof row[column] === "number") && "number" });
  const kinds = heads.map((_, column) => kind(column));
  const cell = (value, column) => html("td", kinds[column], value instanceof Node ? value : shown(value));
  return html("table", {},
    heads.some(Boolean) && html("thead", {}, html("tr", {}, heads.map((head, i) => html("th", kinds[i], head)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell)))));
}

export function shown(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value);
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 1000) return Math.round(value).toLocaleString("en");
  return size >= 0.001 ? value.toFixed(3) : value.toPrecision(2);
}

export const words = (name) => name.replaceAll("_", " ").trim();

export const counted = (count, noun) => `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;
