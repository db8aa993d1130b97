// A curve of joined cubic segments, which passes through its anchors. Every edit returns a new list.

/** @import { Point } from "../types.js" */
/**
 * @typedef {object} Anchor
 * @property {Point} at
 * @property {Point} before The handle of the segment that ends here.
 * @property {Point} after The handle of the segment that starts here.
 * @property {"auto" | "smooth" | "corner"} join An automatic one is smooth, and follows its neighbours.
 */
/** @typedef {"at" | "before" | "after"} Part */

import { bezierPoint, distance, lerp } from "../util/maths.js";

const PIECES_PER_DEGREE = 2; // Cubic segments that stand in for a curve of a higher degree.

/** @param {Point} point @param {Point} from @param {Point} to @returns {Point} */
const shifted = (point, from, to, scale = 1) => [
  point[0] + (to[0] - from[0]) * scale,
  point[1] + (to[1] - from[1]) * scale,
];

/** Returns the control points of each segment. @param {Anchor[]} anchors @returns {Point[][]} */
export const segmentsOf = (anchors) =>
  anchors.slice(1).map((end, n) => [anchors[n].at, anchors[n].after, end.before, end.at]);

/** Points each automatic anchor's handles along the line between its neighbours. @param {Anchor[]} anchors */
function withAutomaticHandles(anchors) {
  return anchors.map((anchor, n) => {
    if (anchor.join !== "auto") return anchor;
    const [previous, next] = [anchors[n - 1] ?? anchor, anchors[n + 1] ?? anchor];
    const chord = distance(previous.at, next.at) || 1;
    /** @param {Anchor} neighbour A third of the way to it, so that uneven spacing makes no loop. */
    const reach = (neighbour) => distance(anchor.at, neighbour.at) / 3 / chord;
    const before = shifted(anchor.at, next.at, previous.at, reach(previous));
    return { ...anchor, before, after: shifted(anchor.at, previous.at, next.at, reach(next)) };
  });
}

/** @param {Anchor[]} anchors @param {Point} at */
export const append = (anchors, at) =>
  withAutomaticHandles([...anchors, { at, before: at, after: at, join: "auto" }]);

/** @param {Anchor[]} anchors @param {number} index */
export const remove = (anchors, index) => withAutomaticHandles(anchors.toSpliced(index, 1));

/**
 * Moves an anchor with its handles, or one handle. On a smooth anchor the other handle stays in line.
 * @param {Anchor[]} anchors @param {number} index @param {Part} part @param {Point} to
 */
export function move(anchors, index, part, to) {
  const old = anchors[index];
  const anchor = { ...old, [part]: to };
  if (part === "at") {
    anchor.before = shifted(old.before, old.at, to);
    anchor.after = shifted(old.after, old.at, to);
  } else if (old.join !== "corner") {
    const other = part === "before" ? "after" : "before";
    anchor[other] = shifted(old.at, to, old.at, distance(old.at, old[other]) / (distance(old.at, to) || 1));
    anchor.join = "smooth";
  }
  return withAutomaticHandles(anchors.with(index, anchor));
}

/** Makes a smooth anchor a sharp corner, or a corner smooth. @param {Anchor[]} anchors @param {number} index */
export function toggleCorner(anchors, index) {
  const anchor = anchors[index];
  if (anchor.join === "corner") return withAutomaticHandles(anchors.with(index, { ...anchor, join: "auto" }));
  const [before, after] = [index - 1, index + 1].map((n) =>
    lerp(anchor.at, (anchors[n] ?? anchor).at, 1 / 3),
  );
  return anchors.with(index, { ...anchor, before, after, join: "corner" });
}

/**
 * Splits a segment at `t` with a new anchor. The curve keeps its shape.
 * @param {Anchor[]} anchors @param {number} index The segment's. @param {number} t
 */
export function insert(anchors, index, t) {
  const [start, end] = [anchors[index], anchors[index + 1]];
  const [a, b, c] = [
    lerp(start.at, start.after, t),
    lerp(start.after, end.before, t),
    lerp(end.before, end.at, t),
  ];
  const [before, after] = [lerp(a, b, t), lerp(b, c, t)];
  /** @param {Anchor} anchor @returns {Anchor} */
  const fixed = (anchor) => (anchor.join === "auto" ? { ...anchor, join: "smooth" } : anchor);
  /** @type {Anchor} */
  const middle = { at: lerp(before, after, t), before, after, join: "smooth" };
  const split = anchors.toSpliced(index, 2, { ...start, after: a }, middle, { ...end, before: c });
  return split.map((anchor, n) => (n >= index - 1 && n <= index + 3 ? fixed(anchor) : anchor));
}

/** Returns a Bézier curve as cubic ones: exactly up to degree three, and closely above. @param {Point[]} controls */
function toCubics(controls) {
  const degree = controls.length - 1;
  const count = degree <= 3 ? 1 : PIECES_PER_DEGREE * degree;
  /** Returns the point at `t`, moved by `dt` along the tangent. @param {number} t @param {number} dt */
  const along = (t, dt) =>
    shifted(
      bezierPoint(controls, t),
      bezierPoint(controls.slice(0, -1), t),
      bezierPoint(controls.slice(1), t),
      degree * dt,
    );
  return Array.from({ length: count }, (_, n) => {
    const [from, to, third] = [n / count, (n + 1) / count, 1 / count / 3];
    return [along(from, 0), along(from, third), along(to, -third), along(to, 0)];
  });
}

/** Returns the anchors of a path. @param {Point[][]} curves Joined end to end. @returns {Anchor[]} */
export function fromCurves(curves) {
  const cubics = curves.flatMap(toCubics);
  return Array.from({ length: cubics.length + 1 }, (_, n) => {
    const at = cubics[n]?.[0] ?? cubics[n - 1][3];
    const [before, after] = [cubics[n - 1]?.[2] ?? at, cubics[n]?.[1] ?? at];
    const isStraight = distance(before, at) + distance(at, after) - distance(before, after) < 1e-3;
    return { at, before, after, join: isStraight ? "smooth" : "corner" };
  });
}
