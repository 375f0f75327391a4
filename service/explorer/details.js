// What is known of the state or the edge that was picked, or else the strongest edges.

import { html, shown, svg, table, words } from "./dom.js";
import { edgeName, heaviest, isEdge, passing, placed, stateName } from "./panes.js";

const FIRST = ["weight", "ci_lower", "ci_upper", "stable", "diff", "p_adjusted", "significant", "count", "actors"];
const STRONGEST = 10;

export function details(panes, view, pick) {
  if (!view.picked.length) return strongest(panes, view, pick);
  const [source, target] = view.picked;
  const isState = view.picked.length === 1;
  const rows = panes.map((pane) => isState
    ? pane.states.find((state) => state.state === source)
    : pane.edges.find((edge) => isEdge(pane, edge, view.picked)));
  return [
    html("button", { class: "quiet close", "aria-label": "Close", onclick: () => pick([]) }, "×"),
    html("h2", {}, isState ? stateName(panes[0], source) : edgeName(panes[0], source, target)),
    !isState && intervals(panes, rows),
    properties(panes, rows),
  ];
}

function strongest(panes, view, pick) {
  const [pane] = panes;
  const all = panes.flatMap((own) => passing(own, placed(panes, view.states), view.least, view.only).slice(0, STRONGEST));
  const edges = all.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .filter((edge, place) => all.findIndex((one) => isEdge(pane, one, [edge.source, edge.target])) === place)
    .slice(0, STRONGEST);
  const weights = (ends) => panes.map((own) => own.edges.find((edge) => isEdge(own, edge, ends))?.weight);
  const rows = edges.map(({ source, target }) => [
    html("button", { class: "link", onclick: () => pick([source, target]) }, edgeName(pane, source, target)),
    ...weights([source, target]),
  ]);
  return [
    html("h2", {}, pane.signs ? "Largest differences" : "Strongest edges"),
    html("p", { class: "hint" }, `Click an edge for its ${pane.kind === "Comparison" ? "test" : "interval"}, or a state for its results.`),
    table(["", ...titles(panes)], rows),
  ];
}

const titles = (panes) => panes.map((pane) => (panes.length > 1 ? pane.course_name ?? pane.group ?? pane.title : ""));

function properties(panes, rows) {
  const names = new Set(rows.flatMap((row) => Object.keys(row ?? {})).sort());
  const ordered = [...new Set([...FIRST.filter((name) => names.has(name)), ...names])];
  const listed = ordered.filter((name) => !["state", "source", "target"].includes(name));
  return table(["", ...titles(panes)], listed.map((name) => [words(name), ...rows.map((row) => row?.[name])]));
}

function intervals(panes, edges) {
  if (panes[0].kind === "Comparison") return null;
  const known = edges.filter((edge) => edge?.ci_lower != null);
  if (!known.length) return html("p", { class: "hint" }, "It has no interval yet. The bootstrap gives it one.");
  const low = Math.min(0, ...known.map((edge) => edge.ci_lower));
  const high = Math.max(heaviest(panes), ...known.map((edge) => edge.ci_upper));
  const x = (value) => 14 + (252 * (value - low)) / (high - low || 1);
  return edges.map((edge, side) => {
    if (!known.includes(edge)) return null;
    const alpha = panes[side].runs.bootstrap?.option_alpha;
    const doubt = panes[side].runs.bootstrap?.not_assessable;
    const level = alpha ? `${+(100 * (1 - alpha)).toFixed(2)}% interval` : "interval";
    const whose = panes.length > 1 ? `${titles(panes)[side]}: ` : "";
    return html("div", { class: "interval" },
      html("p", {}, whose, html("strong", {}, shown(edge.weight)), `, ${level} ${shown(edge.ci_lower)} to ${shown(edge.ci_upper)}`),
      doubt && html("p", { class: "hint" }, `Whether it is stable is not assessable: ${doubt}.`),
      svg("svg", { viewBox: "0 0 280 34", "aria-hidden": "true" },
        svg("line", { class: "axis", x1: x(low), x2: x(high), y1: 10, y2: 10 }),
        svg("line", { class: "span", x1: x(edge.ci_lower), x2: x(edge.ci_upper), y1: 10, y2: 10 }),
        svg("circle", { cx: x(edge.weight), cy: 10, r: 4 }),
        svg("text", { x: x(low), y: 30 }, shown(low)),
        svg("text", { x: x(high), y: 30, "text-anchor": "end" }, shown(high))));
  });
}
