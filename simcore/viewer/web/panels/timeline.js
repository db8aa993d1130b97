// The timeline: a ruler and rows, on which a click or a drag seeks.

/** @import { Viewer } from "../viewer.js" */
/** @import { Row } from "./timeline-rows.js" */

import { palette } from "../util/data.js";
import { $, clearCanvas, wheelZoom } from "../util/dom.js";
import { niceStep } from "../util/maths.js";
import { LABEL_WIDTH, TimeAxis } from "./time-axis.js";
import { rowsOf } from "./timeline-rows.js";

const [RULER_HEIGHT, ROW_GAP] = [17, 3];
const MAX_LABEL = 15; // Characters.
const SNAP_DISTANCE = 4; // px from a mark within which a click goes to its tick.
const LIVE_SECONDS = 10; // A live timeline grows by this much at a time, so that it does not creep.

export class Timeline {
  #canvas = $("timeline");
  #axis = new TimeAxis();
  /** @type {(Row & { top: number })[]} */ #rows = [];
  #drawnTick = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const [canvas, axis] = [this.#canvas, this.#axis];
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      viewer.pauseAt(this.#marksAt(event)[0]?.[0] ?? Math.round(axis.tickAt(event.offsetX)));
    };
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId))
        return viewer.pauseAt(Math.round(axis.tickAt(event.offsetX)));
      const lines = this.#marksAt(event).map(([tick, text]) => `${tick}: ${text}`);
      canvas.title = lines.slice(0, 8).join("\n");
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      axis.zoomBy(wheelZoom(event), axis.tickAt(event.offsetX));
      viewer.redraw();
    };
    viewer.onLoad.push(() => {
      axis.reset();
      this.#layOut(); // Its height sets the stage's, which is about to be fitted.
    });
    viewer.onDraw.push(() => this.#draw());
  }

  /** Returns the marks under the pointer, the nearest first. @param {MouseEvent} event */
  #marksAt({ offsetX, offsetY }) {
    const row = this.#rows.findLast(({ top }) => top <= offsetY);
    const [tick, reach] = [this.#axis.tickAt(offsetX), SNAP_DISTANCE * this.#axis.ticksPerPixel];
    const marks = row?.describe?.(tick - reach, tick + reach) ?? [];
    return marks.sort((a, b) => Math.abs(a[0] - tick) - Math.abs(b[0] - tick));
  }

  #layOut() {
    let bottom = RULER_HEIGHT;
    this.#rows = rowsOf(this.viewer).map((row) => {
      const top = bottom;
      bottom += row.height + ROW_GAP;
      return { ...row, top };
    });
    this.#canvas.ariaDescription = this.#rows.map(({ label }) => label).join(", ");
    this.#canvas.style.height = `${bottom}px`;
  }

  #draw() {
    const { run, comparison, live, tick, end } = this.viewer;
    const growth = LIVE_SECONDS * run.tickRate;
    this.#layOut();
    if (tick !== this.#drawnTick) this.#axis.reveal(tick);
    this.#drawnTick = tick;
    this.#axis.resize(
      live ? (Math.floor(end / growth) + 1) * growth : Math.max(end, 1),
      this.#canvas.clientWidth,
    );
    Object.assign(this.#canvas, { ariaValueMax: end, ariaValueNow: tick });
    const context = clearCanvas(this.#canvas);
    Object.assign(context, { font: "10px system-ui, sans-serif", textBaseline: "middle" });
    for (const row of this.#rows) this.#drawRow(context, row);
    this.#drawRuler(context);
    if (comparison?.first) this.#drawPlayhead(context, comparison.first.tick, palette.warning);
    this.#drawPlayhead(context, tick, palette.selected);
  }

  /** @param {CanvasRenderingContext2D} context @param {Row & { top: number }} row */
  #drawRow(context, { label, top, height, draw }) {
    const track = new Path2D();
    track.rect(LABEL_WIDTH - 2, 0, this.#axis.width + 4, height);
    context.save();
    context.translate(0, top);
    context.fillStyle = palette.text;
    context.fillText(
      label.length > MAX_LABEL ? `…${label.slice(1 - MAX_LABEL)}` : label,
      0,
      height / 2,
      LABEL_WIDTH - 6,
    );
    context.fillStyle = palette.background;
    context.fill(track);
    context.clip(track);
    draw(context, this.#axis);
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawRuler(context) {
    const axis = this.#axis;
    const step = Math.max(niceStep(60 * axis.ticksPerPixel), 1);
    for (let tick = Math.ceil(axis.first / step) * step; tick <= axis.last; tick += step) {
      const x = axis.xOf(tick);
      context.fillStyle = palette.guide;
      context.fillRect(x, RULER_HEIGHT - 5, 1, 4);
      context.fillStyle = palette.text;
      context.textAlign = x > LABEL_WIDTH + axis.width - 12 ? "right" : "center";
      context.fillText(String(tick), x, 6);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {number} tick @param {string} colour */
  #drawPlayhead(context, tick, colour) {
    const x = this.#axis.xOf(tick);
    if (x < LABEL_WIDTH - 1 || x > LABEL_WIDTH + this.#axis.width + 1) return;
    context.fillStyle = colour;
    context.fillRect(x - 0.75, RULER_HEIGHT - 4, 1.5, this.#canvas.clientHeight);
    context.fill(new Path2D(`M${x - 4.5} ${RULER_HEIGHT - 6}h9l-4.5 6z`));
  }
}
