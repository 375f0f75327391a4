// Networks as SVG: a circle of states, curved arrows, loops, and rings for the initial probabilities.

import { RADIUS, arrow, circle, clearSpot, extent, listed, route, scaled } from "./circle.js";
import { counted, html, shown, svg, words } from "./dom.js";
import { labelled } from "./labels.js";
import { MOST_EDGES, edgeName, isEdge, passing, placed, stateName } from "./panes.js";
import { colours, shares } from "./scales.js";

const MOST_NUMBERS = 16;
const RING = 6;

/** `view` has size, colour, width, least, only, states and picked. `pick` is given [state], [source, target] or []. */
export function drawPanes(panes, view, pick) {
  const names = placed(panes, view.states);
  const states = panes.flatMap((pane) => pane.states).filter((state) => names.includes(state.state));
  const style = {
    size: shares(states, view.size),
    colour: colours(states, view.colour),
    width: shares(panes.flatMap((pane) => pane.edges), view.width),
    pen: Math.min(1, Math.sqrt(12 / names.length)),
    type: panes.length > 1 ? 1.15 : 1,
  };
  const families = new Map(states.toReversed().map((state) => [state.state, String(state.community ?? state.type ?? "")]));
  names.sort((a, b) => families.get(a).localeCompare(families.get(b), "en", { numeric: true }));
  return [
    html("div", { class: "panes" }, panes.map((pane) => drawPane(pane, names, style, view, pick))),
    legend(panes, style, view),
  ];
}

function drawPane(pane, names, style, view, pick) {
  const { largest, outwards } = circle(names.length);
  const states = new Map(pane.states.map((state) => [state.state, state]));
  const looped = new Set(pane.edges.filter((edge) => edge.source === edge.target).map((edge) => edge.source));
  const nodes = new Map(names.map((name, place) => {
    const state = states.get(name);
    const radius = largest * (0.45 + 0.55 * Math.sqrt(state ? style.size(state) : 0));
    const clearance = (looped.has(name) ? radius + 0.6 * largest + 8 : radius) + 8;
    return [name, { name, state, radius, clearance, outwards: outwards(place), centre: scaled(outwards(place), RADIUS) }];
  }));
  const edges = passing(pane, names, view.least, view.only).slice(0, MOST_EDGES);
  const inFocus = (edge) => view.picked.length === 2
    ? isEdge(pane, edge, view.picked)
    : !view.picked.length || edge.source === view.picked[0] || edge.target === view.picked[0];
  const routes = new Map(edges.map((edge) =>
    [edge, route(nodes.get(edge.source), nodes.get(edge.target), largest, pane.directed !== false)]));
  const labels = labelled([...nodes.values()].map((node) => ({ ...node, name: stateName(pane, node.name) })), style.type);
  const [wide, high] = [0, 1].map((axis) =>
    Math.max(RADIUS + 1.65 * largest + 8, ...labels.flatMap((label) => label.corners.map((corner) => Math.abs(corner[axis])))) + 8);
  const picture = svg("svg",
    { viewBox: `${-wide} ${-high} ${2 * wide} ${2 * high}`, role: "group",
      "aria-label": pane.title, onclick: (event) => event.target === picture && pick([]) },
    // A wide, unseen stroke under all the edges makes the thin ones easy to click.
    edges.toReversed().map((edge) =>
      svg("polyline", { class: "reach", points: listed(routes.get(edge)), onclick: () => pick([edge.source, edge.target]) })),
    edges.toReversed().sort((a, b) => inFocus(a) - inFocus(b))
      .map((edge) => drawEdge(pane, edge, routes.get(edge), style, inFocus(edge), view, pick)),
    numbers(edges.filter(inFocus), routes, style, view),
    [...nodes.values()].map((node, place) => drawNode(node, labels[place].element, style, view, pick)));
  return html("figure", {}, heading(pane), picture, html("figcaption", {}, caption(pane, names, edges)));
}

function drawEdge(pane, edge, points, style, inFocus, view, pick) {
  const share = style.width(edge);
  const width = (1 + 9 * share) * style.pen;
  const { shaft, head } = pane.directed === false ? { shaft: points } : arrow(points, 9 * style.pen + 1.5 * width);
  const kinds = { edge: true, negative: edge.weight < 0, unstable: edge.stable === false, significant: edge.significant && !pane.signs };
  const plain = pane.signs && !edge.significant ? 0.15 + 0.3 * share : 0.25 + 0.75 * Math.sqrt(share);
  return svg("g",
    { class: Object.keys(kinds).filter((kind) => kinds[kind]).join(" "), "data-source": edge.source, "data-target": edge.target,
      opacity: !inFocus ? 0.07 : view.picked.length === 2 || edge.significant ? 1 : plain,
      onclick: () => pick([edge.source, edge.target]) },
    svg("title", {}, `${edgeName(pane, edge.source, edge.target)}: ${shown(edge.weight)}`),
    svg("polyline", { points: listed(shaft), "stroke-width": width }),
    head && svg("polygon", { points: listed(head) }));
}

