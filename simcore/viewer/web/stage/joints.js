// Draws joints: a line between two anchors, a spring's coils, or a slider's rail.

/** @import { Frame } from "../run/frame.js" */
/** @import { Point } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { distance, lerp, toWorld } from "../util/maths.js";
import { polyline } from "./paths.js";

const COILS = 8;
const COIL_RADIUS = 5;

/** Returns a spring's zigzag. simcore/viewer/symbols.py draws the same. @param {Point} start @param {Point} end */
function coil(start, end) {
  const scale = COIL_RADIUS / (distance(start, end) || 1);
  const [dx, dy] = [(start[1] - end[1]) * scale, (end[0] - start[0]) * scale];
  /** @type {Point[]} */
  const turns = Array.from({ length: 2 * COILS }, (_, n) => {
    const [x, y] = lerp(start, end, (n + 1.5) / (2 * COILS + 2));
    return [x + dx * (-1) ** n, y + dy * (-1) ** n];
  });
  return [start, ...turns, end];
}

/** @param {Painter} painter @param {Frame} frame */
export function drawJoints(painter, frame) {
  for (const joint of frame.run.level?.joints ?? []) {
    const ends = joint.ends.flatMap(([body, anchor]) => {
      if (body === null) return [anchor];
      const pose = frame.poses.get(body);
      return pose ? [toWorld(anchor, pose)] : [];
    });
    if (!frame.has(joint) || ends.length < joint.ends.length) continue;
    const line = joint.type === "spring" ? coil(ends[0], ends[1]) : ends.slice(0, 2);
    painter.stroke(polyline(line), palette.joint, { width: 1.8 });
    painter.dots(ends, 3, palette.joint);
  }
}
