// Lists what a frame shows, and finds what is at a point.

/** @import { Frame } from "../run/frame.js" */
/** @import { Item, Point } from "../types.js" */

import { contextOf, element } from "../util/dom.js";
import { distance, toLocal } from "../util/maths.js";
import { pathsOf } from "./paths.js";

export const MARKER_RADIUS = 6; // On screen, of a body whose shape is not known.
const PICK_RADIUS = 8; // On screen.

const hitTester = contextOf(element("canvas"));

/**
 * Returns what a frame shows, back to front. A trace has no shapes, so it borrows those of the other run.
 * @param {Frame} frame @param {Frame} [other]
 */
export function itemsOf(frame, other) {
  /** @type {Item[]} */
  const items = [];
  const source = frame.run.level || !other ? frame : other;
  for (const drawable of source.run.drawables) {
    const { body } = drawable;
    const pose = frame.poses.get(body);
    if (!drawable.moves) {
      if (source.has(drawable)) items.push({ body, drawable });
    } else if (pose && (source !== frame || frame.has(drawable))) items.push({ body, drawable, pose });
  }
  for (const [body, pose] of frame.poses) {
    if (!source.run.drawablesOf.get(body)?.[0].moves) items.push({ body, pose });
  }
  return items;
}

/**
 * Returns the frontmost item at a point, or failing that near it.
 * @param {Item[]} items @param {Point} point @param {number} pixel The size of a screen pixel in the world.
 */
export function itemAt(items, point, pixel) {
  /** @param {Item} item @param {number} margin */
  function isHit({ drawable, pose }, margin) {
    const local = pose ? toLocal(point, pose) : point;
    if (!drawable) return distance(local, [0, 0]) <= MARKER_RADIUS * pixel + margin;
    const { outline } = pathsOf(drawable);
    if (hitTester.isPointInPath(outline, ...local)) return true;
    hitTester.lineWidth = 2 * margin;
    return margin > 0 && hitTester.isPointInStroke(outline, ...local);
  }
  return (
    items.findLast((item) => isHit(item, 0)) ?? items.findLast((item) => isHit(item, PICK_RADIUS * pixel))
  );
}
