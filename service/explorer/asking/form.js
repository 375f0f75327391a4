// A form for some options, made from the fields that the service describes.

import { html, prose } from "../dom.js";
import { inputFor } from "./inputs.js";

/** @import { Field, Row } from "../types.js" */

let formsMade = 0;

/** @param {unknown} value */
const isEmpty = (value) => value == null || (typeof value === "object" && !Object.keys(value).length);

/**
 * @param {Field[]} fields
 * @param {object} [settings]
 * @param {Row} [settings.values] What the form begins with, in place of the fields' defaults.
 * @param {string[]} [settings.first] The fields that are in view, beside the required ones. Without it, all are.
 * @param {string} [settings.id] Begins the inputs' ids.
 * @returns {{element: HTMLElement, values: () => Row}} `values` gives the options that were set or changed.
 */
export function optionsForm(fields, { values = {}, first, id = `form${++formsMade}` } = {}) {
  const rows = fields.map((field) => fieldRow(field, values, `${id}-${field.name}`));
  const inView = rows.filter(({ field }) => !first || field.required || first.includes(field.name));
  const others = rows.filter((row) => !inView.includes(row));
  const element = html(
    "div",
    { class: "options" },
    inView.map((row) => row.element),
    others.length > 0 &&
      html(
        "details",
        {},
        html("summary", {}, inView.length ? "More options" : "Options"),
        others.map((row) => row.element),
      ),
  );
  return { element, values: () => Object.fromEntries(rows.flatMap((row) => row.entries())) };
}

/** @param {Field} field @param {Row} values @param {string} id */
function fieldRow(field, values, id) {
  const isPreset = field.name in values;
  const attributes = { id, name: field.name, "aria-describedby": `${id}-help` };
  const input = inputFor(field, isPreset ? values[field.name] : field.default, attributes);
  const atFirst = JSON.stringify(input.read());
  const help = html("p", { id: `${id}-help`, class: "hint" }, prose(field.description), " ", input.help);
  const label = html("label", { for: id }, field.title);
  const element = input.isGroup
    ? html("fieldset", { class: "field" }, html("legend", {}, field.title), input.element, help)
    : html(
        "div",
        { class: field.type === "boolean" ? "field boolean" : "field" },
        label,
        input.element,
        help,
      );

  /** @returns {[string, unknown][]} */
  const entries = () => {
    const value = input.read();
    if (JSON.stringify(value) === atFirst) return isPreset ? [[field.name, values[field.name]]] : [];
    return isEmpty(value) && isEmpty(field.default) ? [] : [[field.name, value]];
  };
  return { field, element, entries };
}
