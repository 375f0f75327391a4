// The jobs that are running, with their progress, and the latest that have ended.

import { byId, fill, hint, html, link, note, prose, region } from "../dom.js";
import { isOpen } from "../page/listing.js";
import { attempt } from "../page/problem.js";
import { askedFor, cancel, showAnswer } from "./running.js";

/** @import { Access, Job, Listing } from "../types.js" */

const drawOpen = region(byId("running"));
const drawEnded = region(byId("jobs"));

/** @param {Job} job */
const titleOf = (job) => askedFor(job)?.title ?? job.schedule ?? job.job;

/** @param {Job} job */
const subjectOf = (job) => askedFor(job)?.subject?.title ?? job.dataset;

/** @param {Listing} listing @param {Access} access */
export function drawJobs({ jobs, dataset }, access) {
  const waiting = jobs.filter(isOpen).toReversed();
  const ended = jobs.filter((job) => !isOpen(job) && job.dataset === dataset);
  // Progress is written into the items that are there, so that Cancel keeps the focus and a click on it lands.
  drawOpen([waiting.map((job) => job.id), access.role], () => waiting.map((job) => openItem(job, access)));
  for (const job of waiting) showProgress(job);
  drawEnded(
    ended,
    () => ended.length > 0 && [html("h2", {}, "Latest"), html("ul", {}, ended.map(endedItem))],
  );
}

/** @param {Job} job @param {Access} access */
function openItem(job, access) {
  const stop = link("Cancel", () => attempt(() => cancel(job)), { id: `cancel-${job.id}` });
  return html(
    "li",
    {},
    access.role === "write" && stop,
    html("strong", {}, titleOf(job)),
    html("p", { id: `stage-${job.id}`, class: "hint" }),
    html("progress", { id: `progress-${job.id}`, max: 1, "aria-label": titleOf(job) }),
  );
}

/** @param {Job} job */
function showProgress(job) {
  const { description = "Starting", done = 0, total = null } = job.progress ?? {};
  const stage = job.cancelling
    ? "Cancelling"
    : job.status === "queued"
      ? "Waiting for its turn"
      : description;
  fill(byId(`stage-${job.id}`), `${subjectOf(job)} · ${stage}`);
  const bar = byId(`progress-${job.id}`);
  if (total) bar.setAttribute("value", String(done / total));
  else bar.removeAttribute("value");
}

/** @param {Job} job */
function endedItem(job) {
  const time = new Date(job.ended ?? job.submitted).toLocaleString([], {
    dateStyle: "short",
    timeStyle: "short",
  });
  const hasAnswer = job.status === "done" && askedFor(job)?.subject;
  const see = () => attempt(() => showAnswer(job));
  return html(
    "li",
    {},
    html("span", { class: `badge ${job.status}` }, job.status),
    hasAnswer ? link(titleOf(job), see, { id: `answer-${job.id}` }) : html("strong", {}, titleOf(job)),
    hint(`${subjectOf(job)} · ${time}`),
    job.error !== null && note(prose(job.error)),
  );
}
