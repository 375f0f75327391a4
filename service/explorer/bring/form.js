// A form without a button: each change takes effect at once.

import { optionsForm } from "../asking/form.js";

/** @import { Field, Row } from "../types.js" */

/** @param {Field[]} fields @param {Row} values @param {string} id @param {(values: Row) => unknown} changed */
export function liveForm(fields, values, id, changed) {
  const form = optionsForm(fields, { values: { ...values }, id });
  form.element.addEventListener("change", ({ target }) => {
    // The choice "Something else" only opens the box beside its list.
    const box = target instanceof HTMLSelectElement && target.nextElementSibling;
    if (box instanceof HTMLInputElement && !box.hidden) box.focus();
    else changed(form.values());
  });
  return form.element;
}
