// Figures that the service draws, as Python would, and the form of their plot options.

import { call, isRefusal, request } from "../api.js";
import { optionsForm } from "../asking/form.js";
import { button, fill, hint, html, messageOf, note, prose } from "../dom.js";
import { placesOf } from "../network/layout.js";
import { lookOf } from "../network/look.js";
import { placed } from "../network/panes.js";
import { address, adjust, structured } from "../page/address.js";
import { remembered } from "../page/listing.js";

/** @import { Field, Figure, Pane, Row, Scene } from "../types.js" */

/** @returns {Row} The plot options that the address holds. */
const style = () => ({ ...structured("style") });

/** @param {Scene} scene @returns {Row | undefined} What names the tab's figure to the service. */
function subjectOf({ tab, answer, chosen }) {
  if (tab === "answer") return answer?.figure ? { answer: answer.id } : undefined;
  if (tab !== "figure" || !chosen || chosen.withheld) return undefined;
  const [section, part] = address().part?.split(".").map(Number) ?? [];
  return { network: chosen.name, section, part };
}

/**
 * The plot options that make a figure follow the Network tab: the moved states, and the least weight.
 * @param {Pane[]} panes
 */
function followed(panes) {
  if (!panes.length || address().part) return {};
  const look = lookOf(panes);
  const names = placed(panes.slice(0, 1), Infinity);
  const places = placesOf(names, look.places).map(([x, y], at) => [
    names[at],
    [+x.toFixed(3), +y.toFixed(3)],
  ]);
  return {
    ...(look.places.size > 0 && { layout: Object.fromEntries(places) }),
    ...(look.least > 0 && { minimum: look.least }),
  };
}

/** @param {Scene} scene @returns {Promise<Figure | undefined>} */
export async function fetchFigure(scene) {
  const subject = subjectOf(scene);
  if (!subject) return undefined;
  const { dataset, version } = scene;
  /** @type {Row} */
  const wished = { ...followed(scene.panes), ...style() };
  /** @type {Figure} */
  const figure = { request: { ...subject, options: { kind: wished.kind } }, fields: [] };
  try {
    /** @type {Field[]} */
    const fields = await remembered([dataset, version, "fields", figure.request], () =>
      call("figure/options", { dataset }, "POST", figure.request),
    );
    const applying = Object.entries(wished).filter(([name]) => fields.some((field) => field.name === name));
    Object.assign(figure, { fields, request: { ...subject, options: Object.fromEntries(applying) } });
    figure.svg = await remembered([dataset, version, "figure", figure.request], async () =>
      (await request("figure", { dataset }, "POST", figure.request)).text(),
    );
  } catch (error) {
    if (!isRefusal(error, 400, 404)) throw error;
    figure.refusal = messageOf(error);
  }
  return figure;
}

/**
 * As an image, a figure can run no script and fetch nothing.
 * @param {string} svg @param {string} alt
 */
export function imageOf(svg, alt) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
  image.addEventListener("load", () => {
    image.style.setProperty("--natural", `${image.naturalWidth}px`);
    image.style.setProperty("--aspect", String(image.naturalWidth / image.naturalHeight));
  });
  return image;
}

/** @param {Figure} figure @param {string} alt */
export function figureImage({ svg, refusal }, alt) {
  if (!svg) return html("div", { role: "alert" }, note(prose(refusal)));
  return html(
    "div",
    { class: "plot", tabindex: 0, role: "group", "aria-label": "The figure" },
    imageOf(svg, alt),
  );
}

/** @param {Figure} figure */
export function figureControls({ fields }) {
  const holder = html("div");
  const draw = () => {
    const form = optionsForm(fields, { values: style(), id: "plot" });
    form.element.addEventListener("change", () => {
      const values = form.values();
      adjust({ style: Object.keys(values).length ? JSON.stringify(values) : undefined });
    });
    fill(holder, form.element);
  };
  const reset = () => {
    adjust({ style: undefined });
    draw();
  };
  draw();
  return [hint("These are the options of a plot in Python."), holder, button("Reset the style", reset)];
}
