// Starting an analysis, and turning to its answer when it ends.

import { call } from "../api.js";
import { byId, fill } from "../dom.js";
import { address, OFF_THE_NETWORK, OFF_THE_TAB, open } from "../page/address.js";
import { confirmed } from "../page/dialog.js";
import { isOpen } from "../page/listing.js";
import { attempt, complain } from "../page/problem.js";

/** @import { Analysis, Answer, Asked, Job, Listing, Row, Subject } from "../types.js" */

const KEY = "pathloom-asked";
const KEPT = 40;

/** @type {Map<string, Asked>} What this tab has asked, by the id of its job. It outlasts a reload. */
const asked = new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
/** @type {Set<string>} The requests that are on their way, which a second click does not send again. */
const sending = new Set();
const submissions = new EventTarget();

const keep = () => sessionStorage.setItem(KEY, JSON.stringify([...asked].slice(-KEPT)));

/** @param {() => unknown} listener */
export const onSubmitted = (listener) => submissions.addEventListener("submit", listener);

/** @param {Job} job */
export const askedFor = (job) => asked.get(job.id);

/**
 * @param {Omit<Asked, "ended">} request
 * @param {() => Promise<Job | undefined>} send Gives no job if the user declines.
 */
async function submit(request, send) {
  const isWaiting = [...asked.values()].some((other) => !other.ended && other.key === request.key);
  if (isWaiting || sending.has(request.key)) return true;
  sending.add(request.key);
  try {
    const job = await send();
    if (!job) return false;
    asked.set(job.id, { ...request, ended: false });
    keep();
    submissions.dispatchEvent(new Event("submit"));
    return true;
  } finally {
    sending.delete(request.key);
  }
}

/**
 * Run an analysis on what is shown. If it would replace a result, the user is asked first.
 * @param {Subject} subject @param {Analysis} analysis @param {Row} options
 * @returns {Promise<boolean>} Whether it was started.
 */
export function run(subject, analysis, options, { stay = false } = {}) {
  const { dataset, network, beside } = subject;
  const body = { job: analysis.name, network, beside, options };
  return submit({ key: JSON.stringify([dataset, body]), title: analysis.title, subject, stay }, async () => {
    const { replaces } = await call("plan", { dataset }, "POST", body);
    if (replaces.length && !(await confirmed("Replace a result?", replaces, "Replace"))) return undefined;
    return call("run", { dataset }, "POST", body);
  });
}

/**
 * Compute stale results again from their own options, with all that rests on them.
 * @param {string} dataset @param {string[]} names
 */
export function bringUpToDate(dataset, names) {
  const request = { key: JSON.stringify([dataset, names]), title: "Bring results up to date", stay: true };
  return attempt(() => submit(request, () => call("jobs/refresh", { dataset }, "POST", { name: names })));
}

/** @param {Job} job */
export async function cancel(job) {
  await call(`jobs/${job.id}`, {}, "DELETE");
  submissions.dispatchEvent(new Event("submit"));
}

/**
 * Say how this tab's jobs have ended. The page turns to an answer unless the user has moved on meanwhile.
 * @param {Listing} listing
 */
export async function followUp(listing) {
  for (const [id, request] of asked) {
    if (request.ended) continue;
    // A job may have left the list of the latest ones, or have been submitted after it was read.
    /** @type {Job | undefined} */
    const job =
      listing.jobs.find((one) => one.id === id) ?? (await call(`jobs/${id}`).catch(() => undefined));
    if (request.ended || (job && isOpen(job))) continue;
    request.ended = true;
    keep();
    if (!job) continue;
    fill(byId("status"), `${request.title}: ${job.status}.`);
    if (job.status === "failed") complain(`“${request.title}” could not be done. ${job.error}`);
    const { dataset, network, screen } = address();
    const isStillThere =
      !screen && dataset === job.dataset && (request.subject?.network ?? network) === network;
    if (job.status === "done" && !request.stay && isStillThere) await attempt(() => showAnswer(job));
  }
}

/**
 * Turn to a job's answer, and to the network that it built, if that is what it did.
 * @param {Job} job
 */
export async function showAnswer(job) {
  const { dataset } = job;
  const subject = askedFor(job)?.subject;
  /** @type {[Answer, {networks: Row[]}]} */
  const [answer, { networks }] = await Promise.all([
    call(`answers/${job.id}`, { dataset }),
    call("networks", { dataset }),
  ]);
  const made = networks.filter(({ name }) => answer.networks.includes(name));
  const builds = made.every(({ kind }) => kind === "Network") && (made.length === 1 || !answer.network);
  const built = builds || !subject?.network ? made[0]?.name : undefined;
  open({
    ...(address().dataset === dataset && address()),
    ...OFF_THE_NETWORK,
    ...OFF_THE_TAB,
    dataset,
    network: built ?? subject?.network,
    beside: built ? undefined : subject?.beside,
    answer: job.id,
    tab: "answer",
  });
}
