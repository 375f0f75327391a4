// The Download panel: what is on screen as a picture, its tables, and what gives the same numbers again.

import { button, hint, html } from "../dom.js";
import { attempt } from "../page/problem.js";
import { save, saveFrom } from "./files.js";
import { FORMATS } from "./formats.js";
import { sheetOf } from "./sheet.js";

/** @import { Canvas } from "../network/canvas.js" */
/** @import { Child, Scene } from "../types.js" */

/** @param {Scene} scene @param {() => Canvas | undefined} shownCanvas @returns {Child} */
export function downloads(scene, shownCanvas) {
  if (scene.missing || !scene.dataset) return hint("There is nothing to download here.");
  return [picture(scene, shownCanvas), tables(scene), scene.access.app && wholeDataset(scene.dataset)];
}

/**
 * A button that is busy until its file has come.
 * @param {string} text @param {() => Promise<unknown>} download
 */
function saver(text, download) {
  const element = button(text, async () => {
    if (element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    await download();
    element.ariaDisabled = "false";
  });
  element.id = `save-${text.replace(/\W+/g, "-")}`;
  return element;
}

/** @param {string} title @param {Child} buttons @param {string} [about] */
const group = (title, buttons, about) => [
  html("h2", {}, title),
  html("div", { class: "buttons" }, buttons),
  about && hint(about),
];

/** @param {Scene} scene @param {() => Canvas | undefined} shownCanvas */
function picture({ dataset, figure, panes }, shownCanvas) {
  /** @param {(format: string) => Promise<unknown>} download */
  const buttons = (download) =>
    Object.keys(FORMATS).map((format) => saver(format.toUpperCase(), () => download(format)));
  if (figure?.svg) {
    const fromService = buttons((format) => saveFrom("figure", { dataset }, { ...figure.request, format }));
    return group("The figure", fromService, "It is the file that Python writes with the same options.");
  }
  if (!shownCanvas()) return group("The picture", null, "Show a network, a figure or an answer to save it.");
  const fromPage = buttons((format) =>
    attempt(async () => {
      const canvas = shownCanvas();
      const name = [dataset, ...panes.map((pane) => pane.title)]
        .join(" ")
        .replace(/[^\p{L}\p{N}]+/gu, "-")
        .slice(0, 60);
      if (canvas) save(await FORMATS[format](sheetOf(canvas)), `${name}.${format}`);
    }),
  );
  return group(
    "The picture",
    fromPage,
    "As it is on screen. For a PDF with lines and text that scale, use Figure.",
  );
}

/** @param {Scene} scene */
function tables({ dataset, tab, chosen, beside, week, answer }) {
  if (tab === "answer" && answer?.tables.length) {
    const whole = saver("Result as CSV", () => saveFrom("table", { dataset }, { answer: answer.id }));
    return group("The table", whole, "With all of its rows, and every digit.");
  }
  return [chosen, beside].map((entry) => {
    if (!entry || entry.withheld || !entry.n_states) return null;
    const network = entry.name;
    /** @param {string} table */
    const download = (table) =>
      week && entry === chosen
        ? saveFrom("week/table", { dataset, network, week: week.week, table })
        : saveFrom("table", { dataset }, { network, table });
    const buttons = [
      saver("Edges as CSV", () => download("edges")),
      saver("States as CSV", () => download("states")),
    ];
    for (const one of entry === beside ? buttons : []) one.id += "-beside";
    return group(beside ? `Tables of ${entry.title}` : "Tables", buttons);
  });
}

/** @param {string} dataset */
function wholeDataset(dataset) {
  const routes = { Report: "app/report", "Python script": "app/script", "Job file": "app/job-file" };
  return group(
    "The whole dataset",
    Object.entries(routes).map(([text, path]) => saver(text, () => saveFrom(path, { dataset }))),
    "The report is for passing on, so it leaves out what rests on few people. The script and the job file " +
      "give the same numbers again.",
  );
}
