// Figures as canvas paths, and finding the figure at a point.

import { clamp } from "./dom.js";

export const MARKER = 6; // The radius on screen of a body whose shape is not known.
const FARTHEST = 10_000_000; // The limit on coordinates.

const made = new WeakMap();
const probe = document.createElement("canvas").getContext("2d");

/** A point of the pointer's, as it should stand in a file. */
export function tidy(point, places = 2) {
  return point.map((value) => Number(clamp(value, -FARTHEST, FARTHEST).toFixed(places)));
}

export function polyline(points, path = new Path2D()) {
  points.forEach(([x, y], n) => (n ? path.lineTo(x, y) : path.moveTo(x, y)));
  if (points.length === 1) path.lineTo(...points[0]); // So that round caps make a dot of it.
  return path;
}

export function disc([x, y], radius, path = new Path2D()) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

function capsule([ax, ay], [bx, by], radius, path) {
  const across = Math.atan2(by - ay, bx - ax) + Math.PI / 2;
  path.moveTo(ax + radius * Math.cos(across), ay + radius * Math.sin(across));
  path.arc(ax, ay, radius, across, across + Math.PI);
  path.arc(bx, by, radius, across + Math.PI, across + 2 * Math.PI);
  path.closePath();
}

/** `outline` has every piece that collides, and filled is the figure. `spokes` show how discs turn. */
export function pathsOf(figure) {
  if (!made.has(figure)) {
    const [outline, spokes] = [new Path2D(), new Path2D()];
    for (const loop of figure.loops) polyline(loop, outline).closePath();
    for (const [points, radius] of figure.lines) {
      const [x, y] = points[0];
      if (points.length === 1) {
        disc([x, y], radius, outline);
        polyline(
          [
            [x + radius / 2, y],
            [x + radius, y],
          ],
          spokes,
        );
      }
      for (let n = 1; n < points.length; n++) capsule(points[n - 1], points[n], radius, outline);
    }
    made.set(figure, { outline, spokes });
  }
  return made.get(figure);
}

function turned([x, y], degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos];
}

export function toWorld(point, pose) {
  const [x, y] = turned(point, pose.angle);
  return [x + pose.x, y + pose.y];
}

/** A Bézier curve of any degree, by de Casteljau's method. */
export function bezier(controls, steps = 24 * (controls.length - 1)) {
  return Array.from({ length: steps + 1 }, (_, step) => {
    const [row, t] = [controls.map((point) => [...point]), step / steps];
    for (let count = row.length - 1; count > 0; count--) {
      for (let n = 0; n < count; n++)
        for (const axis of [0, 1]) row[n][axis] += (row[n + 1][axis] - row[n][axis]) * t;
    }
    return row[0];
  });
}

/**
 * What a frame shows, back to front, as {body, figure, pose}. A static figure has no pose. A body of a
 * trace borrows its figures from the other run, and has none if that has none either.
 */
export function contents(frame, other) {
  const { run, poses } = frame;
  const items = [];
  const scenery = run.level || !other ? frame : other;
  for (const figure of scenery.run.figures) {
    const pose = poses.get(figure.body);
    const there = figure.posed ? pose && (scenery !== frame || frame.has(figure)) : scenery.has(figure);
    if (there) items.push({ body: figure.body, figure, pose: figure.posed ? pose : undefined });
  }
  for (const [body, pose] of poses)
    if (!scenery.run.figuresOf.get(body)?.[0].posed) items.push({ body, pose });
  return items;
}

/** The frontmost item at a point, or failing that near it. */
export function itemAt(items, [x, y], pixel) {
  const within =
    (slack) =>
    ({ figure, pose }) => {
      if (!figure) return Math.hypot(x - pose.x, y - pose.y) <= MARKER * pixel + slack;
      const local = pose ? turned([x - pose.x, y - pose.y], -pose.angle) : [x, y];
      const { outline } = pathsOf(figure);
      probe.lineWidth = 2 * slack;
      return (
        probe.isPointInPath(outline, ...local) || (slack > 0 && probe.isPointInStroke(outline, ...local))
      );
    };
  return items.findLast(within(0)) ?? items.findLast(within(8 * pixel));
}
