// Runs a box along the curve's samples, one each tick.

/** @import { Painter } from "../stage/painter.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Sample } from "./export.js" */

import { rectangle, segment } from "../stage/paths.js";
import { palette } from "../util/data.js";

const PAUSE_TICKS = 20; // At the end, before it starts again.

export class CurvePreview {
  /** @type {Sample[]} */ samples = [];
  running = false;
  #startTime = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  toggle() {
    this.running = !this.running;
    this.#startTime = performance.now();
  }

  /** @param {Painter} painter */
  paint(painter) {
    const count = this.samples.length;
    if (!this.running || !count) return;
    const ticks = Math.floor(((performance.now() - this.#startTime) / 1000) * this.viewer.run.tickRate);
    const { x, y, rotate } = this.samples[Math.min(ticks % (count + PAUSE_TICKS), count - 1)];
    const [w, h] = [18 * painter.pixel, 10 * painter.pixel];
    painter.withPose({ x, y, angle: rotate }, () => {
      const arrow = segment([w / 4, h / 2], [w / 1.6, 0], segment([w / 4, -h / 2], [w / 1.6, 0]));
      painter.fill(rectangle([-w, -h, w, h]), palette.mover);
      painter.stroke(arrow, palette.background, { width: 2 });
    });
    this.viewer.redraw();
  }
}
