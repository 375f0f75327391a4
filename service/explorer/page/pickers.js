// The lists in the header: a dataset, then a course, then a period or another network.

import { button, html, select } from "../dom.js";
import { dayName, naturally } from "../wording.js";
import { go, OFF_THE_NETWORK, open } from "./address.js";
import { firstOf } from "./scene.js";

/** @import { Address, Entry, Scene } from "../types.js" */

/** @typedef {{text: string, heading: string, view: Address}} Choice */

const KINDS = { Network: "", Comparison: "Comparisons", Model: "Models" };
const WEEKS = "Week by week";

/** @param {Scene} scene */
export function pickers(scene) {
  const { datasets, dataset = "", entries, chosen } = scene;
  const datasetChoices = withPlaceholder(
    datasets.map((name) => [name, name]),
    datasets.includes(dataset),
  );
  return [
    datasets.length > 0 &&
      select("dataset", "Dataset", datasetChoices, dataset, (name) => open({ dataset: name })),
    coursePicker(scene),
    entries.length > 0 && networkPicker(scene),
    chosen?.kind === "Network" && besidePicker(scene, chosen),
  ];
}

/** @param {string[][]} choices @param {boolean} isChosen */
const withPlaceholder = (choices, isChosen) => (isChosen ? choices : [["", "Choose…"], ...choices]);

/** @param {Entry} entry */
const status = (entry) => (entry.withheld ? " (withheld)" : entry.stale ? " (out of date)" : "");

/** @param {Entry} entry */
const headingOf = (entry) => KINDS[entry.kind] || (entry.whole ? "" : (entry.split ?? ""));

/** @param {Scene} scene */
function coursePicker({ entries, chosen }) {
  const names = new Map(entries.map((entry) => [entry.course ?? "", entry.course_name ?? "All courses"]));
  const choices = [...names].sort(([id, a], [other, b]) => Number(!other) - Number(!id) || naturally(a, b));
  if (!entries.some((entry) => entry.course)) return null;
  return select(
    "course",
    "Course",
    withPlaceholder(choices, Boolean(chosen)),
    chosen?.course ?? "",
    (course) =>
      go({
        ...OFF_THE_NETWORK,
        network: firstOf(entries, course || null)?.name,
        beside: undefined,
        picked: undefined,
      }),
  );
}

/**
 * The chosen course's networks and the chosen network's weeks, with buttons that step through their like.
 * @param {Scene} scene
 */
function networkPicker({ entries, chosen, weeks, week }) {
  const own = entries.filter((entry) => !chosen || entry.course === chosen.course);
  /** @type {Choice[]} */
  const choices = [
    ...own
      .toSorted((a, b) => Number(headingOf(a) !== "") - Number(headingOf(b) !== ""))
      .map((entry) => ({
        text: (chosen ? entry.label : entry.title) + status(entry),
        heading: headingOf(entry),
        view: { ...OFF_THE_NETWORK, network: entry.name, ...(!chosen && { beside: undefined }) },
      })),
    ...weeks.map(({ week: monday }) => ({
      text: `Week of ${dayName(monday)}`,
      heading: WEEKS,
      view: { network: chosen?.name, week: monday, tab: undefined },
    })),
  ];
  const current = choices.find(({ view }) => view.network === chosen?.name && view.week === week?.week);
  /** @param {Choice} [choice] */
  const key = (choice) => choice?.view.week ?? choice?.view.network ?? "";
  const listed = choices.map((choice) => [key(choice), choice.text, choice.heading]);
  /** @param {string} value */
  const choose = (value) => go(choices.findLast((choice) => key(choice) === value)?.view ?? {});
  const label = chosen?.course ? "Period" : "Network";
  return html(
    "div",
    { class: "stepper" },
    select("network", label, withPlaceholder(listed, Boolean(current)), key(current), choose),
    current && steps(choices, current),
  );
}

/** @param {Choice[]} choices @param {Choice} current */
function steps(choices, current) {
  const alike = choices.filter(({ heading }) => heading === (current.heading || WEEKS));
  if (alike.length < 2) return null;
  const noun = alike[0].heading === WEEKS ? "week" : "in the list";
  /** @param {string} word @param {string} sign @param {Choice} [choice] */
  const step = (word, sign, choice) =>
    // A disabled button would lose the focus.
    button(sign, () => choice && go(choice.view), {
      id: word.toLowerCase(),
      "aria-label": `${word} ${noun}`,
      title: `${word} ${noun}`,
      "aria-disabled": String(!choice),
    });
  const place = alike.indexOf(current);
  return [step("Previous", "‹", alike[place - 1]), step("Next", "›", alike[place + 1])];
}

/** @param {Scene} scene @param {Entry} chosen */
function besidePicker({ entries, beside }, chosen) {
  const others = entries.filter((entry) => entry.kind === "Network" && !entry.withheld && entry !== chosen);
  const near = others.filter((entry) => entry.course === chosen.course);
  const far = others.filter(
    (entry) => !near.includes(entry) && (entry.whole || !entry.course || entry === beside),
  );
  if (!near.length && !far.length) return null;
  const choices = [
    ["", "Nothing"],
    ...near.map((entry) => [entry.name, entry.label + status(entry), headingOf(entry)]),
    ...far
      .toSorted((a, b) => naturally(a.title, b.title))
      .map((entry) => [entry.name, entry.title + status(entry), entry.course ? "Courses" : "All courses"]),
  ];
  return select("beside", "Beside", choices, beside?.name ?? "", (name) =>
    go({ beside: name || undefined, tab: undefined }),
  );
}
