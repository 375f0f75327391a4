// The list of jobs with their progress, and the form that submits one.

import { fill, html, prose, select, words } from "./dom.js";

export const isOpen = (job) => job.status === "queued" || job.status === "running";

export function drawJobs(jobs, cancel) {
  if (!jobs.length) return html("p", { class: "hint" }, "No job has been submitted yet.");
  return html("ul", {}, jobs.map((job) => {
    const time = new Date(job.ended ?? job.started ?? job.submitted).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const { description, total, done } = job.progress ?? {};
    // Progress may redraw the list in the middle of a click, so the press itself counts.
    const stop = (event) => event.button === 0 && cancel(job);
    return html("li", { "data-job": job.id },
      html("span", { class: `badge ${job.status}` }, job.cancelling ? "cancelling" : job.status),
      html("strong", {}, job.schedule ?? job.job),
      html("p", { class: "hint" }, `${job.dataset} · ${description ?? time}`),
      job.status === "running" && html("progress", total ? { max: total, value: done } : {}),
      job.error && html("p", { class: "note" }, prose(job.error)),
      cancel && isOpen(job) && html("button", { class: "link", onpointerdown: stop, onclick: stop }, "Cancel"));
  }));
}

/** `submit` is given the catalog's entry and the options that were filled in. The service checks them. */
export function launcher(catalog, submit) {
  const fields = html("div");
  let job;
  const choose = (name) => {
    job = catalog.find((one) => one.name === name);
    const options = Object.entries(job.options.properties ?? {}).filter(([own, { type }]) => own !== "network" && type !== "object");
    fill(fields,
      html("p", { class: "hint" }, job.summary),
      options.length > 0 && html("details", {}, html("summary", {}, "Options"), options.map(field)));
  };
  const send = (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].filter(([, text]) => text.trim());
    const value = (name, text) => (job.options.properties[name].type === "array" ? text.split(",").map((one) => one.trim()) : text);
    submit(job, Object.fromEntries(given.map(([name, text]) => [name, value(name, text)])));
  };
  const form = html("form", { onsubmit: send },
    html("div", { class: "row" },
      select("job", "Analysis", catalog.map(({ name }) => [name, name]), "bootstrap", choose), html("button", {}, "Run")),
    fields);
  choose("bootstrap");
  return form;
}

function field([name, schema]) {
  const choices = schema.enum ?? (schema.type === "boolean" && [true, false]);
  const usual = String(schema.default ?? "");
  const input = choices
    ? html("select", { name }, choices.map((one) => html("option", { value: String(one) === usual ? "" : String(one), selected: String(one) === usual }, String(one))))
    : html("input", { name, placeholder: usual });
  return html("label", { title: schema.description }, html("span", {}, words(name)), input);
}
