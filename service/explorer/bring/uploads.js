// Sending files to the app, and taking back those that were not loaded.

import { authorization } from "../api.js";

/** The ids of the uploads that no load has taken. @type {Set<string>} */
const waiting = new Set();

/**
 * Send a file, and give its id. `fetch` cannot tell how much has been sent, so this uses the older interface.
 * @param {File} file @param {(bytes: number) => void} sent @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
export function upload(file, sent, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `api/app/uploads?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Authorization", authorization());
    request.responseType = "json";
    request.upload.addEventListener("progress", (event) => sent(event.loaded));
    request.addEventListener("load", () => {
      if (request.status !== 201) return reject(new Error(request.response?.detail ?? request.statusText));
      waiting.add(request.response.id);
      resolve(request.response.id);
    });
    request.addEventListener("error", () =>
      reject(
        new Error(`${file.name} could not be sent. Check that it is a file, and that the app still runs.`),
      ),
    );
    request.addEventListener("abort", () => reject(new Error("The upload was cancelled.")));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * Leave files to a load while it runs, so that closing the page does not delete them under it.
 * @template T
 * @param {string[]} ids @param {() => Promise<T>} load
 */
export async function handedOver(ids, load) {
  for (const id of ids) waiting.delete(id);
  try {
    return await load();
  } catch (error) {
    for (const id of ids) waiting.add(id);
    throw error;
  }
}

/** Have the app delete the files that wait. It does so by itself in the end, if this fails. */
export function discardUploads() {
  const settings = { method: "DELETE", headers: { Authorization: authorization() }, keepalive: true };
  for (const id of waiting) fetch(`api/app/uploads/${id}`, settings).catch(() => {});
  waiting.clear();
}
