// One tick of a run.

/** @import { Point } from "../types.js" */
/** @import { Run } from "./run.js" */

import { indexAtTick } from "../util/maths.js";

export class Frame {
  /** The tick's poses must be loaded. After its end, a run stays as it ended. @param {Run} run @param {number} tick */
  constructor(run, tick) {
    this.run = run;
    this.tick = Math.min(tick, run.ticks);
    this.poses = run.poses.at(this.tick);
  }

  /** Returns where a body is, if it is in the world. @param {string} body @returns {Point | undefined} */
  positionOf(body) {
    const pose = this.poses.get(body);
    if (pose) return [pose.x, pose.y];
    const box = this.run.drawablesOf.get(body)?.find((one) => one.kind === "static" && this.has(one))?.box;
    return box && [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  }

  /** Tells whether a character touches something. @param {string} body */
  isTouching(body) {
    const touching = this.run.fields.valueAt(body, "touching", this.tick);
    return Array.isArray(touching) && touching.length > 0;
  }

  /** Returns the size of a body that is a box, as a program's are. @param {string} body */
  sizeOf(body) {
    return /** @type {Point | null} */ (this.run.fields.valueAt(body, "size", this.tick)) ?? undefined;
  }

  /** Tells whether a drawable or a joint is in the world. @param {{ key: number, since?: number }} drawable */
  has({ key, since = 0 }) {
    return since <= this.tick && this.tick < (this.run.removedAt.get(key) ?? Infinity);
  }

  /** Returns the points that each body has just passed. */
  trails() {
    return this.run.poses.trails(this.tick - this.run.trailTicks, this.tick);
  }

  /** Returns the stroke that is being drawn. */
  unfinishedStroke() {
    const { drawing } = this.run;
    const last = indexAtTick(drawing, this.tick);
    let first = last;
    while (first > 0 && drawing[first][1][0] > 0) first--;
    /** @type {Point[]} */
    const line = [];
    for (const [, [kept, added]] of drawing.slice(Math.max(first, 0), last + 1)) {
      line.length = Math.min(kept, line.length);
      for (const point of added) line.push(point);
    }
    return line;
  }
}
