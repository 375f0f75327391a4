// The Details panel: what is known of the state or the edge that was picked, and lists that reach every edge.

import { hint, html, link, svg, table } from "../dom.js";
import { capitalised, counted, shown, words } from "../wording.js";
import { pick } from "./look.js";
import {
  byStrength,
  edgeName,
  endsOf,
  heaviest,
  isEdge,
  isWithinChance,
  MOST_EDGES,
  passing,
  placed,
  stateName,
} from "./panes.js";

/** @import { Look, Pane, Row } from "../types.js" */

const FIRST = [
  "weight",
  "ci_lower",
  "ci_upper",
  "stable",
  "diff",
  "p_adjusted",
  "significant",
  "count",
  "actors",
];
const UNLISTED = ["state", "source", "target", "distance"];

/** The link that was last followed, or that leads back, keeps this id. So the focus stays in the panel. */
const FOCUS = "details-focus";
let lastEdge = "";

/** @param {Pane[]} panes @param {Look} look */
export function details(panes, look) {
  const [first] = panes;
  const { picked } = look;
  if (!picked.length) {
    const names = placed(panes, look.states);
    const drawn = panes.map((pane) => passing(pane, names, look));
    return [
      html("h2", {}, first.signs ? "Largest differences" : "Strongest edges"),
      hint("Choose an edge or a state, here or in the network, to see what is known of it."),
      edgeList(panes, drawn),
    ];
  }
  const back = link("‹ All edges", () => pick([]), { id: FOCUS });
  if (picked.length === 2) {
    const edges = panes.map((pane) => pane.edges.find((edge) => isEdge(pane, edge, picked)));
    const title = html("h2", {}, edgeName(first, picked[0], picked[1]));
    if (!edges.some(Boolean)) return [back, title, hint("This network does not show that edge.")];
    return [back, title, intervals(panes, edges), properties(panes, edges)];
  }
  const states = panes.map((pane) => pane.states.find((state) => state.state === picked[0]));
  const touching = panes.map((pane) =>
    pane.edges.filter((edge) => [edge.source, edge.target].includes(picked[0])),
  );
  lastEdge = "";
  return [
    back,
    html("h2", {}, stateName(first, picked[0])),
    properties(panes, states),
    html("h3", {}, "Its edges"),
    edgeList(panes, touching),
  ];
}

/** @param {Pane[]} panes @param {string} alone The heading of the only column, if there is one pane. */
const titles = (panes, alone) => panes.map((pane) => (panes.length > 1 ? pane.title : alone));

/** @param {Pane[]} panes @param {Row[][]} edges Of each pane. */
function edgeList(panes, edges) {
  const strongestFirst = edges.flat().sort(byStrength(panes[0]));
  const distinct = [...new Map(strongestFirst.map((edge) => [endsOf(edge), edge]))];
  const weights = panes.map((pane) => new Map(pane.edges.map((edge) => [endsOf(edge), edge.weight])));
  const rows = distinct.slice(0, MOST_EDGES * panes.length).map(([ends, edge], place) => {
    /** @param {Event} event */
    const follow = ({ currentTarget }) => {
      lastEdge = ends;
      if (currentTarget instanceof Element) currentTarget.id = FOCUS;
      pick([edge.source, edge.target]);
    };
    const id = ends === lastEdge ? FOCUS : `edge-${place}`;
    const name = link(edgeName(panes[0], edge.source, edge.target), follow, { id });
    return [name, ...weights.map((own) => own.get(ends))];
  });
  const unlisted = distinct.length - rows.length;
  const heads = ["Edge", ...titles(panes, panes[0].signs ? "Difference" : "Weight")];
  const clear = distinct.filter(([, edge]) => !isWithinChance(panes[0], edge)).length;
  return [
    clear > 0 && table(heads, rows.slice(0, clear)),
    clear < rows.length && [html("h3", {}, "Within chance"), table(heads, rows.slice(clear))],
    unlisted > 0 && hint(`And ${counted(unlisted, "weaker edge")}. Choose a state to see all of its own.`),
  ];
}

/** @param {Pane[]} panes @param {(Row | undefined)[]} rows Of each pane. */
function properties(panes, rows) {
  const names = new Set(rows.flatMap((row) => Object.keys(row ?? {})).sort());
  const ordered = [...new Set([...FIRST.filter((name) => names.has(name)), ...names])];
  const { signs, groups } = panes[0];
  /** @param {string} name */
  const label = (name) => capitalised(words(signs && name === "weight" ? "diff" : name, groups));
  const listed = ordered.filter((name) => !UNLISTED.includes(name));
  return table(
    ["", ...titles(panes, "")],
    listed.map((name) => [label(name), ...rows.map((row) => row?.[name])]),
  );
}

/** @param {Pane[]} panes @param {(Row | undefined)[]} edges Of each pane. */
function intervals(panes, edges) {
  if (panes[0].kind === "Comparison") return null;
  const known = edges.flatMap((edge) => (edge?.ci_lower == null ? [] : [edge]));
  const low = Math.min(0, ...known.map((edge) => edge.ci_lower));
  const high = Math.max(heaviest(panes), ...known.map((edge) => edge.ci_upper));
  /** @param {number} value */
  const x = (value) => 6 + (268 * (value - low)) / (high - low || 1);
  return edges.map((edge, side) => {
    if (edge?.ci_lower == null) return null;
    const { option_alpha: alpha, not_assessable: doubt } = panes[side].runs.bootstrap ?? {};
    const level = alpha ? `${+(100 * (1 - alpha)).toFixed(2)}% interval` : "interval";
    const whose = panes.length > 1 && `${panes[side].title}: `;
    const range = `, ${level} ${shown(edge.ci_lower)} to ${shown(edge.ci_upper)}`;
    return html(
      "div",
      { class: "interval" },
      html("p", {}, whose, html("strong", {}, shown(edge.weight)), range),
      doubt && hint(`Whether it is stable is not assessable: ${doubt}.`),
      svg(
        "svg",
        { viewBox: "0 0 280 34", "aria-hidden": "true" },
        svg("line", { class: "axis", x1: x(low), x2: x(high), y1: 10, y2: 10 }),
        svg("line", { class: "span", x1: x(edge.ci_lower), x2: x(edge.ci_upper), y1: 10, y2: 10 }),
        svg("circle", { cx: x(edge.weight), cy: 10, r: 4 }),
        svg("text", { x: x(low), y: 31 }, shown(low)),
        svg("text", { x: x(high), y: 31, "text-anchor": "end" }, shown(high)),
      ),
    );
  });
}
