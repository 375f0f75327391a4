// The networks on the stage, drawn to the size that they have there.

import { fill, html, keepingFocus, svg } from "../dom.js";
import { caption, facts, key } from "./captions.js";
import { drawNetwork } from "./drawing.js";
import { listenTo } from "./gestures.js";
import { discsOf, fitted, placesOf } from "./layout.js";
import { edgesOf, isWithinChance, MOST_EDGES, passing, placed, stateName, statesOf } from "./panes.js";
import { colours, shares } from "./scales.js";

/** @import { Look, Pane, Point, Row } from "../types.js" */
/** @import { KeyEntry } from "./captions.js" */
/** @import { Frame } from "./layout.js" */

/** Text may shrink to this share of its size, where that spares a scroll bar. */
const LEAST_SCALE = 0.88;

export class Canvas {
  /** @type {Look | undefined} */
  look;
  /** @type {Frame | undefined} */
  frame;
  /** @type {string[]} The states that are drawn. */
  names = [];
  /** @type {KeyEntry[]} */
  key = [];
  #legend = html("ul", { class: "legend" });
  #drawnFor = "";

  /** @param {Pane[]} panes */
  constructor(panes) {
    this.panes = panes;
    this.parts = panes.map((pane) => {
      const picture = svg("svg", { role: "group", "aria-label": `The network of ${pane.title}` });
      return {
        pane,
        picture,
        viewport: html("div", { class: "viewport" }, picture),
        caption: html("figcaption"),
      };
    });
    const figures = this.parts.map(({ pane, viewport, caption }) =>
      html("figure", {}, heading(pane), viewport, caption),
    );
    this.element = html(
      "div",
      { class: "canvas" },
      html("div", { class: "panes" }, figures),
      this.#legend,
      html("p", { id: "moving-help", hidden: true }, "Enter shows its details. The arrow keys move it."),
    );
    const observer = new ResizeObserver(() => {
      if (!this.element.isConnected) observer.disconnect();
      else requestAnimationFrame(() => this.look && this.show(this.look));
    });
    for (const { viewport, picture } of this.parts) {
      observer.observe(viewport, { box: "border-box" });
      listenTo(viewport, picture, this);
    }
  }

  /** @param {Look} look */
  show(look) {
    this.look = look;
    const key = JSON.stringify([look, [...look.places], this.#room()]);
    if (key !== this.#drawnFor) this.preview(look);
    this.#drawnFor = key;
  }

  /**
   * Draw the panes in a way that is not yet in the address, as while a state is dragged.
   * @param {Look} look
   */
  preview(look) {
    const { panes } = this;
    const names = placed(panes, look.states);
    const states = statesOf(panes).filter((state) => names.includes(state.state));
    const size = shares(states, look.size);
    /** @param {Row} edge */
    const isHairline = (edge) => look.width === "weight" && isWithinChance(panes[0], edge);
    const toScale = edgesOf(panes).filter((edge) => !isHairline(edge));
    const width = shares(toScale, look.width);
    const scales = {
      colour: colours(states, look.colour, panes[0].colors),
      width: (/** @type {Row} */ edge) => (isHairline(edge) ? 0 : width(edge)),
      pen: Math.min(1, Math.sqrt(12 / names.length)),
    };
    const edges = panes.map((pane) => passing(pane, names, look).slice(0, MOST_EDGES));
    // The words come first, since the networks get the room that they leave.
    this.names = names;
    this.key = key(panes, scales.colour, look);
    fill(this.#legend, this.key.map(keyItem));
    for (const [side, part] of this.parts.entries()) {
      fill(part.caption, caption(part.pane, names.length, edges[side].length, look));
    }

    const looped = new Set(
      edgesOf(panes).flatMap((edge) => (edge.source === edge.target ? [edge.source] : [])),
    );
    const sitters = names.map((name) => ({
      name,
      text: stateName(panes[0], name),
      share: 1,
      looped: looped.has(name),
    }));
    const room = this.#room();
    const frame = fitted(sitters, room);
    const scale =
      look.zoom * Math.max(Math.min(room[0] / frame.size[0], room[1] / frame.size[1]), LEAST_SCALE);
    this.frame = frame;
    for (const [side, { pane, picture, viewport }] of this.parts.entries()) {
      const own = new Map(pane.states.map((state) => [state.state, size(state)]));
      const sized = sitters.map((sitter) => ({ ...sitter, share: own.get(sitter.name) ?? 0 }));
      const discs = discsOf(sized, placesOf(names, look.places), frame);
      keepingFocus(() =>
        fill(picture, drawNetwork(pane, edges[side], discs, frame, scales, look, `state-${side}`)),
      );
      resize(viewport, picture, frame.size, scale);
    }
  }

  /** @returns {Point} The size that every pane has. */
  #room() {
    const viewports = this.parts.map((part) => part.viewport);
    return [
      Math.min(...viewports.map((viewport) => viewport.offsetWidth)) - 2,
      Math.min(...viewports.map((viewport) => viewport.offsetHeight)) - 2,
    ];
  }
}

/**
 * Give a picture its size, and keep in the middle of the viewport what was there.
 * @param {HTMLElement} viewport @param {SVGSVGElement} picture @param {Point} size @param {number} scale
 */
function resize(viewport, picture, [width, height], scale) {
  const across = (viewport.scrollLeft + viewport.clientWidth / 2) / viewport.scrollWidth;
  const down = (viewport.scrollTop + viewport.clientHeight / 2) / viewport.scrollHeight;
  picture.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
  picture.setAttribute("width", String(width * scale));
  picture.setAttribute("height", String(height * scale));
  viewport.scrollTo(
    across * viewport.scrollWidth - viewport.clientWidth / 2,
    down * viewport.scrollHeight - viewport.clientHeight / 2,
  );
}

/** @param {Pane} pane */
function heading(pane) {
  const stale = pane.stale === true && html("span", { class: "badge stale" }, "out of date");
  return html("div", { class: "heading" }, html("h2", {}, pane.title, stale), html("p", {}, facts(pane)));
}

/** @param {KeyEntry} entry */
function keyItem({ mark, text }) {
  return html("li", {}, mark && svg("svg", { viewBox: "0 0 20 14", "aria-hidden": "true" }, mark), text);
}
