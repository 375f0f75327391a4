// Joins the parts: it signs in, keeps asking the service what is new, and draws what the address names.

import { call, forgetToken, hasToken, isRefusal } from "./api.js";
import { drawJobs } from "./asking/jobs.js";
import { followUp, onSubmitted } from "./asking/running.js";
import { byId, fill, messageOf, region } from "./dom.js";
import { address, adjust, go, onAddress, open, record } from "./page/address.js";
import { fetchJobs, fetchListing, isOpen } from "./page/listing.js";
import { pickers } from "./page/pickers.js";
import { complain, reportOutage } from "./page/problem.js";
import { fetchScene } from "./page/scene.js";
import { acceptInvitation, askToSignIn, isInvited } from "./page/session.js";
import { drawSide } from "./page/side.js";
import { drawStage } from "./page/stage.js";

/** @import { Access, Job, Listing } from "./types.js" */

const BUSY_MS = 400;
const IDLE_MS = 3000;
const SCREENS = ["sign-in", "bring", "explorer"];

const drawPickers = region(byId("pickers"));

/** @type {Access | undefined} */
let access;
/** @type {Listing | undefined} */
let listing;
let listedAt = 0;
let timer = 0;
// An answer that a later request overtook is dropped.
let latestPoll = 0;
let latestDraw = 0;

/** @param {string} name */
function showScreen(name) {
  for (const screen of SCREENS) byId(screen).hidden = screen !== name;
  byId("pickers").hidden = name !== "explorer";
  byId("add-data").hidden = name !== "explorer" || !access?.app;
  byId("leave-data").hidden = name !== "bring" || !listing?.datasets.length;
  byId("sign-out").hidden = name === "sign-in" || Boolean(access?.app);
}

/** @param {Job[]} jobs */
const endedIds = (jobs) => String(jobs.filter((job) => !isOpen(job)).map((job) => job.id));

/** Ask the service what there is now, and draw it. */
async function poll() {
  const turn = ++latestPoll;
  clearTimeout(timer);
  try {
    if (isInvited()) await acceptInvitation();
    if (!hasToken()) return signOut("");
    access ??= /** @type {Access} */ (await call("access"));
    const jobs = await fetchJobs(access);
    const isFresh = Date.now() - listedAt < IDLE_MS;
    // While a job only makes progress, its results need not be listed twice a second.
    const kept = isFresh && listing && isListed() && endedIds(jobs) === endedIds(listing.jobs) && listing;
    const next = kept ? { ...kept, jobs } : await fetchListing(access, address().dataset, jobs);
    if (turn !== latestPoll) return;
    if (!kept) listedAt = Date.now();
    listing = next;
    record({ dataset: address().dataset ?? listing.dataset });
    drawJobs(listing, access);
    await followUp(listing);
    await draw();
  } catch (error) {
    if (turn !== latestPoll) return;
    if (isRefusal(error, 401)) return signOut(hasToken() ? refusedToken() : messageOf(error));
    reportOutage(messageOf(error));
  }
  if (turn === latestPoll && !document.hidden) {
    timer = setTimeout(poll, listing?.jobs.some(isOpen) ? BUSY_MS : IDLE_MS);
  }
}

const isListed = () => listing?.dataset === address().dataset;

const refusedToken = () =>
  access
    ? "You have been signed out."
    : "That is not one of this service's tokens, or it is no longer valid.";

/** Draw what the address names. */
async function draw() {
  if (!access || !listing || !isListed()) return;
  const turn = ++latestDraw;
  if (access.app && (address().screen === "bring" || !listing.datasets.length)) return showBring(listing);
  byId("stage").ariaBusy = "true";
  try {
    const scene = await fetchScene(listing, access);
    if (turn !== latestDraw) return;
    const { datasets, dataset, version, chosen, beside, week } = scene;
    if (chosen) record({ network: chosen.name });
    document.title = [chosen?.title, dataset, "Pathloom"].filter(Boolean).join(" · ");
    showScreen("explorer");
    fill(byId("bring"));
    drawPickers([datasets, dataset, version, chosen?.name, beside?.name, week], () => pickers(scene));
    drawStage(scene);
    drawSide(scene);
    reportOutage("");
  } catch (error) {
    if (turn === latestDraw) reportOutage(messageOf(error));
  }
  if (turn === latestDraw) byId("stage").ariaBusy = "false";
}

/**
 * The screens for bringing data, which only `pathloom app` has.
 * @param {Listing} listing
 */
async function showBring({ dataset, datasets }) {
  // The address names the screen, so that it stays when the first dataset appears in the middle of a load.
  record({ screen: "bring" });
  const wasShown = !byId("bring").hidden;
  showScreen("bring");
  reportOutage("");
  if (wasShown) return;
  const { bring } = await import("./bring/main.js");
  bring(byId("bring"), {
    dataset: datasets.find((name) => name === dataset),
    datasets,
    done(/** @type {{dataset?: string, network?: string}} */ view) {
      listing = undefined;
      byId("bring").hidden = true;
      open({ dataset: view.dataset, network: view.network });
    },
  });
}

/** @param {string} why */
function signOut(why) {
  forgetToken();
  access = undefined;
  listing = undefined;
  latestDraw += 1;
  reportOutage("");
  complain(why);
  showScreen("sign-in");
  askToSignIn(poll);
}

byId("add-data").addEventListener("click", () => go({ screen: "bring" }));
byId("leave-data").addEventListener("click", () => go({ screen: undefined }));
byId("sign-out").addEventListener("click", () => {
  forgetToken();
  location.reload(); // so that nothing that was read stays in the page
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && address().picked && !document.querySelector("dialog"))
    adjust({ picked: undefined });
});
document.addEventListener("visibilitychange", () => access && !document.hidden && poll());
onAddress(() => {
  if (isInvited()) location.reload();
  else if (listing && isListed()) draw();
  else poll();
});
onSubmitted(poll);
poll();
