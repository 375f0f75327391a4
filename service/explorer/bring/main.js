// The screens of `pathloom app` that bring data in. The explorer opens them with `bring`.

import { call } from "../api.js";
import { awaiting, fill, html } from "../dom.js";
import { startScreen } from "./start.js";
import { discardUploads } from "./uploads.js";

/** @import { Offer, Visit } from "./types.js" */

/**
 * @param {HTMLElement} element
 * @param {{dataset?: string, datasets: string[], done: Visit["done"]}} opened `dataset` is the one in view.
 */
export function bring(element, { dataset, datasets, done }) {
  const page = html("div", { class: "bring" });
  /** @param {Offer} offer */
  const begin = (offer) => {
    /** @type {Visit} */
    const visit = {
      offer,
      datasets: [...datasets],
      show(title, ...content) {
        const heading = html("h2", { tabindex: -1 }, title);
        fill(page, heading, content);
        heading.focus();
      },
      start: (chosen, problem) => startScreen(visit, chosen, problem),
      // A load goes on when the user leaves, and its end must not take them from where they are by then.
      done: (view) => page.isConnected && done(view),
    };
    visit.start(dataset);
    return page;
  };
  fill(
    element,
    awaiting(() => call("app/kinds"), begin),
  );
  const leaving = new MutationObserver(() => {
    leaving.disconnect();
    discardUploads();
  });
  leaving.observe(element, { childList: true });
}

addEventListener("pagehide", discardUploads);
