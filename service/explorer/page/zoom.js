// How large the network or the figure is shown.

import { button } from "../dom.js";
import { address, adjust } from "./address.js";

const LEVELS = [0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4];

export const zoomLevel = () => LEVELS.find((level) => String(level) === address().zoom) ?? 1;

/** @param {number} steps Inwards, or if negative outwards. */
export function zoomBy(steps) {
  const level = LEVELS[LEVELS.indexOf(zoomLevel()) + steps];
  if (level) adjust({ zoom: level === 1 ? undefined : String(level) });
}

export function zoomButtons() {
  const percent = `${100 * zoomLevel()}%`;
  return [
    button("−", () => zoomBy(-1), { id: "zoom-out", "aria-label": "Zoom out" }),
    button(percent, () => adjust({ zoom: undefined }), {
      id: "zoom-reset",
      "aria-label": `${percent}: reset`,
    }),
    button("+", () => zoomBy(1), { id: "zoom-in", "aria-label": "Zoom in" }),
  ];
}
