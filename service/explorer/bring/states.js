// Grouping raw events into states by hand.

import { button, fill, hint, html, scrolling, table } from "../dom.js";
import { counted } from "../wording.js";

/** @import { Grouping, RawEvents } from "./types.js" */

/**
 * A table in which each raw event is given a state.
 * @param {RawEvents} events
 * @param {Map<string, string>} typed The states that the user has typed, by event. They outlast this table.
 */
export function statesEditor({ rows, unlisted }, typed) {
  const names = html("datalist", { id: "state-names" });
  const tally = html("p", { role: "status" });
  const dropOthers = html("input", { type: "checkbox" });
  const lines = rows.map((row) => {
    const value = typed.get(row.event) ?? row.state;
    const settings = {
      value,
      list: names.id,
      placeholder: "left out",
      "aria-label": `State of ${row.label}`,
    };
    const tick = html("input", { type: "checkbox" });
    return {
      ...row,
      tick,
      input: html("input", settings),
      name: html("label", { class: "tick" }, tick, row.label),
    };
  });
  const grid = table(
    ["Raw event", "Times", "State"],
    lines.map((line) => [line.name, line.count, line.input]),
  );
  const stateOf = (/** @type {(typeof lines)[number]} */ line) => line.input.value.trim();
  const changed = () => lines.filter((line) => stateOf(line) !== line.state);

  const recount = () => {
    for (const line of lines) typed.delete(line.event);
    for (const line of changed()) typed.set(line.event, stateOf(line));
    const states = [...new Set(lines.map(stateOf))].filter(Boolean);
    const leftOut = lines.reduce((sum, line) => sum + (stateOf(line) ? 0 : line.count), 0);
    fill(
      names,
      states.map((value) => html("option", { value })),
    );
    fill(
      tally,
      counted(states.length, "state"),
      leftOut > 0 && `, with ${counted(leftOut, "event")} left out`,
      ".",
    );
  };
  grid.addEventListener("change", recount);

  const search = html("input", { id: "state-search", type: "search" });
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const [number, line] of lines.entries()) {
      const matches = line.label.toLowerCase().includes(wanted);
      grid.tBodies[0].rows[number].hidden = !matches;
      line.tick.checked = matches && wanted !== "";
    }
  });
  const shared = html("input", { id: "state-shared", list: names.id, placeholder: "left out" });
  const group = () => {
    for (const line of lines) if (line.tick.checked) line.input.value = shared.value.trim();
    search.value = shared.value = "";
    search.dispatchEvent(new Event("input"));
    recount();
  };
  shared.addEventListener("keydown", (event) => event.key === "Enter" && group());

  recount();
  return {
    element: html(
      "div",
      { class: "states" },
      hint("Events with the same state become one node of the network. An event with no state is left out."),
      html(
        "div",
        { class: "columns" },
        labelled("Tick the events that contain", search),
        labelled("State for the ticked events", shared),
        html("div", { class: "field" }, button("Group them", group)),
      ),
      scrolling("Raw events and their states", grid),
      names,
      tally,
      unlisted > 0 &&
        html("label", { class: "tick" }, dropOthers, `Leave out the ${counted(unlisted, "rarer event")}`),
    ),
    isChanged: () => dropOthers.checked || changed().length > 0,
    /** @returns {Grouping} */
    grouping: () => ({
      states: lines.map((line) => [line.event, stateOf(line)]),
      drop_others: dropOthers.checked,
    }),
  };
}

/** @param {string} text @param {HTMLElement} input */
const labelled = (text, input) =>
  html("div", { class: "field" }, html("label", { for: input.id }, text), input);
