// Joins the parts: what the user has chosen, what the service has sent, and the page that shows both.

import { SignedOut, call, forgetToken, hasToken, keepToken } from "./api.js";
import { controls, resolved } from "./controls.js";
import { details } from "./details.js";
import { byId, counted, fill, html, prose, select } from "./dom.js";
import { drawPanes } from "./drawing.js";
import { drawFindings } from "./findings.js";
import { drawJobs, isOpen, launcher } from "./jobs.js";
import { panesOf } from "./panes.js";

const [BUSY_MS, IDLE_MS] = [500, 3000];
const JOBS_SHOWN = 8;

/** The user's choices. They are kept in the address, so that a view can be bookmarked. */
const wishes = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let access, timer;
let scene = { datasets: [], networks: [] };
let picked = [];
let jobs = [];
let latest = 0;
let refusal = "";

function wish(changes) {
  Object.assign(wishes, changes);
  const given = Object.entries(wishes).filter(([, value]) => value !== undefined);
  history.replaceState(null, "", `#${new URLSearchParams(given)}`);
}

function complain(message) {
  fill(byId("problem"), prose(message));
  byId("problem").hidden = !message;
}

/** Do what the user asked for. If the service refuses, that is shown until they ask for something else. */
async function act(action = () => {}) {
  refusal = "";
  try {
    await action();
  } catch (error) {
    refusal = error.message;
  }
  await refresh();
}

function go(changes) {
  wish(changes);
  picked = [];
  byId("stage").ariaBusy = "true";
  return act();
}

/** Ask what there is now, and draw again only what has changed. An answer that a later one overtook is dropped. */
async function refresh() {
  const mine = ++latest;
  clearTimeout(timer);
  try {
    const nowJobs = await call("jobs", { limit: JOBS_SHOWN });
    const next = await fetchScene(nowJobs);
    if (mine !== latest) return;
    if (JSON.stringify(nowJobs) !== JSON.stringify(jobs) || !scene.listing) {
      const cancel = (job) => act(() => call(`jobs/${job.id}`, {}, "DELETE"));
      fill(byId("jobs"), drawJobs(nowJobs, access.role === "write" && cancel));
    }
    const before = scene;
    [jobs, scene] = [nowJobs, next];
    if (scene.listing !== before.listing) drawPickers();
    if (scene.version !== before.version) drawAll();
    complain(refusal);
  } catch (error) {
    if (mine !== latest) return;
    if (error instanceof SignedOut) return signOut(error.message);
    complain(error.message);
  }
  byId("stage").ariaBusy = "false";
  timer = setTimeout(refresh, jobs.some(isOpen) ? BUSY_MS : IDLE_MS);
}

async function fetchScene(nowJobs) {
  const datasets = (await call("datasets")).map((row) => row.dataset);
  const dataset = datasets.includes(wishes.dataset) ? wishes.dataset : datasets[0];
  const { networks, left_out } = dataset ? await call("networks", { dataset }) : { networks: [], left_out: 0 };
  const named = (name) => networks.find((one) => one.name === name);
  const chosen = named(wishes.network) ?? named("default") ?? networks[0];
  const other = chosen?.kind === "Network" && named(wishes.beside)?.kind === "Network" && !named(wishes.beside).withheld ? named(wishes.beside) : null;
  const tab = wishes.tab === "findings" || (chosen && !chosen.n_states && chosen.kind === "Model") ? "findings" : wishes.tab;
  const finished = nowJobs.filter((job) => job.dataset === dataset && !isOpen(job))[0]?.id;
  const next = { datasets, dataset, networks, left_out, chosen, other, tab };
  const listing = JSON.stringify([datasets, dataset, networks.map(label), chosen?.name, other?.name]);
  const version = JSON.stringify([dataset, chosen, other, tab, finished, left_out]);
  if (version === scene.version) return { ...scene, ...next, listing };
  const read = (path, one, more) => one && call(path, { dataset, network: one.name, ...more });
  const [graph, beside, findings] = await Promise.all(tab === "findings"
    ? [null, null, read("findings", chosen, { figures: true })]
    : [read("network", chosen), read("network", other)]);
  return { ...next, listing, version, graph, beside, findings };
}

const label = (one) => one.name + (one.course_name && one.course_name !== one.course ? `: ${one.course_name}` : "") + (one.withheld ? " (withheld)" : one.stale ? " (stale)" : "");

