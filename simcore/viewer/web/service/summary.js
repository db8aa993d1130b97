// The parts with which a stored replay is shown, in a result and in the list.

/** @import { Summary } from "./types.js" */

import { element, setChip } from "../util/dom.js";
import { urlOf } from "./client.js";

/** @param {string} text @param {string} [tone] */
export function chip(text, tone) {
  const created = element("span", { className: "chip" });
  setChip(created, text, tone);
  return created;
}

/** @param {Summary} summary */
export const outcomeChip = ({ outcome, ticks }) => chip(`${outcome} at tick ${ticks}`, outcome);

/** @param {Summary} summary */
export const titleOf = ({ name, id }) => name ?? id.slice(0, 8);

/** The viewer opens in a tab of its own, so that what was typed and ticked stays. @param {Summary} summary */
export function replayLinks({ id }) {
  const file = urlOf(`/v1/replays/${id}`);
  return element(
    "span",
    { className: "row" },
    element("a", { className: "button", href: `${file}/view#play`, target: "_blank" }, "Watch"),
    element("a", { className: "button", href: file }, "Download"),
  );
}
