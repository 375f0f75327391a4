// The side of the page, with one of four panels: Ask, Style, Details and Download.

import { askPanel } from "../asking/questions.js";
import { button, byId, hint, region } from "../dom.js";
import { controls } from "../network/controls.js";
import { details } from "../network/details.js";
import { lookOf } from "../network/look.js";
import { figureControls } from "../results/figure.js";
import { downloads } from "../saving/downloads.js";
import { address, adjust } from "./address.js";
import { shownCanvas } from "./stage.js";

/** @import { Scene } from "../types.js" */

const PANELS = { ask: "Ask", style: "Style", details: "Details", download: "Download" };

const drawSwitch = region(byId("panels"));
const drawPanel = region(byId("panel"));

/** @param {Scene} scene */
export function drawSide(scene) {
  const { access, dataset, version, chosen, beside, week, tab, panes, answer, figure, missing } = scene;
  const usual = access.role === "write" ? "ask" : "details";
  const current = Object.keys(PANELS).find((name) => name === address().panel) ?? usual;
  drawSwitch(current, () =>
    Object.entries(PANELS).map(([panel, text]) =>
      button(text, () => adjust({ panel }), {
        id: `panel-${panel}`,
        class: "tab",
        "aria-current": String(panel === current),
      }),
    ),
  );
  byId("jobs").hidden = current !== "ask";

  const subject = [current, dataset, version, chosen?.name, beside?.name, week?.week, missing];
  const canvas = shownCanvas();
  if (current === "ask") {
    drawPanel(subject, () => askPanel(scene));
  } else if (current === "download") {
    drawPanel([subject, tab, answer?.id, figure?.request], () => downloads(scene, shownCanvas));
  } else if (current === "style" && figure) {
    const { options, ...drawn } = figure.request;
    drawPanel([subject, drawn, options.kind], () => figureControls(figure));
  } else if (!canvas) {
    const purpose = current === "style" ? "A network or a figure can be restyled" : "A network has details";
    drawPanel([current], () => hint(`${purpose} here, while one is shown.`));
  } else if (current === "style") {
    const look = lookOf(panes);
    drawPanel([subject, tab, look.places.size > 0], () => controls(panes, look));
  } else {
    const look = lookOf(panes);
    drawPanel([subject, tab, look.picked, look.least, look.only, look.states], () => details(panes, look));
  }
}
