// Handing a file to the browser's downloads.

import { request } from "../api.js";
import { byId, fill, html } from "../dom.js";
import { attempt } from "../page/problem.js";

/** @import { Row } from "../types.js" */

const KEPT_MS = 60_000;

/** @param {Blob} content @param {string} name */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  fill(byId("status"), `Saved ${name}.`);
}

/**
 * Save what a route answers, under the name that it gives. With a body, the request is a POST.
 * @param {string} path @param {Row} parameters @param {Row} [body]
 */
export function saveFrom(path, parameters, body) {
  return attempt(async () => {
    const response = await request(path, parameters, body ? "POST" : "GET", body);
    const header = response.headers.get("Content-Disposition") ?? "";
    save(await response.blob(), decodeURIComponent(header.split("UTF-8''")[1]));
  });
}
