// The report's sections for one network, comparison or model.

import { html, shown, table, words } from "./dom.js";

const MOST_ROWS = 200;
const OPEN_UP_TO = 12;

export function drawFindings({ sections }) {
  if (!sections.length) return html("p", { class: "empty" }, "Nothing has been found here yet.");
  return html("article", { id: "findings" }, sections.map((section) => [
    html("h2", {}, section.title),
    section.parts.map(part),
    section.notes.map((note) => html("p", { class: "note" }, note)),
    section.method && html("p", { class: "hint" }, section.method),
  ]));
}

function part({ text, caption, svg, table: name, rows }) {
  // As an image, a figure can run no script and fetch nothing.
  if (svg) {
    const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: caption });
    return html("figure", {}, image, html("figcaption", {}, caption));
  }
  if (!rows) return html("p", {}, text);
  const columns = Object.keys(rows[0] ?? {});
  const count = rows.length > MOST_ROWS ? `the first ${MOST_ROWS} of ${shown(rows.length)}` : rows.length;
  return rows.length > 0 && html("details", { open: rows.length <= OPEN_UP_TO },
    html("summary", {}, `${name.replaceAll("-", " ")} (${count})`),
    html("div", { class: "scroll" }, table(columns.map(words), rows.slice(0, MOST_ROWS).map((row) => columns.map((column) => row[column])))));
}
