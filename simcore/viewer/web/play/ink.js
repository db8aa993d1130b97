// How much ink is left, and why a stroke was refused or cut short.

/** @import { Run } from "../run/run.js" */
/** @import { GameEvent, LevelData, Point } from "../types.js" */

import { $, setText } from "../util/dom.js";
import { distance, indexAtTick } from "../util/maths.js";

const REFUSALS = new Map([
  ["outside_area", "That is outside the pen's area"],
  ["blocked", "Something is in the way"],
  ["no_draw", "Nothing may be drawn here"],
  ["no_ink", "The ink has run out"],
  ["no_strokes", "There are no strokes left"],
  ["too_short", "The stroke is too short"],
  ["busy", "Another stroke is being drawn"],
]);

/** @param {Point[]} line */
export const lineLength = (line) =>
  line.slice(1).reduce((sum, point, n) => sum + distance(line[n], point), 0);

/** Returns the ink and the strokes that are left at a tick, which may be Infinity. @param {Run} run @param {number} tick */
export function inkLeft({ level, events }, tick) {
  const left = { ink: level?.pen.ink ?? Infinity, strokes: level?.pen.strokes ?? Infinity };
  for (const [, event] of events.slice(0, indexAtTick(events, tick) + 1)) {
    if (event.type !== "stroke_added") continue;
    left.ink -= Number(event.length);
    left.strokes--;
  }
  return left;
}

/** Fills in the ink gauge. @param {Run} run @param {number} tick @param {number} drawing The length of an unfinished stroke. */
export function showInk(run, tick, drawing) {
  const { ink = null, strokes = null } = run.level?.pen ?? {};
  $("ink").hidden = (ink === null && strokes === null) || strokes === 0;
  if ($("ink").hidden) return;
  const left = inkLeft(run, tick);
  const remaining = Math.max(left.ink - drawing, 0);
  const words = [
    ink !== null && `${Math.round(remaining)} of ${ink} px of ink`,
    strokes !== null && `${left.strokes} of ${strokes} stroke${strokes === 1 ? "" : "s"}`,
  ];
  setText($("ink-text"), `${words.filter(Boolean).join(", ")} left`);
  $("ink-meter").hidden = ink === null;
  $("ink-meter").value = ink ? remaining / ink : 0;
}

/** @param {GameEvent} event */
export const describeRefusal = ({ reason }) => REFUSALS.get(String(reason)) ?? `Refused: ${reason}`;

/**
 * Says what stopped a stroke that ended before the pointer did.
 * @param {GameEvent} stroke Its `stroke_added` event. @param {number} inkBefore @param {LevelData["pen"]} pen
 */
export function describeCut(stroke, inkBefore, { area, width, strokeInk }) {
  const [[x, y], length] = [/** @type {Point} */ (stroke.end), Number(stroke.length)];
  if (Math.min(x - area[0], y - area[1], area[2] - x, area[3] - y) <= width / 2 + 0.01) {
    return "Cut at the edge of the pen's area";
  }
  const thinned = 0.97; // A stroke is thinned once it is drawn, which makes it a little shorter.
  if (length >= thinned * inkBefore) return "Cut: the ink has run out";
  if (length >= thinned * (strokeInk ?? Infinity)) return `Cut: a stroke may be only ${strokeInk} px long`;
  return "Cut: something is in the way";
}
