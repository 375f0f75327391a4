// Elements are made only here. A string becomes a text node, so no label is ever read as markup.

import { shown } from "./wording.js";

/** @import { Child, Row } from "./types.js" */

/** @param {Child} child @returns {(Node | string)[]} */
function flattened(child) {
  if (Array.isArray(child)) return child.flatMap(flattened);
  if (child === false || child == null) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * Replace an element's children.
 * @template {Element} E
 * @param {E} element @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
  return element;
}

/**
 * @template {Element} E
 * @param {E} element @param {Row} attributes @param {Child} children
 */
function furnished(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/**
 * An element. An attribute such as `onclick` adds a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Row} attributes @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Row} attributes @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnished(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * An element that the page's HTML has.
 * @param {string} id
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element ${id}.`);
  return element;
}

/** Text in which backticks mark code. */
export const prose = (text = "") => text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));

/** @param {...Child} text */
export const hint = (...text) => html("p", { class: "hint" }, text);

/** @param {...Child} text */
export const note = (...text) => html("p", { class: "note" }, text);

/** @param {Child} text @param {(event: MouseEvent) => unknown} onclick @param {Row} attributes */
export const button = (text, onclick, attributes = {}) =>
  html("button", { type: "button", class: "secondary", onclick, ...attributes }, text);

/** @param {Child} text @param {(event: MouseEvent) => unknown} onclick @param {Row} attributes */
export const link = (text, onclick, attributes = {}) =>
  button(text, onclick, { class: "link", ...attributes });

/**
 * A labelled list.
 * @param {string} id @param {string} label
 * @param {string[][]} choices Each is a value, its text, and optionally the heading that it stands under.
 * @param {string} chosen @param {(value: string) => unknown} choose
 */
export function select(id, label, choices, chosen, choose) {
  const groups = [...new Set(choices.map(([, , group]) => group))].map((heading) => {
    const options = choices
      .filter(([, , group]) => group === heading)
      .map(([value, text]) => html("option", { value, selected: value === chosen }, text));
    return heading ? html("optgroup", { label: heading }, options) : options;
  });
  const list = html("select", { id }, groups);
  list.addEventListener("change", () => choose(list.value));
  return html("div", { class: "field" }, html("label", { for: id }, label), list);
}

/**
 * @param {Child[]} heads
 * @param {unknown[][]} rows Cells are text, numbers or elements.
 */
export function table(heads, rows) {
  const kinds = heads.map((_, column) => ({
    class: rows.some((row) => typeof row[column] === "number") && "number",
  }));
  const head = heads.map((text, column) => html(text ? "th" : "td", kinds[column], text));
  const body = rows.map((row) =>
    row.map((value, column) => html("td", kinds[column], value instanceof Node ? value : shown(value))),
  );
  return html(
    "table",
    {},
    heads.some(Boolean) && html("thead", {}, html("tr", {}, head)),
    html(
      "tbody",
      {},
      body.map((cells) => html("tr", {}, cells)),
    ),
  );
}

/**
 * Let wide content scroll sideways, also by keyboard.
 * @param {string} label @param {Child} content
 */
export const scrolling = (label, content) =>
  html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, content);

/**
 * Draw again, and then give the focus to the element that has the id of the one that had it.
 * @param {() => unknown} draw
 */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (focused?.id && !focused.isConnected)
    document.getElementById(focused.id)?.focus({ preventScroll: true });
}

/**
 * A function that fills an element again only when what it depends on has changed. So a list that is open,
 * or a text that is half typed, survives a poll of the service.
 * @param {Element} element
 */
export function region(element) {
  let drawnFor = "";
  /** @param {unknown} dependencies @param {() => Child} content */
  return (dependencies, content) => {
    const key = JSON.stringify([dependencies]);
    if (key === drawnFor) return;
    keepingFocus(() => fill(element, content()));
    drawnFor = key;
  };
}

/**
 * An element that fills itself once an answer has come, and offers to try again if none does.
 * @template T
 * @param {() => Promise<T>} ask @param {(answer: T) => Child} content
 */
export function awaiting(ask, content) {
  const element = html("div");
  const attempt = async () => {
    element.ariaBusy = "true";
    fill(element, hint("One moment…"));
    try {
      fill(element, content(await ask()));
    } catch (error) {
      fill(element, note(prose(messageOf(error)), " ", link("Try again", attempt)));
    }
    element.ariaBusy = "false";
  };
  attempt();
  return element;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
