// What an engine's reader fills in at each tick: where each node is, and what it draws.

/** @import { Item, Look, Matrix, Pose, Rect, Step } from "./types.js" */

import { hashedLook, placed } from "./looks.js";

export class Stage {
  /** Has each node that is in the scene. @type {Map<object, Pose | undefined>} */
  poses = new Map();
  /** @type {Item[]} */ items = [];
  view = [0, 0]; // The point among the poses that is at the window's top left.

  /** @param {boolean} lists Whether the items are wanted. */
  constructor(lists) {
    this.lists = lists;
  }

  /** Gives a node its pose. The matrix leaves out the camera's scroll, so that the ground stands still.
   * @param {object} node @param {Matrix} matrix @param {Rect} rect */
  place(node, [a, b, c, d, x, y], [left, top, width, height]) {
    const [u, v] = [left + width / 2, top + height / 2];
    const degrees = b ? (Math.atan2(b, a) * 180) / Math.PI : 0;
    this.poses.set(node, [
      a * u + c * v + x,
      b * u + d * v + y,
      degrees,
      Math.hypot(a, b) * width,
      Math.hypot(c, d) * height,
    ]);
  }

  /** @param {Look} look @param {Matrix} matrix @param {Rect} rect @param {Step[]} effects */
  draw(look, matrix, rect, effects) {
    const item = placed(look, matrix, rect, effects);
    if (item?.look[4] && item.look[5] && (look[0] !== "text" || look[1].trim())) this.items.push(item);
  }

  /** Draws something of unknown size, such as a mesh. @param {string} name @param {unknown} content @param {Matrix} matrix @param {Step[]} effects */
  drawHashed(name, content, matrix, effects) {
    const shape = matrix.slice(0, 4).map((value) => Math.round(100 * value));
    const item = placed(hashedLook(name, [content, shape]), matrix, [0, 0, 0, 0], effects);
    if (item) this.items.push(item);
  }
}

/** Returns where the bones of a Spine skeleton are, to be hashed. @param {any} skeleton */
export function bonesOf(skeleton) {
  const places = [];
  for (const bone of Array.isArray(skeleton?.bones) ? skeleton.bones : [])
    places.push(Math.round(bone.worldX), Math.round(bone.worldY));
  return places;
}

/** Returns the numbers and texts in an engine's data, to be hashed. @param {any} value @param {number} [depth] @returns {unknown} */
export function plainParts(value, depth = 5) {
  if (!value || typeof value !== "object" || ArrayBuffer.isView(value))
    return typeof value === "function" ? 0 : value;
  if (Array.isArray(value)) return value.map((item) => plainParts(item, depth));
  if (!depth || value._events || value instanceof Node) return 0;
  const keys = Object.keys(value).filter((key) => !/^_|id$|dirty|cache|^gl/i.test(key));
  return keys.map((key) => plainParts(value[key], depth - 1));
}
