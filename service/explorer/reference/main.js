// The OpenAPI document as a page. Each route has an address of its own.

import { byId, fill, html, link, messageOf, note } from "../dom.js";
import { operation, paragraphs } from "./operation.js";

/** @import { Row } from "../types.js" */

/** @param {Row} api */
function reference({ info, paths, tags = [] }) {
  /** @type {Row[]} */
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, own]) => ({ path, method, ...own })),
  );
  const topics = [...new Set(operations.map((one) => one.tags[0]))];
  /** @param {string} topic */
  const section = (topic) => [
    html("h2", { id: topic }, topic),
    paragraphs(tags.find((/** @type {Row} */ tag) => tag.name === topic)?.description),
    operations.filter((one) => one.tags[0] === topic).map(operation),
  ];
  const contents = topics.map((topic) => html("a", { href: `#${topic}` }, topic));
  return [
    html("p", { class: "sentence" }, info.summary),
    html("nav", { class: "buttons", "aria-label": "Contents" }, contents),
    paragraphs(info.description),
    topics.map(section),
  ];
}

function showLinked() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
}

async function load() {
  try {
    fill(byId("reference"), reference(await (await fetch("openapi.json")).json()));
    showLinked();
  } catch (error) {
    fill(
      byId("reference"),
      note(`The API's description did not come: ${messageOf(error)} `, link("Try again", load)),
    );
  }
}

addEventListener("hashchange", showLinked);
load();
