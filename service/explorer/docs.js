// The OpenAPI document as a page.

import { byId, fill, html, prose, table } from "./dom.js";

const { info, paths } = await (await fetch("openapi.json")).json();

function kind(schema) {
  if (schema.anyOf) return schema.anyOf.filter((one) => one.type !== "null").map(kind).join(" or ");
  if (schema.type === "array") return `list of ${kind(schema.items ?? schema.prefixItems[0])}`;
  return schema.enum?.join(", ") ?? schema.const ?? schema.type;
}

function fields(title, rows) {
  const cells = ([name, schema, required]) =>
    [html("code", {}, name), kind(schema), required ? "required" : JSON.stringify(schema.default ?? undefined), schema.description];
  return rows.length > 0 && table([title, "Type", "Default", ""], rows.map(cells));
}

function operation({ path, method, summary, description, parameters = [], requestBody }) {
  const body = requestBody?.content["application/json"].schema ?? {};
  return html("details", {},
    html("summary", {}, html("span", { class: `badge ${method}` }, method.toUpperCase()), html("code", {}, path), summary),
    html("p", {}, prose(description)),
    fields("Parameter", parameters.map((one) => [one.in === "header" ? `${one.name} (header)` : one.name, one.schema, one.required])),
    fields("In the body", Object.entries(body.properties ?? {}).map(([name, schema]) => [name, schema, body.required?.includes(name)])),
    body.examples?.map((example) => [html("p", {}, body.description), html("pre", {}, JSON.stringify(example, null, 2))]));
}

const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, own]) => ({ path, method, ...own })));
fill(byId("reference"),
  html("p", {}, `${info.summary} `, prose(info.description)),
  [...new Set(operations.map((one) => one.tags[0]))].map((tag) =>
    [html("h2", {}, tag), operations.filter((one) => one.tags[0] === tag).map(operation)]));
