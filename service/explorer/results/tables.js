// A table of results, with the button that saves all of it.

import { html, link, scrolling, table } from "../dom.js";
import { saveFrom } from "../saving/files.js";
import { capitalised, shown, words } from "../wording.js";

/** @import { Row, Table } from "../types.js" */

const MOST_ROWS = 200;
const OPEN_UP_TO = 12;

/**
 * @param {Table} content
 * @param {string | undefined} dataset @param {Row} subject What names it to the service.
 * @param {string[]} [groups] The names that `_a` and `_b` stand for.
 */
export function resultTable({ title, columns, rows, total = rows.length }, dataset, subject, groups) {
  const listed = rows.slice(0, MOST_ROWS);
  const count = listed.length < total ? `the first ${listed.length} of ${shown(total)} rows` : shown(total);
  const heads = columns.map((column) => capitalised(words(column, groups)));
  const save = link("Table as CSV", () => saveFrom("table", { dataset }, subject), { title });
  return html(
    "div",
    { class: "result-table" },
    save,
    html(
      "details",
      { open: total <= OPEN_UP_TO },
      html("summary", {}, `${title} (${count})`),
      scrolling(title, table(heads, listed)),
    ),
  );
}
