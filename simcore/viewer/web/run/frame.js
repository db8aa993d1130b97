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

  /** Returns what a character stands on and touches; for any other body, nothing. @param {string} body */
  contactsOf(body) {
    const { contacts, hero } = this.run;
    return (body === hero && contacts[indexAtTick(contacts, this.tick)]?.[1]) || {};
  }

  /** Tells whether a drawable or a joint is still in the world. @param {{ key: number }} drawable */
  has({ key }) {
    return this.tick < (this.run.removedAt.get(key) ?? Infinity);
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
