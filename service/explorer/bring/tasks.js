// Work that takes a while: its progress, and how it ended.

import { call } from "../api.js";
import { button, fill, html } from "../dom.js";

/** @import { Job } from "../types.js" */
/** @import { Outcome } from "./types.js" */

/** A task that failed or was cancelled. Its outcome may hold a doubt. */
export class Unfinished extends Error {
  /** @param {string} message @param {Outcome} outcome */
  constructor(message, outcome) {
    super(message);
    this.outcome = outcome;
  }
}

/** A bar with a line of text and a button. `signal` is aborted when the user cancels. */
export function progressBar() {
  const cancelling = new AbortController();
  const bar = html("progress", { "aria-label": "Progress" });
  const text = html("p", { role: "status" });
  const cancel = button("Cancel", () => cancelling.abort());
  return {
    element: html("div", { class: "progress" }, text, bar, html("div", { class: "actions" }, cancel)),
    signal: cancelling.signal,
    /** @param {string} description @param {number} [share] From 0 to 1, if it is known. */
    update(description, share) {
      if (text.textContent !== description) fill(text, description);
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    },
  };
}

/**
 * Start a task of the app, and follow it to its end.
 * @param {ReturnType<typeof progressBar>} progress
 * @param {string} method @param {string} path @param {string} [dataset] @param {unknown} [body]
 * @returns {Promise<Outcome>}
 */
export async function perform(progress, method, path, dataset, body) {
  progress.update("Starting");
  const { id } = await call(`app/${path}`, { dataset }, method, body);
  for (;;) {
    if (progress.signal.aborted) await call(`jobs/${id}`, {}, "DELETE");
    /** @type {Job & {outcome: Outcome | null}} */
    const { status, error, outcome, progress: stage } = await call(`app/tasks/${id}`);
    if (outcome && status === "done") return outcome;
    if (outcome) throw new Unfinished(error ?? "It was cancelled, and changed nothing.", outcome);
    progress.update(stage?.description ?? "Working", stage?.total ? stage.done / stage.total : undefined);
  }
}
