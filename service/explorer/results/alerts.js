// The alerts of a course, or of all courses, newest first.

import { hint, html, link } from "../dom.js";
import { go, OFF_THE_NETWORK, OFF_THE_TAB } from "../page/address.js";
import { firstOf } from "../page/scene.js";
import { dayName } from "../wording.js";

/** @import { Row, Scene } from "../types.js" */

/** @param {Scene} scene */
export function alertList(scene) {
  const { alerts, chosen } = scene;
  const items = alerts.map((alert) => alertItem(alert, scene));
  return html(
    "article",
    { id: "alerts" },
    html("h2", {}, `Alerts of ${chosen?.course_name ?? scene.dataset}`),
    items.length ? html("ul", {}, items) : hint("None so far. The analysis “Alerts” looks for them."),
  );
}

/** @param {Row} alert @param {Scene} scene */
function alertItem(alert, { entries, chosen, weeks }) {
  const network = alert.course && alert.course !== chosen?.course ? firstOf(entries, alert.course) : chosen;
  const hasWeek = network === chosen && weeks.some(({ week }) => week === alert.week);
  const ends = [alert.source, alert.target].filter(Boolean);
  const view = {
    ...OFF_THE_NETWORK,
    ...OFF_THE_TAB,
    network: network?.name,
    week: hasWeek ? alert.week : undefined,
    ...(ends.length > 0 && { picked: JSON.stringify(ends), panel: "details" }),
  };
  return html(
    "li",
    {},
    hint(
      `Week of ${dayName(alert.week)} `,
      alert.resolved && html("span", { class: "badge done" }, "resolved"),
    ),
    html("p", { class: "sentence" }, alert.text),
    [alert.details].flat().map((text) => text && html("p", {}, text)),
    alert.trust && hint(alert.trust),
    network && link(hasWeek ? "See that week" : "See the network", () => go(view)),
  );
}
