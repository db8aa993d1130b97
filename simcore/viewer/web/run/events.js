// How an event is worded and coloured.

/** @import { GameEvent } from "../types.js" */

import { palette } from "../util/data.js";

const { goal, hazard, pickup, zone } = palette.roles;
const COLOURS = new Map([
  ["won", goal],
  ["lost", hazard],
  ["crushed", hazard],
  ["out", hazard],
  ["stroke_refused", hazard],
  ["place_refused", hazard],
  ["placed", palette.accent],
  ["stroke_added", palette.ink],
  ["pickup", pickup],
  ["touch", zone],
  ["jump", palette.joint],
  ["land", palette.guide],
]);

/** @param {GameEvent} event */
export const eventColour = (event) => COLOURS.get(event.type) ?? palette.markers[3];

/** Returns the bodies and the reason that an event names. @param {GameEvent} event */
export function eventDetail({ body, bodies, reason }) {
  return [body, bodies, reason]
    .flat()
    .filter((word) => typeof word === "string")
    .join(", ");
}
