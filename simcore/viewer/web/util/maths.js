// Arithmetic on numbers, points and sorted lists.

/** @import { Box, Point, Pose, Timed } from "../types.js" */

const MAX_COORDINATE = 10_000_000;

/** @param {number} value @param {number} min @param {number} max */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

/** @param {number} value @param {number} places */
export const round = (value, places = 2) => Number(value.toFixed(places));

/** @param {number} degrees */
export const radians = (degrees) => (degrees * Math.PI) / 180;

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Point} a @param {Point} b @param {number} t @returns {Point} */
export const lerp = (a, b, t) => [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t];

/** Returns the least of 1, 2, 5, 10, 20 and so on that is at least `value`. @param {number} value */
export function niceStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => power * factor >= value) ?? 10);
}

/** Rounds a point, and keeps it within the limit on coordinates. @param {Point} point @returns {Point} */
export function roundPoint(point, places = 2) {
  const [x, y] = point.map((value) => round(clamp(value, -MAX_COORDINATE, MAX_COORDINATE), places));
  return [x, y];
}

/** @param {Point} point @param {number} degrees @returns {Point} */
function rotate([x, y], degrees) {
  const [cos, sin] = [Math.cos(radians(degrees)), Math.sin(radians(degrees))];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** Converts a point of a body to one of the world. @param {Point} point @param {Pose} pose @returns {Point} */
export function toWorld(point, pose) {
  const [x, y] = rotate(point, pose.angle);
  return [x + pose.x, y + pose.y];
}

/** Converts a point of the world to one of a body. @param {Point} point @param {Pose} pose */
export const toLocal = ([x, y], pose) => rotate([x - pose.x, y - pose.y], -pose.angle);

/** @param {Box} a @param {Box} b */
export const boxesOverlap = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

/** @param {Box} a @param {Box} b @returns {Box} */
export function boxUnion(a, b) {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

/** Returns the point at `t` of a Bézier curve of any degree. @param {Point[]} controls @param {number} t */
export function bezierPoint(controls, t) {
  const row = [...controls];
  for (let count = row.length - 1; count > 0; count--) {
    for (let n = 0; n < count; n++) row[n] = lerp(row[n], row[n + 1], t);
  }
  return row[0];
}

/** Returns a Bézier curve as a polyline. @param {Point[]} controls */
export function flattenBezier(controls, steps = 24 * (controls.length - 1)) {
  return Array.from({ length: steps + 1 }, (_, step) => bezierPoint(controls, step / steps));
}

/**
 * Returns the index of the last item of a sorted list whose key is at most `value`, or -1.
 * @template T
 * @param {T[]} items @param {number} value @param {(item: T) => number} key
 */
export function bisect(items, value, key) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Returns the index of the last entry at or before a tick, or -1. @param {Timed<unknown>[]} entries @param {number} tick */
export const indexAtTick = (entries, tick) => bisect(entries, tick, (entry) => entry[0]);
