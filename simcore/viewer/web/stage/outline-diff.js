// Finds where the static shapes of two levels differ, edge by edge.

/** @import { Drawable, Point } from "../types.js" */
/** @typedef {{ along: Point, origin: Point, spans: [from: number, to: number][] }} Line The edges on one line. */

import { pathsOf, segment } from "./paths.js";

const PRECISION = 1e-3; // px

/** Groups edges by their role and their line, so that overlapping ones can be compared. @param {Drawable[]} drawables */
function linesOf(drawables) {
  /** @type {Map<string, Line>} */
  const lines = new Map();
  for (const { loops, properties } of drawables) {
    for (const [a, b] of loops.flatMap((loop) =>
      loop.map((point, n) => [point, loop[(n + 1) % loop.length]]),
    )) {
      const length = Math.hypot(b[0] - a[0], b[1] - a[1]);
      if (!length) continue;
      const [dx, dy] = [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
      const [from, offset] = [a[0] * dx + a[1] * dy, a[1] * dx - a[0] * dy];
      const key = [
        properties.role,
        ...[dx * 1e3, dy * 1e3, offset].map((n) => Math.round(n / PRECISION)),
      ].join();
      const line = lines.get(key) ?? { along: [dx, dy], origin: [-dy * offset, dx * offset], spans: [] };
      line.spans.push([from, from + length]);
      lines.set(key, line);
    }
  }
  for (const { spans } of lines.values()) spans.sort((a, b) => a[0] - b[0]);
  return lines;
}

/** Yields the parts of a span that none of some sorted spans covers. @param {[number, number]} span @param {Line["spans"]} covers */
function* uncovered([from, to], covers) {
  for (const [start, end] of covers) {
    if (start >= to) break;
    if (start - from > PRECISION) yield [from, start];
    from = Math.max(from, end);
  }
  if (to - from > PRECISION) yield [from, to];
}

/** Returns the parts of some shapes' outlines that other shapes lack. @param {Drawable[]} drawables @param {Drawable[]} others */
export function outlineDifference(drawables, others) {
  const [path, otherLines] = [new Path2D(), linesOf(others)];
  for (const [key, { along, origin, spans }] of linesOf(drawables)) {
    /** @param {number} t @returns {Point} */
    const pointAt = (t) => [origin[0] + along[0] * t, origin[1] + along[1] * t];
    for (const span of spans) {
      for (const [from, to] of uncovered(span, otherLines.get(key)?.spans ?? []))
        segment(pointAt(from), pointAt(to), path);
    }
  }
  const otherRounds = new Set(others.flatMap(({ lines }) => lines.map((line) => JSON.stringify(line))));
  for (const drawable of drawables) {
    const lines = drawable.lines.filter((line) => !otherRounds.has(JSON.stringify(line)));
    if (lines.length) path.addPath(pathsOf({ ...drawable, loops: [], lines }).outline);
  }
  return path;
}
