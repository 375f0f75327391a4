// The main part of the page: its tabs, and what the chosen tab shows.

import { compareShown } from "../asking/questions.js";
import { bringUpToDate } from "../asking/running.js";
import { button, byId, hint, html, link, note, region } from "../dom.js";
import { Canvas } from "../network/canvas.js";
import { lookOf } from "../network/look.js";
import { alertList } from "../results/alerts.js";
import { answerPage } from "../results/answer.js";
import { figureImage } from "../results/figure.js";
import { findingsPage } from "../results/findings.js";
import { counted } from "../wording.js";
import { address, go, OFF_THE_TAB, open } from "./address.js";
import { attempt } from "./problem.js";
import { zoomButtons, zoomLevel } from "./zoom.js";

/** @import { Child, Scene } from "../types.js" */

const drawTabs = region(byId("tabs"));
const drawZoom = region(byId("zoom"));
const drawNotes = region(byId("notes"));
const drawContent = region(byId("content"));

/** @type {Canvas | undefined} */
let canvas;

/** The network that is on the stage, if one is. */
export const shownCanvas = () => (canvas?.element.isConnected ? canvas : undefined);

/** @param {Scene} scene */
export function drawStage(scene) {
  const { dataset, version, chosen, beside, week, tab, tabs, alerts, missing, answer, figure } = scene;
  const subject = [dataset, version, chosen?.name, beside?.name, week?.week, tab, missing];
  drawTabs([tabs, tab, alerts.length], () => tabButtons(scene));
  drawNotes(subject, () => notes(scene));
  drawContent([subject, tab === "answer" && answer?.id, figure?.request], () => content(scene));
  shownCanvas()?.show(lookOf(scene.panes));
  byId("content").style.setProperty("--zoom", String(zoomLevel()));
  const canZoom = Boolean(shownCanvas() || figure?.svg);
  drawZoom([canZoom, zoomLevel()], () => canZoom && zoomButtons());
}

/** @param {Scene} scene */
function tabButtons({ tabs, tab: current, alerts }) {
  return Object.entries(tabs).map(([tab, text]) =>
    button(
      [text, tab === "alerts" && alerts.length > 0 && html("span", { class: "badge" }, alerts.length)],
      () => go({ ...OFF_THE_TAB, week: undefined, tab }),
      { id: `tab-${tab}`, class: "tab", "aria-current": String(tab === current) },
    ),
  );
}

/** @param {Scene} scene @returns {Child} */
function notes(scene) {
  const { chosen, beside, comparison, week, tab, access, dataset = "" } = scene;
  if (tab === "alerts" || tab === "answer") return null;
  const mayRun = access.role === "write";
  const stale = [chosen, beside].flatMap((entry) => (entry?.stale ? [entry.name] : []));
  const compare = link("Test the differences", () => attempt(() => compareShown(scene)));
  return [
    stale.length > 0 &&
      note(
        "The data have changed since this was computed. ",
        mayRun && link("Bring it and its results up to date", () => bringUpToDate(dataset, stale)),
      ),
    beside &&
      !comparison &&
      !week &&
      tab === "network" &&
      hint(
        "These two have not been compared, so a difference that you see may be chance. ",
        mayRun && compare,
      ),
  ];
}

/** @param {Scene} scene @returns {Child} */
function content(scene) {
  const { chosen, tab, panes, figure, missing, leftOut, access } = scene;
  if (missing) {
    const start = scene.datasets.includes(scene.dataset ?? "") ? { dataset: scene.dataset } : {};
    return empty(
      `${missing} It may have been deleted, or be withheld from this token.`,
      button("Show what there is", () => open(start)),
    );
  }
  if (tab === "answer") return answerPage(scene);
  if (tab === "alerts") return alertList(scene);
  if (!chosen || chosen.withheld) return empty(whyEmpty(scene));
  if (tab === "findings") return findingsPage(scene, chosen);
  if (tab === "figure" && figure)
    return figureImage(figure, address().part ? "A figure of the findings" : chosen.title);
  if (!panes[0]?.states.length) return empty(whyEmpty(scene));
  canvas = new Canvas(panes);
  const unlisted = `Not listed, as resting on fewer than ${access.min_actors} people or named for a person`;
  return [canvas.element, leftOut > 0 && hint(`${unlisted}: ${counted(leftOut, "result")}.`)];
}

/** @param {string} text @param {Child} [action] */
const empty = (text, action) => html("div", { class: "empty" }, html("p", {}, text), action);

/** @param {Scene} scene */
function whyEmpty({ dataset, chosen, leftOut, access }) {
  if (!dataset) return "There are no datasets yet.";
  if (!chosen && leftOut) return `No network here rests on ${access.min_actors} or more people.`;
  if (!chosen && access.role === "write")
    return "Nothing has been drawn from these data yet. Ask a question.";
  if (!chosen) return "There is no network here yet.";
  if (chosen.withheld) return `This is withheld. ${chosen.withheld}`;
  if (chosen.stale && !chosen.n_states) return "Its results were erased, and have not been computed again.";
  return `No state here rests on ${access.min_actors} or more people.`;
}
