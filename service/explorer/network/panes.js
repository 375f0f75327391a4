// What stands on the stage: one network, two side by side, or a comparison as its sides or its difference.

import { greatest } from "./scales.js";

/** @import { Look, Pane, Row } from "../types.js" */

export const MOST_EDGES = 300;

/**
 * One network or two. A `comparison` of the two marks the edges on which they differ.
 * @param {Pane} first @param {Pane} [second] @param {Pane} [comparison]
 * @returns {Pane[]}
 */
export function networkPanes(first, second, comparison) {
  const short_names = { ...second?.short_names, ...first.short_names };
  const colors = { ...second?.colors, ...first.colors };
  const tests = new Map(comparison?.edges.map((edge) => [endsOf(edge), edge]));
  /** @param {Row} edge */
  const withTest = (edge) => {
    const test = tests.get(endsOf(edge));
    return test ? { ...edge, p_adjusted: test.p_adjusted, significant: test.significant } : edge;
  };
  const panes = second ? [first, second] : [first];
  return panes.map((pane) => ({ ...pane, short_names, colors, edges: pane.edges.map(withTest) }));
}

/** @param {Pane} graph @param {[string, string]} groups @param {boolean} asDifference @returns {Pane[]} */
export function comparisonPanes(graph, groups, asDifference) {
  if (asDifference) {
    const tested = graph.edges.filter((edge) => edge.diff != null);
    return [
      {
        ...graph,
        title: `${groups[0]} less ${groups[1]}`,
        states: graph.states.map((state) => ({ ...state, count: state.count_a + state.count_b })),
        edges: tested.map(({ diff, ...edge }) => ({ ...edge, weight: diff })),
        signs: [`more in ${groups[0]}`, `more in ${groups[1]}`],
        groups,
      },
    ];
  }
  return ["a", "b"].map((side, place) => ({
    ...graph,
    actors: graph[`actors_${side}`],
    title: groups[place],
    states: graph.states.map((state) => oneSide(state, side)),
    edges: graph.edges.map((edge) => oneSide(edge, side)).filter((edge) => edge.weight),
  }));
}

/**
 * With `weight_a` as `weight`, and so on, and without the other side's values. The interval is the difference's.
 * @param {Row} row @param {string} side
 * @returns {Row}
 */
function oneSide(row, side) {
  const own = Object.entries(row).filter(([name]) => !/_[ab]$/.test(name) || name.endsWith(side));
  return Object.fromEntries(
    own.map(([name, value]) => [name.replace(/_[ab]$/, "").replace(/^ci_/, "diff_ci_"), value]),
  );
}

/** @param {Row} edge */
export const endsOf = (edge) => JSON.stringify([edge.source, edge.target]);

/**
 * The states that are drawn: the commonest, with those of one community or type next to each other.
 * @param {Pane[]} panes @param {number} most
 */
export function placed(panes, most) {
  /** @type {Map<string, {count: number, family: string}>} */
  const states = new Map();
  for (const state of panes.flatMap((pane) => pane.states)) {
    const known = states.get(state.state) ?? {
      count: 0,
      family: String(state.community ?? state.type ?? ""),
    };
    // A week goes by the counts of all the weeks, so that states stay where they are from one to the next.
    states.set(state.state, {
      ...known,
      count: known.count + (state.count_in_all_weeks ?? state.count ?? 0),
    });
  }
  const commonest = new Set(
    [...states]
      .sort(([, a], [, b]) => b.count - a.count)
      .slice(0, most)
      .map(([name]) => name),
  );
  return [...states]
    .filter(([name]) => commonest.has(name))
    .sort(([, a], [, b]) => a.family.localeCompare(b.family, "en", { numeric: true }))
    .map(([name]) => name);
}

/**
 * The edges between these states that pass the filters, strongest first. Differences within chance come last.
 * @param {Pane} pane @param {string[]} names @param {Pick<Look, "least" | "only">} look
 */
export function passing(pane, names, { least, only }) {
  const places = new Set(names);
  return pane.edges
    .filter((edge) => Math.abs(edge.weight) >= least && (!only || edge[only]))
    .filter((edge) => places.has(edge.source) && places.has(edge.target))
    .sort(byStrength(pane));
}

/** Such a difference is drawn as a hairline, as the largest is often just the noisiest. @param {Pane} pane @param {Row} edge */
export const isWithinChance = (pane, edge) => Boolean(pane.signs) && !edge.significant;

/** @param {Pane} pane @returns {(a: Row, b: Row) => number} */
export const byStrength = (pane) => (a, b) =>
  Number(isWithinChance(pane, a)) - Number(isWithinChance(pane, b)) ||
  Math.abs(b.weight) - Math.abs(a.weight);

/** @param {Pane[]} panes */
export const edgesOf = (panes) => panes.flatMap((pane) => pane.edges);

/** @param {Pane[]} panes */
export const statesOf = (panes) => panes.flatMap((pane) => pane.states);

/** @param {Pane[]} panes */
export const heaviest = (panes) => greatest(edgesOf(panes), "weight");

/** @param {Pane} pane @param {Row} edge @param {string[]} ends */
export const isEdge = (pane, edge, [source, target]) =>
  (edge.source === source && edge.target === target) ||
  (pane.directed === false && edge.source === target && edge.target === source);

/**
 * A state as it is shown. Moodle's event classes have short names.
 * @param {{short_names: Record<string, string>}} pane @param {string} state
 */
export const stateName = ({ short_names: names }, state) =>
  Object.hasOwn(names, state) ? names[state] : state;

/** @param {Pane} pane @param {string} source @param {string} target */
export const edgeName = (pane, source, target) =>
  `${stateName(pane, source)} ${pane.directed === false ? "–" : "→"} ${stateName(pane, target)}`;
