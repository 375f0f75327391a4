// The report's sections for one network, comparison or model.

import { awaiting, hint, html, link, note, prose } from "../dom.js";
import { go, OFF_THE_NETWORK, OFF_THE_TAB } from "../page/address.js";
import { read } from "../page/listing.js";
import { groupsOf } from "../page/scene.js";
import { capitalised } from "../wording.js";
import { imageOf } from "./figure.js";
import { resultTable } from "./tables.js";

/** @import { Child, Entry, Finding, Row, Scene } from "../types.js" */

/** @param {Finding} finding */
export const inPlainWords = ({ text, trust }) => [html("p", { class: "sentence" }, text), hint(trust)];

/** @param {Scene} scene @param {Entry} entry */
export const findingsPage = (scene, entry) => html("article", { id: "findings" }, findingsOf(scene, entry));

/** @param {Scene} scene @param {Entry} entry @param {string} [job] Only the sections that this job gave. */
export function findingsOf(scene, entry, job) {
  return awaiting(
    () => read(scene, "findings", { network: entry.name, figures: true }),
    (/** @type {{sections: Row[]}} */ { sections }) => {
      const own = sections.filter((section) => section.jobs.includes(job));
      const shown = own.length ? own : sections;
      if (!shown.length) return hint("Nothing has been found here yet.");
      return shown.map((section) => sectionOf(scene, entry, section, sections.indexOf(section)));
    },
  );
}

/** @param {Scene} scene @param {Entry} entry @param {Row} content @param {number} section @returns {Child} */
function sectionOf({ dataset, entries }, entry, { title, findings, parts, notes, method }, section) {
  const groups = entry.kind === "Comparison" ? groupsOf(entry, entries) : undefined;
  /** @param {Row} content @param {number} part */
  const partOf = ({ text, caption, svg, table: name, title, rows }, part) => {
    if (svg) {
      const view = { network: entry.name, tab: "figure", part: `${section}.${part}`, panel: "style" };
      const restyle = link("Restyle or download", () => go({ ...OFF_THE_NETWORK, ...OFF_THE_TAB, ...view }));
      return html("figure", {}, imageOf(svg, caption), html("figcaption", {}, caption, " ", restyle));
    }
    if (!rows) return html("p", {}, prose(text));
    const table = {
      title: title || capitalised(name.replaceAll("-", " ")),
      columns: Object.keys(rows[0] ?? {}),
      rows: rows.map(Object.values),
    };
    return rows.length > 0 && resultTable(table, dataset, { network: entry.name, section, part }, groups);
  };
  return html(
    "section",
    {},
    html("h2", {}, title),
    findings.map(inPlainWords),
    parts.map(partOf),
    notes.map((/** @type {string} */ text) => note(prose(text))),
    method && hint(method),
  );
}
