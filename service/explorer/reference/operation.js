// One route of the API: its token, its parameters, its body and its answers.

import { html, prose, scrolling, table } from "../dom.js";

/** @import { Child, Row } from "../types.js" */

/** Text in which an empty line ends a paragraph, and an indented or fenced paragraph is code. */
export const paragraphs = (text = "") =>
  text
    .split(/\n\s*\n/)
    .filter(Boolean)
    .map((part) =>
      /^( {4}|```)/.test(part) ? code(part.replace(/^ {4}|^```.*\n?/gm, "")) : html("p", {}, prose(part)),
    );

/** @param {unknown} value */
const code = (value) => html("pre", {}, typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** @param {Row} schema @returns {string} */
function typeOf(schema) {
  if (schema.anyOf) {
    const forms = schema.anyOf.filter((/** @type {Row} */ form) => form.type !== "null");
    return [...new Set(forms.map(typeOf))].join(" or ");
  }
  if (schema.prefixItems)
    return `list of ${schema.prefixItems.length}, each a ${typeOf(schema.prefixItems[0])}`;
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? {})}`;
  return schema.enum?.join(", ") ?? String(schema.const ?? schema.type ?? "anything");
}

/** @param {string} title @param {Row[]} rows Each has a `name`, a `schema` and whether it is `required`. */
function fields(title, rows) {
  /** @param {Row} row */
  const cells = ({ name, schema, required, description = schema.description, in: place }) => [
    html("code", {}, name, place === "header" && " (header)"),
    typeOf(schema),
    required ? "required" : JSON.stringify(schema.default ?? undefined),
    html("span", {}, prose(description)),
  ];
  return rows.length > 0 && scrolling(title, table([title, "Type", "Default", "Meaning"], rows.map(cells)));
}

/** @param {Row} content By media type. @returns {unknown[]} */
const examplesOf = (content = {}) =>
  Object.values(content).flatMap(({ example, examples = {}, schema }) => [
    ...(example === undefined ? [] : [example]),
    ...Object.values(examples).map((one) => one.value),
    ...(schema?.examples ?? []),
  ]);

/** @param {Row} [body] @returns {Child} */
function request(body) {
  if (!body) return null;
  const { properties = {}, required = [], description } = Object.values(body.content)[0].schema ?? {};
  const rows = Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
  const examples = examplesOf(body.content);
  return [
    fields("In the body", rows),
    examples.length > 0 && [html("h3", {}, "Example of a body"), !rows.length && paragraphs(description)],
    examples.map(code),
  ];
}

/** @param {Row} responses By status. */
const answers = (responses) => [
  html("h3", {}, "Answers"),
  Object.entries(responses).map(([status, { description, content }]) => [
    html("p", {}, html("strong", {}, status), " ", prose(description)),
    examplesOf(content).map(code),
  ]),
];

/** @param {Row} route */
export function operation(route) {
  const { operationId: id, path, method, summary, description, parameters = [], "x-token": token } = route;
  return html(
    "details",
    { id },
    html(
      "summary",
      {},
      html("span", { class: `badge ${method}` }, method.toUpperCase()),
      html("code", {}, path),
      summary,
    ),
    html("a", { class: "anchor", href: `#${id}` }, "Link to this route"),
    paragraphs(description),
    token && html("p", { class: "token" }, html("strong", {}, "Token: "), prose(token)),
    fields("Parameter", parameters),
    request(route.requestBody),
    answers(route.responses),
  );
}