function numbers(edges, routes, style, view) {
  const taken = [];
  const telling = edges.toSorted((a, b) => (b.significant ?? 0) - (a.significant ?? 0) || style.width(b) - style.width(a));
  // A number would hide a short edge.
  const roomy = telling.slice(0, MOST_NUMBERS).filter((edge) => extent(routes.get(edge)) > (edge.source === edge.target ? 36 : 50));
  return roomy.map((edge) => {
    const spot = clearSpot(routes.get(edge), taken, edge.source === edge.target, 44 * style.type);
    const value = edge[view.width];
    if (!spot || value == null) return null;
    taken.push(spot);
    const text = Math.abs(value) >= 0.1 && Math.abs(value) < 1 ? value.toFixed(2) : shown(value);
    const width = 7.6 * text.length + 4;
    return svg("g", { class: "weight", "font-size": 13, transform: `translate(${spot}) scale(${style.type})` },
      svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 5 }), svg("text", {}, text));
  });
}

function drawNode({ name, state, centre: [cx, cy], radius }, label, style, view, pick) {
  const ring = Math.min(RING, radius / 4);
  const around = { cx, cy, r: radius - ring / 2, "stroke-width": ring };
  const choose = () => pick(view.picked.length === 1 && view.picked[0] === name ? [] : [name]);
  return svg("g",
    { class: `state${state ? "" : " absent"}${view.picked.includes(name) ? " picked" : ""}`, "data-state": name,
      tabindex: 0, role: "button", onclick: choose, onkeydown: (event) => event.key === "Enter" && choose() },
    svg("title", {}, name),
    svg("circle", { ...around, class: "disc", fill: state ? style.colour.of(state) : "white" }),
    state?.initial > 0 && svg("circle",
      { ...around, class: "ring", pathLength: 1, "stroke-dasharray": `${state.initial} 1`, transform: `rotate(-90 ${cx} ${cy})` }),
    label);
}

function heading(pane) {
  const facts = [
    pane.method && words(pane.method),
    pane.actors && counted(pane.actors, "actor"),
    pane.n_sequences && counted(pane.n_sequences, "sequence"),
    ...pane.filter,
  ];
  return html("div", { class: "heading" },
    html("h2", {}, pane.title, pane.stale && html("span", { class: "badge stale" }, "stale")),
    html("p", {}, facts.filter(Boolean).join(" · ")));
}

function caption(pane, names, edges) {
  return [
    `Showing ${shown(edges.length)} of ${counted(pane.edges.length, "edge")}`,
    names.length < pane.states.length && `, between the ${names.length} commonest of ${counted(pane.states.length, "state")}`,
    ".",
    pane.why_left_out && ` ${pane.why_left_out}`,
  ];
}

function legend(panes, style, view) {
  const some = (part, test) => panes.some((pane) => pane[part].some(test));
  const entry = (mark, text) => html("li", {}, svg("svg", { viewBox: "0 0 20 14", "aria-hidden": "true" }, mark), text);
  const line = (kind, text) => entry(svg("g", { class: `edge ${kind}` }, svg("polyline", { points: "0,7 20,7", "stroke-width": 3 })), text);
  const dot = { cx: 10, cy: 7, r: 5.5 };
  const { signs } = panes[0];
  return html("ul", { class: "legend" },
    style.colour.key.length > 0 && html("li", {}, `${words(view.colour)}:`),
    style.colour.key.map(([text, fill]) => entry(svg("circle", { ...dot, fill, class: "disc" }), text)),
    some("states", (state) => state.initial > 0) &&
      entry(svg("circle", { ...dot, class: "ring", "stroke-width": 2.5, "stroke-dasharray": "24 40" }), "share of sequences that start here"),
    some("edges", (edge) => edge.stable === false) && line("unstable", "not stable"),
    signs
      ? [line("", signs[0]), line("negative", signs[1]), html("li", {}, "pale: within chance")]
      : [some("edges", (edge) => edge.weight < 0) && line("negative", "negative"),
         some("edges", (edge) => edge.significant) && line("significant", "differs by more than chance")]);
}
