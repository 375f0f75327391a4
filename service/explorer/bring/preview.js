// What uploaded files hold and how they will be read, with the means to change that before they are loaded.

import { call } from "../api.js";
import { button, fill, hint, html, keepingFocus, messageOf, scrolling, select, table } from "../dom.js";
import { counted } from "../wording.js";
import { dropArea } from "./choosing.js";
import { question, remark } from "./doubts.js";
import { liveForm } from "./form.js";
import { statesEditor } from "./states.js";

/** @import { Child, Field, Row } from "../types.js" */
/** @import { Batch, Doubt, Preview, Visit } from "./types.js" */

/**
 * @typedef {object} Choices What the user has settled on when they press Load.
 * @property {{uploads: string[], kind: string, options: Row}} files
 * @property {ReturnType<typeof statesEditor> | undefined} editor
 * @property {boolean} hasNetwork
 * @property {File[]} grades
 */

/**
 * Show the preview.
 * @param {Visit} visit @param {Batch} batch
 * @param {(choices: Choices, back: (doubt: Doubt) => void) => unknown} load `back` returns here with a doubt.
 * @param {Child} [above] What came of the load before.
 */
export function previewScreen(visit, batch, load, above) {
  const { dataset, uploads, names } = batch;
  /** @type {Choices} */
  const choices = {
    files: { uploads, kind: batch.kind, options: {} },
    editor: undefined,
    hasNetwork: false,
    grades: [],
  };
  /** @type {Map<string, string>} */
  const typedStates = new Map();
  const opened = new Set();
  const findings = html("div");
  const details = html("div");
  const loadButton = button("Load", () => load(choices, back), { class: null });
  let latest = 0;

  /** @param {Row} options @param {Field[]} [replaced] The fields whose earlier values give way. */
  function change(options, replaced = []) {
    for (const { name } of replaced) delete choices.files.options[name];
    Object.assign(choices.files.options, options);
    read();
  }

  async function read() {
    const turn = ++latest;
    loadButton.disabled = true;
    findings.ariaBusy = "true";
    fill(findings, html("p", { role: "status" }, "Reading…"), html("progress", { "aria-label": "Reading" }));
    try {
      const preview = await call("app/preview", { dataset }, "POST", choices.files);
      if (turn === latest) keepingFocus(() => draw(preview));
    } catch (error) {
      if (turn === latest) fill(findings, question(plainDoubt(error), change));
    }
    if (turn === latest) findings.ariaBusy = "false";
  }

  /** @param {Preview} preview */
  function draw({ doubt, facts, notes, head, fields, more_fields, states }) {
    loadButton.disabled = Boolean(doubt);
    choices.editor = states ? statesEditor(states, typedStates) : undefined;
    choices.hasNetwork = Boolean(states?.has_network);
    fill(
      findings,
      doubt ? question(doubt, change) : facts.map((fact) => html("p", { class: "fact" }, fact)),
      notes.map((note, number) => remark(note, change, number)),
    );
    fill(
      details,
      head && firstRows(head),
      html(
        "section",
        { class: "card" },
        form(fields, "read"),
        folded("More options", form(more_fields, "more")),
      ),
      choices.editor &&
        html("section", { class: "card" }, folded("Group events into states", choices.editor.element)),
      choices.editor &&
        html("section", { class: "card" }, folded("Add a table of grades", gradesArea(choices))),
    );
  }

  /** @param {Field[]} fields @param {string} prefix */
  function form(fields, prefix) {
    return liveForm(fields, choices.files.options, prefix, (options) => change(options, fields));
  }

  /** A part that stays open or shut when the files are read again. @param {string} title @param {Child} content */
  function folded(title, content) {
    const part = html("details", { open: opened.has(title) }, html("summary", {}, title), content);
    part.addEventListener("toggle", () => (part.open ? opened.add(title) : opened.delete(title)));
    return part;
  }

  /** @param {Doubt} doubt */
  function back(doubt) {
    show();
    fill(findings, question(doubt, change));
  }

  function show() {
    const kinds = visit.offer.kinds.map((one) => [one.name, one.title]);
    const isNew = !visit.datasets.includes(dataset);
    visit.show(
      `Check ${names.length > 1 ? counted(names.length, "file") : names[0]}`,
      above,
      findings,
      details,
      html(
        "div",
        { class: "actions decide" },
        loadButton,
        button("Cancel", () => visit.start(dataset)),
        hint(
          isNew ? "This makes the new dataset " : "This adds to the dataset ",
          html("strong", {}, dataset),
          ".",
        ),
        select("bring-kind", "Read as", kinds, choices.files.kind, (kind) => {
          choices.files = { uploads, kind, options: {} };
          read();
        }),
      ),
    );
  }

  show();
  read();
}

/** @param {unknown} error @returns {Doubt} */
export const plainDoubt = (error) => ({ question: null, text: messageOf(error), answers: [], fields: [] });

/** The top of a file, with each chosen column's role above it. @param {NonNullable<Preview["head"]>} head */
function firstRows({ file, columns, roles, rows, n_columns }) {
  const heads = columns.map((name, place) => [
    roles[place] && html("span", { class: "role" }, roles[place]),
    name,
  ]);
  return html(
    "section",
    { class: "card rows" },
    html("h3", {}, `The first rows of ${file}`),
    scrolling("The first rows", table(heads, rows)),
    n_columns > columns.length && hint(`These are the first ${columns.length} of ${n_columns} columns.`),
  );
}

/** @param {Choices} choices */
function gradesArea(choices) {
  const chosen = html("p", { role: "status" });
  /** @param {File[]} files */
  const keep = (files) => {
    choices.grades = files;
    fill(
      chosen,
      files.length > 0 && `${files.map((file) => file.name).join(", ")} will be checked after the log.`,
    );
  };
  keep(choices.grades);
  return [
    hint("It needs a column that names the learners as the log does. Groups and cohorts come the same way."),
    dropArea("bring-grades", [html("strong", {}, "Choose the table"), " or drop it here"], keep),
    chosen,
  ];
}
