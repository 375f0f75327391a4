// The Ask panel: the questions, and every analysis that can run on what is shown.

import { button, hint, html, link, prose, select } from "../dom.js";
import { go, OFF_THE_NETWORK } from "../page/address.js";
import { showForm } from "../page/dialog.js";
import { attempt } from "../page/problem.js";
import { offersFor } from "../page/scene.js";
import { optionsForm } from "./form.js";
import { run } from "./running.js";

/** @import { Analysis, Child, Offers, Question, Scene, Subject } from "../types.js" */

/** The analysis that the list of all of them showed last. */
let lastChosen = "";

/** @param {Scene} scene @returns {Subject} */
function subjectOf({ dataset = "", chosen, beside }) {
  const title = chosen?.title ?? dataset;
  return { dataset, network: chosen?.name, beside: beside?.name, title, besideTitle: beside?.title };
}

/** @param {Scene} scene @returns {Child} */
export function askPanel(scene) {
  const { access, offers, chosen, week, entries } = scene;
  if (access.role !== "write") {
    return hint("This token can read results, but not run analyses. For that, sign in with a write token.");
  }
  if (!offers) return hint("Questions can be asked once a dataset is shown.");
  const subject = subjectOf(scene);
  const sides = entries.filter((entry) => chosen?.sides?.includes(entry.name));
  return [
    html("h2", {}, `Ask about “${subject.title}”`),
    week && hint("An analysis takes all the weeks, and not only the one that is shown."),
    sides.length > 0 &&
      hint(
        "This is a comparison. To analyse a side of it, open ",
        sides.map((side, place) => [
          place > 0 && " or ",
          link(side.title, () => go({ ...OFF_THE_NETWORK, network: side.name, tab: undefined })),
        ]),
        ".",
      ),
    html(
      "ul",
      { class: "questions" },
      offers.questions.map((question) => questionItem(question, offers, subject)),
    ),
    allAnalyses(offers, subject),
  ];
}

/** @param {Question} question @param {Offers} offers @param {Subject} subject */
function questionItem(question, { analyses }, subject) {
  const analysis = analyses.find(({ name }) => name === question.job);
  if (!analysis)
    return html("li", { class: "unable" }, html("strong", {}, question.text), hint(question.why_not));
  const withOptions = () => showOptions(analysis, subject, question);
  /** @param {MouseEvent} event */
  const ask = (event) => {
    if (event.detail > 1) return; // the second click of a double click
    attempt(question.ask.length ? withOptions : () => run(subject, analysis, question.options));
  };
  const related = question.also.flatMap((name) => analyses.find((one) => one.name === name) ?? []);
  return html(
    "li",
    {},
    button(question.text, ask, { id: `ask-${question.id}`, class: "question" }),
    html(
      "details",
      {},
      html("summary", { "aria-label": `More on “${question.text}”` }, "More"),
      hint(question.about),
      link(`${analysis.title}…`, withOptions),
      related.map((other) => link(`${other.title}…`, () => showOptions(other, subject))),
    ),
  );
}

/** @param {Offers} offers @param {Subject} subject */
function allAnalyses({ analyses }, subject) {
  if (!analyses.length) return null;
  const chosen = () => analyses.find(({ name }) => name === lastChosen) ?? analyses[0];
  const choices = analyses.map(({ name, title, topic }) => [name, title, topic]);
  return html(
    "div",
    { class: "row" },
    select("analysis", "Any analysis", choices, chosen().name, (name) => {
      lastChosen = name;
    }),
    button("Set up…", () => showOptions(chosen(), subject), { id: "set-up" }),
  );
}

/** @param {Analysis} analysis @param {Subject} subject @param {Question} [question] */
function showOptions(analysis, subject, question) {
  const first = question?.ask.length ? question.ask : undefined;
  const form = optionsForm(analysis.options, { values: question?.options, first });
  const beside = subject.besideTitle && [", with ", html("strong", {}, subject.besideTitle), " beside it"];
  const content = [
    html("p", {}, prose(question?.about ?? analysis.summary)),
    hint("On screen: ", html("strong", {}, subject.title), beside, "."),
    form.element,
  ];
  return showForm(question?.text ?? analysis.title, content, "Run", () =>
    run(subject, analysis, form.values()),
  );
}

/**
 * Test the differences between the two networks that stand side by side.
 * @param {Scene} scene
 */
export async function compareShown(scene) {
  const { questions, analyses } = await offersFor(scene);
  const question = questions.find(({ id }) => id === "differ");
  const analysis = analyses.find(({ name }) => name === question?.job);
  if (!analysis) throw new Error(question?.why_not ?? "These two cannot be compared.");
  await run(subjectOf(scene), analysis, {}, { stay: true });
}
