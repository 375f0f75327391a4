// What the service holds: its datasets, one dataset's results, and the jobs.

import { call } from "../api.js";

/** @import { Access, Job, Listing, Placing, Row, Summary } from "../types.js" */

const JOBS_SHOWN = 8;
const ANSWERS_KEPT = 24;

/** @type {Map<string, Promise<any>>} */
const answers = new Map();

/**
 * The answer to a request, which is asked for again only when `key` is new. Failures are not kept.
 * @template T
 * @param {unknown} key @param {() => Promise<T>} ask
 * @returns {Promise<T>}
 */
export function remembered(key, ask) {
  const text = JSON.stringify(key);
  const answer = answers.get(text) ?? ask();
  answers.delete(text);
  answers.set(text, answer);
  answer.catch(() => answers.delete(text));
  for (const oldest of [...answers.keys()].slice(0, -ANSWERS_KEPT)) answers.delete(oldest);
  return answer;
}

/**
 * What a route says about the listing's dataset. It is cached until the listing's version changes.
 * @param {Pick<Listing, "dataset" | "version">} listing @param {string} path @param {Row} parameters
 */
export const read = ({ dataset, version }, path, parameters = {}) =>
  remembered([dataset, version, path, parameters], () => call(path, { dataset, ...parameters }));

/** @param {Job} job */
export const isOpen = (job) => job.status === "queued" || job.status === "running";

/**
 * The latest jobs, and all that are still open. A token for one course is shown none.
 * @param {Access} access @returns {Promise<Job[]>}
 */
export const fetchJobs = async (access) =>
  access.course ? [] : call("jobs", { limit: JOBS_SHOWN, unfinished: true });

/**
 * @param {Access} access
 * @param {string | undefined} wanted A dataset. Without one, the token's own or the first is taken.
 * @param {Job[]} jobs Asked for first, so that the results of those that have ended are listed.
 * @returns {Promise<Listing>}
 */
export async function fetchListing(access, wanted, jobs) {
  /** @type {Row[]} */
  const rows = await call("datasets");
  const datasets = rows.map((row) => row.dataset);
  const dataset = wanted ?? access.dataset ?? datasets[0];
  const own = rows.find((row) => row.dataset === dataset);
  if (!own) return { datasets, dataset, jobs, entries: [], leftOut: 0, version: "" };

  /** @type {{networks: Summary[], left_out: number}} */
  const { networks, left_out: leftOut } = await call("networks", { dataset });
  const lastDone = jobs.find((job) => job.dataset === dataset && job.status === "done");
  const version = versionOf([own, networks, leftOut], lastDone?.id);
  /** @type {Placing[]} */
  const outline = await read({ dataset, version }, "outline");
  const placings = new Map(outline.map((placing) => [placing.name, placing]));
  const entries = networks.flatMap((summary) => {
    const placing = placings.get(summary.name);
    return placing ? [{ ...summary, ...placing }] : [];
  });
  return { datasets, dataset, jobs, entries, leftOut, version };
}

const seen = { results: "", job: "", version: 0 };

/**
 * A short text that changes when the results do, or when another job is done.
 * @param {unknown} results @param {string} [job]
 */
function versionOf(results, job = seen.job) {
  const text = JSON.stringify(results);
  if (text !== seen.results || job !== seen.job) {
    Object.assign(seen, { results: text, job, version: seen.version + 1 });
  }
  return String(seen.version);
}
