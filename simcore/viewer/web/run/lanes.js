// The ticks for which each input is held, as the timeline's lanes show them.

/** @import { LaneEvent } from "../types.js" */
/** @typedef {{ spans: [from: number, to: number][], held: Set<string> }} Lane */

/** Adds a press, a release or a tap to its lane. @param {Map<string, Lane>} lanes @param {LaneEvent} event */
export function addLaneEvent(lanes, [tick, name, action, key]) {
  const lane = lanes.get(name) ?? { spans: [], held: new Set() };
  const { spans, held } = lane;
  lanes.set(name, lane);
  if (action === "up") {
    if (held.delete(key) && !held.size) spans[spans.length - 1][1] = tick;
  } else {
    if (!held.size) spans.push([tick, action === "tap" ? tick : Infinity]);
    if (action === "down") held.add(key);
  }
}
