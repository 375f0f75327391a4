// The way from chosen files to a network: upload, preview, load and build.

import { call } from "../api.js";
import { awaiting, button, hint, html, messageOf, note, prose } from "../dom.js";
import { confirmed } from "../page/dialog.js";
import { dropArea } from "./choosing.js";
import { plainDoubt, previewScreen } from "./preview.js";
import { statesEditor } from "./states.js";
import { perform, progressBar, Unfinished } from "./tasks.js";
import { handedOver, upload } from "./uploads.js";

/** @import { Child } from "../types.js" */
/** @import { Choices } from "./preview.js" */
/** @import { Doubt, Grouping, Outcome, RawEvents, Visit } from "./types.js" */

/**
 * Upload files, and show their preview.
 * @param {Visit} visit @param {File[]} files @param {string} dataset @param {string} kind
 * @param {Child} [above] What came of the load before.
 */
export async function takeFiles(visit, files, dataset, kind, above) {
  const large = files.find((file) => file.size > visit.offer.max_bytes);
  if (large) return visit.start(dataset, `${large.name} is too large. ${visit.offer.too_large}`);
  const progress = progressBar();
  visit.show("Uploading", progress.element);
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  const uploads = [];
  let before = 0;
  try {
    for (const file of files) {
      progress.update(file.name, before / total);
      uploads.push(
        await upload(file, (sent) => progress.update(file.name, (before + sent) / total), progress.signal),
      );
      before += file.size;
    }
  } catch (error) {
    return visit.start(dataset, messageOf(error));
  }
  const batch = { dataset, kind, uploads, names: files.map((file) => file.name) };
  previewScreen(visit, batch, (choices, back) => load(visit, dataset, choices, back), above);
}

/** @param {Visit} visit @param {string} dataset @param {Choices} choices @param {(doubt: Doubt) => void} back */
async function load(visit, dataset, { files, editor, hasNetwork, grades }, back) {
  if (hasNetwork && editor?.isChanged() && !(await mayReplace())) return;
  const progress = progressBar();
  visit.show(`Loading into ${dataset}`, progress.element);
  let loaded;
  try {
    loaded = await handedOver(files.uploads, () => perform(progress, "POST", "load", dataset, files));
  } catch (error) {
    return back((error instanceof Unfinished && error.outcome.doubt) || plainDoubt(error));
  }
  if (!visit.datasets.includes(dataset)) visit.datasets.push(dataset);
  const account = accountOf(loaded);
  let network;
  try {
    network = await build(visit, dataset, { ...editor?.grouping(), loaded: files.kind });
  } catch (error) {
    account.push(note("The data are loaded, but no network was built. ", prose(messageOf(error))));
  }
  if (editor && grades.length && loaded.grades_kind)
    takeFiles(visit, grades, dataset, loaded.grades_kind, account);
  else endScreen(visit, { ...loaded, network }, account);
}

const mayReplace = () =>
  confirmed(
    "Replace the network?",
    [
      "The network is built again with these states, and its results are computed again. The events stay as they are.",
    ],
    "Replace",
  );

/** @param {Outcome} loaded @returns {Child[]} */
const accountOf = ({ sentence = "", notes = [] }) => [
  sentence.split("\n").map((line, number) => (number ? hint(line) : html("p", { class: "fact" }, line))),
  notes.map((text) => note(prose(text))),
];

/**
 * Build the dataset's first network, or bring it up to date. Gives its name.
 * @param {Visit} visit @param {string} dataset @param {Partial<Grouping> & {loaded?: string}} body
 */
async function build(visit, dataset, body) {
  const progress = progressBar();
  visit.show("Building the network", progress.element);
  return (await perform(progress, "POST", "first-network", dataset, body)).network ?? undefined;
}

/** @param {Visit} visit @param {Outcome} outcome @param {Child} account */
function endScreen(visit, { dataset, network, grades_kind: gradesKind }, account) {
  const explore = () => visit.done({ dataset, network: network ?? undefined });
  visit.show(
    "The data are loaded",
    account,
    hint("The app has deleted its copy of the file."),
    html(
      "div",
      { class: "actions" },
      button(network ? "Show the network" : "Go to the dataset", explore, { class: null }),
      button("Add another file", () => visit.start(dataset)),
    ),
    gradesKind &&
      dropArea("bring-grades", [html("strong", {}, "Add a table of grades"), " or of other facts"], (files) =>
        takeFiles(visit, files, dataset, gradesKind),
      ),
  );
}

/** The screen on which a stored dataset's events get other states. @param {Visit} visit @param {string} dataset */
export function regroup(visit, dataset) {
  const cancel = button("Cancel", () => visit.start(dataset));
  /** @param {RawEvents} events */
  const content = (events) => {
    if (!events.rows.length) return [note("This dataset has no event log."), cancel];
    const editor = statesEditor(events, new Map());
    const apply = async () => {
      if (events.has_network && editor.isChanged() && !(await mayReplace())) return;
      try {
        visit.done({ dataset, network: await build(visit, dataset, editor.grouping()) });
      } catch (error) {
        visit.show(title, html("p", { class: "note", role: "alert" }, prose(messageOf(error))), parts);
      }
    };
    const parts = [
      html("section", { class: "card" }, editor.element),
      html("div", { class: "actions decide" }, button("Build the network", apply, { class: null }), cancel),
    ];
    return parts;
  };
  const title = `Group the events of ${dataset}`;
  visit.show(
    title,
    awaiting(() => call("app/states", { dataset }), content),
  );
}
