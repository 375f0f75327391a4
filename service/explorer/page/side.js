// The side of the page, with one of four panels: Ask, Style, Details and Download.

import { askPanel } from "../asking/questions.js";
import { button, byId, hint, region } from "../dom.js";
import { controls } from "../network/controls.js";
import { details } from "../network/details.js";
import { lookOf } from "../network/look.js";
import { figureControls } from "../results/figure.js";
import { downloads } from "../saving/downloads.js";
import { adjust } from "./address.js";
import { PANELS } from "./scene.js";
import { shownCanvas } from "./stage.js";

/** @import { Scene } from "../types.js" */

const drawSwitch = region(byId("panels"));
const drawPanel = region(byId("panel"));

/** @param {Scene} scene */
export function drawSide(scene) {
  const { panel: current, dataset, version, chosen, beside, week, tab, panes, answer, figure } = scene;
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

  const subject = [current, dataset, version, chosen?.name, beside?.name, week?.week, scene.missing];
  const canvas = shownCanvas();
  if (current === "ask") {
    // It does not depend on the version, so what the user has unfolded stays so when a job ends.
    drawPanel([current, dataset, chosen?.name, beside?.name, Boolean(week), scene.offers], () =>
      askPanel(scene),
    );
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
