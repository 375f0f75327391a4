// Dialogs. Each is modal, so the browser keeps the focus inside it and gives it back afterwards.

import { button, fill, html, messageOf, note, prose } from "../dom.js";

/** @import { Child } from "../types.js" */

/**
 * Show a form until `submit` has accepted it, or the user gives up. What `submit` throws is shown in the form.
 * @param {string} title @param {Child} content @param {string} yes The text of the button that accepts.
 * @param {() => Promise<boolean> | boolean} submit Says whether the dialog is finished.
 * @returns {Promise<boolean>} Whether it was accepted.
 */
export function showForm(title, content, yes, submit) {
  const refusal = html("div", { role: "alert" });
  const accept = html("button", {}, yes);
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (accept.ariaDisabled === "true") return; // the second click of a double click
    accept.ariaDisabled = "true";
    fill(refusal);
    try {
      if (await submit()) return dialog.close("accepted");
    } catch (error) {
      fill(refusal, note(prose(messageOf(error))));
    }
    accept.ariaDisabled = "false";
  };
  const cancel = button("Cancel", () => dialog.close());
  /** @type {HTMLDialogElement} */
  const dialog = html(
    "dialog",
    { "aria-label": title },
    html(
      "form",
      { onsubmit, novalidate: true },
      html("h2", {}, title),
      html("div", { class: "body" }, content),
      refusal,
      html("div", { class: "actions" }, cancel, accept),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "accepted");
    });
  });
}

/**
 * Ask before something that cannot be undone. The focus begins on Cancel.
 * @param {string} title @param {string[]} sentences @param {string} yes
 */
export function confirmed(title, sentences, yes) {
  const paragraphs = sentences.map((sentence) => html("p", {}, prose(sentence)));
  return showForm(title, paragraphs, yes, () => true);
}
