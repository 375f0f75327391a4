// The answer of an analysis: a sentence, a figure and a table, and the way to what it stored.

import { hint, html, link, note, prose } from "../dom.js";
import { go, OFF_THE_NETWORK, OFF_THE_TAB } from "../page/address.js";
import { groupsOf } from "../page/scene.js";
import { counted } from "../wording.js";
import { figureImage } from "./figure.js";
import { findingsOf, inPlainWords } from "./findings.js";
import { resultTable } from "./tables.js";

/** @import { Answer, Child, Entry, Scene } from "../types.js" */

const MOST_LINKS = 12;

/** @param {Scene} scene @returns {Child} */
export function answerPage(scene) {
  const { answer, entries } = scene;
  if (!answer) {
    const gone = "This answer is no longer kept. Ask again, or look under Findings for what it stored.";
    return html("div", { class: "empty" }, html("p", {}, gone));
  }
  const made = entries.filter((entry) => answer.networks.includes(entry.name));
  const ranOn = entries.find((entry) => entry.name === answer.network);
  return html(
    "article",
    { id: "answer" },
    html("h2", { class: "asked" }, answer.title, ranOn && `: ${ranOn.title}`),
    answer.sentence === null ? stored(scene, answer, ranOn, made) : inMemory(scene, answer, made),
    made.length > 0 && html("div", { class: "made" }, html("h3", {}, "Open what it made"), links(made)),
  );
}

/** @param {Scene} scene @param {Answer} answer @param {Entry[]} made @returns {Child} */
function inMemory({ dataset, figure, entries }, answer, made) {
  const comparisons = made.filter((entry) => entry.kind === "Comparison");
  const groups = comparisons.length === 1 ? groupsOf(comparisons[0], entries) : undefined;
  return [
    answer.findings.length
      ? answer.findings.map(inPlainWords)
      : html("p", { class: "sentence" }, answer.sentence),
    figure && figureImage(figure, `${answer.title}. ${answer.sentence}`),
    answer.findings.length > 0 && html("p", { class: "headline" }, answer.sentence),
    answer.notes.map((text) => note(prose(text))),
    answer.tables.map((table) => resultTable(table, dataset, { answer: answer.id }, groups)),
  ];
}

/**
 * `pathloom serve` keeps no result, so the answer is what the privacy gate shows of the stored one.
 * @param {Scene} scene @param {Answer} answer @param {Entry | undefined} ranOn @param {Entry[]} made
 */
function stored(scene, answer, ranOn, made) {
  const single = made.length === 1 ? made[0] : undefined;
  const entry = single ?? ranOn ?? made.find(({ kind }) => kind !== "Network") ?? made[0] ?? scene.chosen;
  if (!entry || entry.withheld) return hint("It is done, and its result is withheld. ", entry?.withheld);
  return findingsOf(scene, entry, answer.job);
}

/** @param {Entry[]} made */
function links(made) {
  /** @param {Entry} entry */
  const item = ({ name, title }) => {
    const view = { ...OFF_THE_NETWORK, ...OFF_THE_TAB, network: name, beside: undefined };
    return html(
      "li",
      {},
      link(title, () => go(view)),
    );
  };
  const more = made.length - MOST_LINKS;
  return [
    html("ul", {}, made.slice(0, MOST_LINKS).map(item)),
    more > 0 && hint(`The lists at the top have ${counted(more, "more result")}.`),
  ];
}
