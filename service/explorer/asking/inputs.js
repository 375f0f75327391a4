// The input for each type of option. None checks a value: the service does, and says what is wrong.

import { html } from "../dom.js";

/** @import { Child, Field } from "../types.js" */

/**
 * @typedef {object} Input
 * @property {Child} element
 * @property {() => unknown} read Gives null, or an empty list or map, if nothing is entered.
 * @property {string} [help] How to fill it in.
 * @property {boolean} [isGroup] Whether it is several inputs, which need a legend in place of a label.
 */

/** @typedef {(field: Field, value: unknown, attributes: {id: string}) => Input} Maker */

/** @param {unknown} value @returns {unknown[]} */
const asList = (value) => (value == null ? [] : [value].flat());

/** @param {string} text */
const linesOf = (text) => text.split("\n").flatMap((line) => line.trim() || []);

/** @type {Maker} */
function text(field, value, attributes) {
  const isNumber = field.type === "number" || field.type === "integer";
  const element = html("input", { ...attributes, value: asList(value).join(", "), autocomplete: "off" });
  const read = () => {
    const typed = element.value.trim();
    if (!typed) return null;
    return isNumber && Number.isFinite(Number(typed)) ? Number(typed) : typed;
  };
  return { element, read };
}

/** @type {Maker} */
function checkbox(_, value, attributes) {
  const element = html("input", { ...attributes, type: "checkbox", checked: value === true });
  return { element, read: () => element.checked };
}

/** @type {Maker} */
function oneOf(field, value, attributes) {
  /** @type {{value: unknown, label: string}[]} */
  const choices = [...(field.choices ?? [])];
  if (field.default == null) choices.unshift({ value: null, label: field.required ? "Choose…" : "As usual" });
  if (!choices.some((choice) => choice.value === (value ?? null)))
    choices.push({ value, label: String(value) });
  const list = html(
    "select",
    attributes,
    choices.map((choice) => html("option", { selected: choice.value === (value ?? null) }, choice.label)),
    field.open && html("option", {}, "Something else…"),
  );
  const other = html("input", { "aria-label": `${field.title}: something else`, hidden: true });
  list.addEventListener("change", () => {
    other.hidden = list.selectedIndex < choices.length;
  });
  const read = () => (other.hidden ? choices[list.selectedIndex].value : other.value.trim() || null);
  return { element: [list, other], read };
}

/** @type {Maker} */
function lines(_, value, attributes) {
  const element = html("textarea", { ...attributes, rows: 2 }, asList(value).join("\n"));
  return { element, read: () => linesOf(element.value), help: "One on each line." };
}

/** @type {Maker} */
function someOf(field, value, attributes) {
  const choices = field.choices ?? [];
  const given = asList(value);
  const boxes = choices.map((choice) =>
    html("input", { type: "checkbox", checked: given.includes(choice.value) }),
  );
  const unlisted = given.filter((one) => !choices.some((choice) => choice.value === one));
  const others = html(
    "textarea",
    {
      id: attributes.id,
      rows: 1,
      placeholder: "Others, one on each line",
      "aria-label": `${field.title}: others`,
    },
    unlisted.join("\n"),
  );
  const labels = boxes.map((box, place) => html("label", { class: "check" }, box, choices[place].label));
  const read = () => [
    ...choices.filter((_, place) => boxes[place].checked).map((choice) => choice.value),
    ...linesOf(others.value),
  ];
  return { element: [html("div", { class: "choices" }, labels), field.open && others], read, isGroup: true };
}

/** @type {Maker} */
function pairs(field, value, attributes) {
  const written = Object.entries(value ?? {}).map(([name, own]) => `${name} = ${own ?? ""}`);
  const element = html("textarea", { ...attributes, rows: 3 }, written.join("\n"));
  /** @param {string} line */
  const pair = (line) => {
    const sign = line.lastIndexOf("=");
    if (sign < 0) throw new Error(`${field.title}: write “${line}” as a name, an equals sign and a value.`);
    return [line.slice(0, sign).trim(), line.slice(sign + 1).trim()];
  };
  const read = () => Object.fromEntries(linesOf(element.value).map(pair));
  return { element, read, help: "One on each line, as name = value." };
}

/** @type {Maker} */
export function inputFor(field, value, attributes) {
  /** @type {Partial<Record<Field["type"], Maker>>} */
  const makers = { boolean: checkbox, choice: oneOf, list: field.choices ? someOf : lines, map: pairs };
  return (makers[field.type] ?? text)(field, value, attributes);
}
