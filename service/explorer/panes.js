// What stands on the stage: one network, two side by side, or a comparison as its two sides or its difference.

import { greatest } from "./scales.js";

export const MOST_EDGES = 300;

export function panesOf(graph, beside, asDifference) {
  if (graph.kind !== "Comparison") {
    const short_names = { ...graph.short_names, ...beside?.short_names };
    return [graph, beside].filter(Boolean).map((own) => ({ ...own, short_names, title: own.group ? `${own.group_by ?? own.split}: ${own.course_name ?? own.group}` : own.name }));
  }
  if (asDifference) {
    const edges = graph.edges.filter((edge) => edge.diff != null).map((edge) => ({ ...edge, weight: edge.diff }));
    const states = graph.states.map((state) => ({ ...state, count: state.count_a + state.count_b }));
    const signs = [`more in ${graph.group_a}`, `more in ${graph.group_b}`];
    return [{ ...graph, title: `${graph.group_a} less ${graph.group_b}`, states, edges, signs }];
  }
  return ["a", "b"].map((side) => ({
    ...oneSide(graph, side),
    title: graph[`group_${side}`],
    states: graph.states.map((state) => oneSide(state, side)),
    edges: graph.edges.map((edge) => oneSide(edge, side)).filter((edge) => edge.weight),
  }));
}

/** With `weight_a` as `weight`, and so on, and without the other side's values. The interval is the difference's. */
function oneSide(row, side) {
  const entries = Object.entries(row).filter(([name]) => !/_[ab]$/.test(name) || name.endsWith(side));
  return Object.fromEntries(entries.map(([name, value]) => [name.replace(/_[ab]$/, "").replace(/^ci_/, "diff_ci_"), value]));
}

/** The states that get a place on the circle: the commonest, in the stored order. */
export function placed(panes, most) {
  const counts = new Map();
  for (const state of panes.flatMap((pane) => pane.states)) {
    counts.set(state.state, (counts.get(state.state) ?? 0) + (state.count ?? 0));
  }
  const commonest = new Set([...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, most));
  return [...counts.keys()].filter((name) => commonest.has(name));
}

/** The edges that pass the filters, strongest first. A pane that lacks the `only` result is not filtered by it. */
export function passing(pane, names, least, only) {
  const places = new Set(names);
  const judged = pane.edges.some((edge) => only in edge);
  return pane.edges
    .filter((edge) => Math.abs(edge.weight) >= least && (!judged || edge[only]))
    .filter((edge) => places.has(edge.source) && places.has(edge.target))
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
}

export const heaviest = (panes) => greatest(panes.flatMap((pane) => pane.edges), "weight");

export const isEdge = (pane, edge, [source, target]) =>
  (edge.source === source && edge.target === target) ||
  (pane.directed === false && edge.source === target && edge.target === source);

/** A state as it is shown. Moodle's event classes have short names. */
export const stateName = ({ short_names: names = {} }, state) => (Object.hasOwn(names, state) ? names[state] : state);

export const edgeName = (pane, source, target) =>
  `${stateName(pane, source)} ${pane.directed === false ? "–" : "→"} ${stateName(pane, target)}`;
