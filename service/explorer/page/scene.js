// From the address to what is shown. What the address names is shown or said to be missing, never replaced.

import { isRefusal } from "../api.js";
import { comparisonPanes, networkPanes } from "../network/panes.js";
import { fetchFigure } from "../results/figure.js";
import { dayName } from "../wording.js";
import { address } from "./address.js";
import { read } from "./listing.js";

/** @import { Access, Entry, Listing, Offers, Pane, Row, Scene } from "../types.js" */

export const PANELS = { ask: "Ask", style: "Style", details: "Details", download: "Download" };

/**
 * The questions and the analyses that can run on what is shown.
 * @param {Scene} scene @returns {Promise<Offers>}
 */
export const offersFor = (scene) =>
  read(scene, "offers", { network: scene.chosen?.name, beside: scene.beside?.name });

/**
 * The network that a course opens on, or without a course the dataset's.
 * @param {Entry[]} entries @param {string | null | undefined} course
 */
export function firstOf(entries, course) {
  const own = entries.filter((entry) => entry.course === (course ?? null));
  const candidates = own.length || course ? own : entries;
  const shown = candidates.filter((entry) => !entry.withheld);
  const networks = shown.filter((entry) => entry.kind === "Network");
  return (
    candidates.find((entry) => entry.name === "default") ??
    networks.find((entry) => entry.whole) ??
    networks[0] ??
    shown[0] ??
    candidates[0]
  );
}

/**
 * The network that a dataset opens on. Where all are groups of a split by course, that is a course's.
 * @param {Entry[]} entries
 */
function opening(entries) {
  const first = firstOf(entries, null);
  const sibling = (/** @type {Entry} */ entry) =>
    entry.whole && !entry.withheld && entry.split === first?.split;
  return (first?.split && !first.course && entries.find(sibling)) || first;
}

/** @param {Listing} listing @param {Access} access @returns {Promise<Scene>} */
export async function fetchScene(listing, access) {
  const wanted = address();
  const usualPanel = access.role === "write" ? "ask" : "details";
  const panel = Object.keys(PANELS).find((name) => name === wanted.panel) ?? usualPanel;
  /** @type {Scene} */
  const scene = { ...listing, access, panel, tab: "network", tabs: {}, weeks: [], alerts: [], panes: [] };
  if (!listing.dataset) return scene;
  if (!listing.datasets.includes(listing.dataset)) {
    return { ...scene, missing: `There is no dataset named “${listing.dataset}”.` };
  }
  const named = new Map(listing.entries.map((entry) => [entry.name, entry]));
  const absent = [wanted.network, wanted.beside].find((name) => name !== undefined && !named.has(name));
  if (absent !== undefined)
    return { ...scene, missing: `${listing.dataset} has no network named “${absent}”.` };

  const chosen =
    named.get(wanted.network ?? "") ??
    (access.course ? firstOf(listing.entries, access.course) : opening(listing.entries));
  scene.chosen = chosen;
  if (chosen?.kind === "Network" && wanted.beside !== chosen.name)
    scene.beside = named.get(wanted.beside ?? "");
  scene.comparison = listing.entries.find((entry) => compares(entry, chosen, scene.beside));
  [scene.alerts, scene.weeks, scene.answer, scene.offers] = await Promise.all([
    read(listing, "alerts", { course: chosen?.course ?? undefined }),
    access.app && chosen?.kind === "Network" ? read(listing, "weeks", { network: chosen.name }) : [],
    wanted.answer && access.role === "write" ? fetchAnswer(listing, wanted.answer) : undefined,
    panel === "ask" && access.role === "write" ? offersFor(scene) : undefined,
  ]);
  scene.tabs = tabsOf(scene, wanted.tab);
  scene.tab = Object.keys(scene.tabs).find((tab) => tab === wanted.tab) ?? Object.keys(scene.tabs)[0];

  if (wanted.week !== undefined && scene.tab === "network") {
    scene.week = scene.weeks.find((week) => week.week === wanted.week);
    if (!scene.week) return { ...scene, missing: `There is no week of ${wanted.week} to show here.` };
  }
  if (["network", "difference", "figure"].includes(scene.tab)) scene.panes = await fetchPanes(scene);
  scene.figure = await fetchFigure(scene);
  return scene;
}

/** @param {Entry} entry @param {Entry} [first] @param {Entry} [second] */
const compares = (entry, first, second) =>
  !entry.withheld &&
  [first, second].every((side) => side && entry.sides?.includes(side.name) && side.stale === entry.stale);

/** @param {Listing} listing @param {string} id */
async function fetchAnswer(listing, id) {
  try {
    return await read(listing, `answers/${encodeURIComponent(id)}`);
  } catch (error) {
    if (isRefusal(error, 404)) return undefined;
    throw error;
  }
}

/** @param {Scene} scene @param {string} [wanted] @returns {Record<string, string>} */
function tabsOf({ chosen, alerts, answer }, wanted) {
  const isDrawn = chosen?.kind !== "Model" || chosen.n_states > 0;
  const isComparison = chosen?.kind === "Comparison";
  const isShown = chosen && !chosen.withheld;
  return {
    ...(isDrawn && { network: isComparison ? "Side by side" : "Network" }),
    ...(isComparison && { difference: "Difference" }),
    ...(chosen && { findings: "Findings" }),
    ...(isShown && (isDrawn || wanted === "figure") && { figure: "Figure" }),
    ...((alerts.length > 0 || chosen?.course || wanted === "alerts") && { alerts: "Alerts" }),
    ...((answer || (wanted === "answer" && address().answer)) && { answer: "Answer" }),
  };
}

/** @param {Scene} scene @returns {Promise<Pane[]>} */
async function fetchPanes(scene) {
  const { chosen, beside, comparison, week, entries } = scene;
  if (!chosen || chosen.withheld) return [];
  /** @param {Entry} [entry] */
  const graphOf = async (entry) =>
    entry && { ...(await read(scene, "network", { network: entry.name })), ...entry };
  const [first, second, tested, ofWeek] = await Promise.all([
    graphOf(chosen),
    graphOf(beside),
    graphOf(week ? undefined : comparison),
    week && read(scene, "week", { network: chosen.name, week: week.week }),
  ]);
  if (chosen.kind === "Comparison") {
    return comparisonPanes(first, groupsOf(chosen, entries), scene.tab === "difference");
  }
  const title = week && `${chosen.title}: week of ${dayName(week.week)}`;
  return networkPanes(
    week ? { ...first, ...ofWeek, title, actors: null, n_sequences: null, runs: {} } : first,
    second,
    tested,
  );
}

/**
 * The names of a comparison's two sides. A course goes by its name, where the graph has its id.
 * @param {Row} comparison @param {Entry[]} entries @returns {[string, string]}
 */
export function groupsOf(comparison, entries) {
  /** @param {number} side @param {string} group */
  const nameOf = (side, group) => {
    const network = entries.find((entry) => entry.name === comparison.sides?.[side]);
    return (network?.whole && network.course_name) || group;
  };
  return [nameOf(0, comparison.group_a), nameOf(1, comparison.group_b)];
}
