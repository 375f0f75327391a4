// The first screen: a file, the demo, or the upkeep of a dataset.

import { button, fill, hint, html, messageOf, prose, select } from "../dom.js";
import { confirmed } from "../page/dialog.js";
import { dropArea } from "./choosing.js";
import { regroup, takeFiles } from "./loading.js";
import { perform, progressBar } from "./tasks.js";
import { discardUploads } from "./uploads.js";

/** @import { Visit } from "./types.js" */

/** @param {Visit} visit @param {string} [dataset] The one to add to. @param {string} [problem] */
export function startScreen(visit, dataset, problem) {
  discardUploads();
  const { offer, datasets } = visit;
  let kind = offer.kinds[0].name;
  let target = dataset !== undefined && datasets.includes(dataset) ? dataset : "";
  const name = html("input", { id: "bring-name", placeholder: "The file's name", autocomplete: "off" });
  const naming = html(
    "div",
    { class: "field" },
    html("label", { for: name.id }, "Name of the new dataset"),
    name,
  );
  const upkeep = html("div");

  /** @param {string} chosen */
  const aimAt = (chosen) => {
    target = chosen;
    naming.hidden = Boolean(target);
    fill(upkeep, target ? upkeepOf(visit, target) : null);
  };
  /** @param {File[]} files */
  const take = (files) =>
    takeFiles(visit, files, target || name.value.trim() || newName(files[0], datasets), kind);
  const kinds = offer.kinds.map((one) => [one.name, one.title]);
  const targets = [["", "A new dataset"], ...datasets.map((one) => [one, one, "Add to"])];
  aimAt(target);
  visit.show(
    "Bring your data",
    problem && html("p", { class: "note", role: "alert" }, prose(problem)),
    html(
      "section",
      { class: "card" },
      html(
        "div",
        { class: "columns" },
        select("bring-kind", "The file holds", kinds, kind, (chosen) => {
          kind = chosen;
        }),
        datasets.length > 0 && select("bring-target", "It goes into", targets, target, aimAt),
        naming,
      ),
      dropArea("bring-files", [html("strong", {}, "Choose a file"), " or drop it here"], take),
      hint(offer.limit),
    ),
    upkeep,
    html(
      "section",
      { class: "card" },
      html("h3", {}, "No file at hand?"),
      html("p", {}, "Explore a simulated course, with two groups of students and their grades."),
      html(
        "div",
        { class: "actions" },
        button("Open the demo", () => run(visit, "Loading the demo", "POST", "demo")),
      ),
    ),
  );
}

/**
 * The file's name without its endings, and with a number if a dataset has that name.
 * @param {File} file @param {string[]} datasets
 */
function newName(file, datasets) {
  const stem = file.name.replace(/(\.[a-z]\w*)+$/i, "").trim() || "data";
  let name = stem;
  for (let number = 2; datasets.includes(name); number++) name = `${stem} ${number}`;
  return name;
}

/** @param {Visit} visit @param {string} dataset */
function upkeepOf(visit, dataset) {
  const remove = async () => {
    const warning = "Its data and all of its results are deleted for good. Your own files are not touched.";
    if (await confirmed(`Delete ${dataset}?`, [warning], "Delete")) {
      await run(visit, `Deleting ${dataset}`, "DELETE", "dataset", dataset);
    }
  };
  return html(
    "section",
    { class: "card" },
    html("h3", {}, `The dataset “${dataset}”`),
    html(
      "div",
      { class: "actions" },
      button("Group its events into states", () => regroup(visit, dataset)),
      button("Delete this dataset", remove, { class: "danger" }),
    ),
  );
}

/**
 * Do a task, and go to the explorer with the network that it made, if any.
 * @param {Visit} visit @param {string} title @param {string} method @param {string} path @param {string} [dataset]
 */
async function run(visit, title, method, path, dataset) {
  const progress = progressBar();
  visit.show(title, progress.element);
  try {
    const outcome = await perform(progress, method, path, dataset);
    visit.done(outcome.network ? { dataset: outcome.dataset, network: outcome.network } : {});
  } catch (error) {
    visit.start(dataset, messageOf(error));
  }
}