function drawPickers() {
  const { datasets, dataset, networks, chosen, other } = scene;
  const choices = (some) => some.map((one) => [one.name, label(one)]);
  const fresh = { beside: undefined, least: undefined, states: undefined };
  keepingFocus(() => fill(byId("pickers"),
    dataset && select("dataset", "Dataset", datasets.map((name) => [name, name]), dataset,
      (name) => go({ ...fresh, dataset: name, network: undefined })),
    chosen && select("network", "Network", choices(networks), chosen.name, (name) => go({ ...fresh, dataset, network: name })),
    chosen?.kind === "Network" && select("beside", "Beside",
      [["", "nothing"], ...choices(networks.filter((one) => one.kind === "Network" && !one.withheld && one !== chosen))], other?.name ?? "",
      (name) => go({ beside: name || undefined }))));
}

function keepingFocus(draw) {
  const { id, dataset } = document.activeElement;
  draw();
  const states = [...document.querySelectorAll(".state")];
  (byId(id) ?? states.find((state) => state.dataset.state === dataset.state))?.focus({ preventScroll: true });
}

const panes = () => panesOf(scene.graph, scene.beside, scene.tab === "difference");

function drawAll() {
  const { chosen, graph, tab } = scene;
  const tabs = chosen?.kind === "Comparison" ? { network: "Side by side", difference: "Difference" } : { network: "Network" };
  const current = tab === "findings" || tab in tabs ? tab : "network";
  const adjust = (changes) => {
    wish(changes);
    drawStage();
  };
  keepingFocus(() => {
    fill(byId("tabs"), chosen && Object.entries({ ...tabs, findings: "Findings" }).map(([name, text]) =>
      html("button", { id: `tab-${name}`, "aria-current": String(name === current), onclick: () => go({ tab: name, least: undefined }) }, text)));
    fill(byId("controls"), graph && controls(panes(), resolved(panes(), wishes), adjust));
    drawStage();
  });
}

function drawStage() {
  const { chosen, other, graph, findings, left_out } = scene;
  const notes = [
    (chosen?.stale || other?.stale) &&
      html("p", { class: "note" }, "The data have changed since this was computed. Running an analysis on it brings it up to date."),
  ];
  const hidden = chosen && left_out > 0 &&
    html("p", { class: "hint foot" }, `Not listed, as resting on fewer than ${access.min_actors} actors or named for a person: ${counted(left_out, "result")}.`);
  if (!graph?.states.length) {
    fill(byId("stage"), notes, findings && !chosen.withheld ? drawFindings(findings) : html("p", { class: "empty" }, whyEmpty()), hidden);
    fill(byId("details"));
    return;
  }
  const view = { ...resolved(panes(), wishes), picked };
  fill(byId("stage"), notes, drawPanes(panes(), view, pick), hidden);
  fill(byId("details"), details(panes(), view, pick));
}

function pick(names) {
  picked = names;
  keepingFocus(drawStage);
}

function whyEmpty() {
  if (!scene.dataset) return "There are no datasets yet. Post some events, or try pathloom demo.";
  if (!scene.chosen && scene.left_out) return `No network here rests on ${access.min_actors} or more actors.`;
  if (!scene.chosen) return "This dataset has no network yet. With the write token, run the analysis named network.";
  if (scene.chosen.withheld) return `This is withheld. ${scene.chosen.withheld}`;
  if (scene.chosen.stale && !scene.chosen.n_states) return "Its results were erased. Running an analysis builds it again.";
  return `No state here rests on ${access.min_actors} or more actors.`;
}

function submit(job, options) {
  // A job that takes a dataset builds or compares; only one that takes a network needs to be told which.
  const { dataset, chosen } = scene;
  const subject = job.takes === "network" && chosen ? { network: chosen.split ?? chosen.name } : {};
  return act(() => call(`jobs/${job.name}`, { dataset }, "POST", { ...options, ...subject }));
}

function showSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  byId("explorer").hidden = byId("sign-out").hidden = !signedIn;
}

function signOut(message) {
  forgetToken();
  clearTimeout(timer);
  latest += 1;
  scene = { datasets: [], networks: [] };
  for (const id of ["pickers", "controls", "tabs", "stage", "details", "launcher", "jobs"]) fill(byId(id));
  complain(message);
  showSignedIn(false);
  byId("token").focus();
}

async function signIn() {
  try {
    access = await call("access");
    fill(byId("launcher"), access.role === "write" && launcher(await call("catalog"), submit));
  } catch (error) {
    return signOut(error.message);
  }
  showSignedIn(true);
  await act();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(byId("token").value);
  byId("token").value = "";
  signIn();
});
byId("sign-out").addEventListener("click", () => signOut(""));
addEventListener("keydown", (event) => event.key === "Escape" && picked.length && pick([]));
addEventListener("hashchange", () => location.reload());
if (hasToken()) signIn();
else signOut("");
