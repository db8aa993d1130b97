// Builds canvas paths.

/** @import { Box, Drawable, Point } from "../types.js" */
/** @typedef {Record<"outline" | "spokes" | "symbols", Path2D>} Paths The spokes show how discs have turned. */

/** @type {WeakMap<Drawable, Paths>} */
const cache = new WeakMap();

/** @param {Point[]} points */
export function polyline(points, path = new Path2D()) {
  if (!points.length) return path;
  path.moveTo(...points[0]);
  // A lone point is joined to itself, so that round caps make a dot of it.
  for (let n = Math.min(1, points.length - 1); n < points.length; n++) path.lineTo(...points[n]);
  return path;
}

/** @param {Point} from @param {Point} to */
export const segment = (from, to, path = new Path2D()) => polyline([from, to], path);

/** @param {Box} box */
export function rectangle([x0, y0, x1, y1], path = new Path2D()) {
  path.rect(x0, y0, x1 - x0, y1 - y0);
  return path;
}

/** @param {Point} centre @param {number} radius */
export function disc([x, y], radius, path = new Path2D()) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** @param {Point} a @param {Point} b @param {number} radius @param {Path2D} path */
function capsule([ax, ay], [bx, by], radius, path) {
  const across = Math.atan2(by - ay, bx - ax) + Math.PI / 2;
  path.moveTo(ax + radius * Math.cos(across), ay + radius * Math.sin(across));
  path.arc(ax, ay, radius, across, across + Math.PI);
  path.arc(bx, by, radius, across + Math.PI, across + 2 * Math.PI);
  path.closePath();
}

/** @param {Drawable} drawable @returns {Paths} */
function buildPaths({ loops, lines, symbols }) {
  const [outline, spokes] = [new Path2D(), new Path2D()];
  for (const loop of loops) polyline(loop, outline).closePath();
  for (const [points, radius] of lines) {
    const [x, y] = points[0];
    if (points.length === 1) {
      disc([x, y], radius, outline);
      segment([x + radius / 2, y], [x + radius, y], spokes);
    }
    for (let n = 1; n < points.length; n++) capsule(points[n - 1], points[n], radius, outline);
  }
  return { outline, spokes, symbols: symbols.reduce((path, line) => polyline(line, path), new Path2D()) };
}

/** Returns a drawable's paths. The outline holds every piece that collides. @param {Drawable} drawable */
export function pathsOf(drawable) {
  const paths = cache.get(drawable) ?? buildPaths(drawable);
  cache.set(drawable, paths);
  return paths;
}
