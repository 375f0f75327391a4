// Choosing files, by dropping them or in the system's dialog.

import { html } from "../dom.js";

/** @import { Child } from "../types.js" */

/**
 * An area on which files can be dropped, and which opens the dialog when it is pressed.
 * @param {string} id @param {Child} text @param {(files: File[]) => unknown} chosen
 */
export function dropArea(id, text, chosen) {
  const input = html("input", { id, type: "file", multiple: true, class: "unseen" });
  const area = html("label", { class: "drop" }, input, text);
  /** @param {FileList | null | undefined} files */
  const take = (files) => files?.length && chosen([...files]);
  input.addEventListener("change", () => take(input.files));
  area.addEventListener("dragover", (event) => {
    event.preventDefault();
    area.classList.add("over");
  });
  area.addEventListener("dragleave", () => area.classList.remove("over"));
  area.addEventListener("drop", (event) => {
    event.preventDefault();
    area.classList.remove("over");
    take(event.dataTransfer?.files);
  });
  return area;
}

// A browser would leave the page to show a file that was dropped beside the area.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => document.querySelector(".drop") && event.preventDefault());
}
