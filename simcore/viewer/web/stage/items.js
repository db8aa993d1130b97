// Lists what a frame shows, and finds what is at a point.

/** @import { Frame } from "../run/frame.js" */
/** @import { Item, Point } from "../types.js" */
/** @import { Paths } from "./paths.js" */

import { contextOf, element } from "../util/dom.js";
import { toLocal } from "../util/maths.js";
import { disc, pathsOf, rectangle, segment } from "./paths.js";

const MARKER_RADIUS = 6; // On screen, of a body whose shape is not known.
const PICK_RADIUS = 8; // On screen.

const NOTHING = new Path2D();
const hitTester = contextOf(element("canvas"));

/**
 * Returns what a frame shows, back to front. A trace has no shapes, so it borrows those of the other run.
 * @param {Frame} frame @param {Frame} [other]
 */
export function itemsOf(frame, other) {
  const source = frame.run.level || !other ? frame : other;
  /** @type {Item[]} */
  const statics = source.run.statics
    .filter((one) => source.has(one))
    .map((drawable) => ({ body: drawable.body, drawable }));
  /** @type {Item[]} */
  const moving = [];
  for (const [body, pose] of frame.poses) {
    const drawables = source.run.drawablesOf.get(body)?.filter(({ moves }) => moves) ?? [];
    for (const drawable of drawables)
      if (source !== frame || frame.has(drawable)) moving.push({ body, drawable, pose });
    if (!drawables.length) moving.push({ body, pose, size: frame.sizeOf(body) ?? other?.sizeOf(body) });
  }
  return statics.concat(moving.sort(backToFront));
}

/** Boxes go from the largest to the smallest, so that each can be seen. @param {Item} a @param {Item} b */
function backToFront(a, b) {
  if (a.drawable && b.drawable) return a.drawable.key - b.drawable.key;
  const [areaA, areaB] = [a, b].map(({ drawable, size = [0, 0] }) =>
    drawable ? Infinity : size[0] * size[1],
  );
  return areaB - areaA;
}

/**
 * Returns an item's paths: its drawable's, or else its box, or else a dot.
 * @param {Item} item @param {number} pixel The size of a screen pixel in the world. @returns {Paths}
 */
export function pathsOfItem({ drawable, size }, pixel) {
  if (drawable) return pathsOf(drawable);
  if (size?.some(Boolean)) {
    return {
      outline: rectangle([-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2]),
      spokes: NOTHING,
      symbols: NOTHING,
    };
  }
  return {
    outline: disc([0, 0], MARKER_RADIUS * pixel),
    spokes: segment([0, 0], [MARKER_RADIUS * pixel, 0]),
    symbols: NOTHING,
  };
}

/**
 * Returns the frontmost item at a point, or failing that near it.
 * @param {Item[]} items @param {Point} point @param {number} pixel The size of a screen pixel in the world.
 */
export function itemAt(items, point, pixel) {
  /** @param {Item} item @param {boolean} orNear */
  function isHit(item, orNear) {
    const [local, { outline }] = [item.pose ? toLocal(point, item.pose) : point, pathsOfItem(item, pixel)];
    return orNear ? hitTester.isPointInStroke(outline, ...local) : hitTester.isPointInPath(outline, ...local);
  }
  hitTester.lineWidth = 2 * PICK_RADIUS * pixel;
  return items.findLast((item) => isHit(item, false)) ?? items.findLast((item) => isHit(item, true));
}
