// The timeline: a ruler, event marks, key lanes and the distance between two runs.

import { $, blankContext, clamp, decimal, palette, roundStep } from "./dom.js";
import { eventColour, eventDetail } from "./events.js";
import { wheelFactor } from "./gestures.js";
import { GHOST } from "./painter.js";
import { lastAtMost } from "./poses.js";

const LANES = ["left", "right", "up", "down", "jump", "pen", "game"];
const [LEFT, RIGHT] = [58, 8]; // px beside the tracks.
const [RULER, MARKS, LANE, PLOT, GAP] = [17, 14, 11, 46, 3]; // Heights.
const [TEXT, TRACK, ACCENT, FIRST] = ["#97a2ba", "#12161f", "#5cc8ff", "#ffc35c"];
const LEAST_TICKS = 20; // In view, at the most zoom.
const LIVE_SECONDS = 10; // A live timeline grows by this much at a time, so that it does not creep.

export class Timeline {
  canvas = $("timeline");
  #from = 0;
  #span = Infinity; // Ticks in view.

  constructor(viewer) {
    this.viewer = viewer;
    const { canvas } = this;
    const scrub = (event) => viewer.goTo(Math.round(this.#tickAt(event)));
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      viewer.goTo(this.#eventsNear(event)[0]?.[0] ?? Math.round(this.#tickAt(event)));
    };
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) return scrub(event);
      const lines = this.#eventsNear(event).map(([tick, one]) => `${tick}: ${one.type} ${eventDetail(one)}`);
      canvas.title = lines.slice(0, 8).join("\n");
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const [pivot, before] = [this.#tickAt(event), this.#visible];
      const span = Math.max(before / wheelFactor(event), LEAST_TICKS);
      this.#span = span < this.#length ? span : Infinity;
      this.#from = pivot - ((pivot - this.#from) * this.#visible) / before;
      viewer.redraw();
    };
  }

  reset() {
    [this.#from, this.#span] = [0, Infinity];
  }

  /** Brings a tick into view. */
  reveal(tick) {
    if (tick < this.#from || tick > this.#from + this.#visible) this.#from = tick - this.#visible / 10;
  }

  draw() {
    const { run, ghost, comparison, live, tick, end } = this.viewer;
    // A live play has its lanes from the start. One that came later would shift the stage under the pen.
    const playable = (name) => name === "pen" || (name !== "game" && run.bodies.has("hero"));
    const lanes = LANES.filter(live ? playable : (name) => run.lanes.has(name) || ghost?.lanes.has(name));
    const height = RULER + (ghost ? 2 : 1) * (MARKS + GAP) + lanes.length * (LANE + GAP) + (ghost ? PLOT : 0);
    this.canvas.style.height = `${height}px`;
    Object.assign(this.canvas, { ariaValueMax: end, ariaValueNow: tick });
    this.#from = clamp(this.#from, 0, this.#length - this.#visible);
    this.width = this.canvas.clientWidth - LEFT - RIGHT;
    this.context = Object.assign(blankContext(this.canvas), { font: "10px system-ui, sans-serif" });
    this.context.textBaseline = "middle";
    this.top = RULER;

    this.#ruler();
    this.#row("events", MARKS, () => this.#marks(run));
    if (ghost) this.#row("ghost", MARKS, () => this.#marks(ghost));
    for (const name of lanes) {
      this.#row(name, LANE, () => {
        this.#spans(run, name, name === "pen" ? palette.ink : ACCENT, 2, ghost ? 4 : LANE - 4);
        if (ghost) this.#spans(ghost, name, GHOST, 7, 2);
      });
    }
    if (ghost) this.#row("distance", PLOT, () => this.#plot(comparison.distances));
    if (comparison?.first) this.#needle(comparison.first.tick, FIRST, height);
    this.#needle(tick, "#ffffff", height);
  }

  get #length() {
    const { end, live, run } = this.viewer;
    const stretch = LIVE_SECONDS * run.rate;
    return live ? (Math.floor(end / stretch) + 1) * stretch : Math.max(end, 1);
  }

  get #visible() {
    return Math.min(this.#span, this.#length);
  }

  #x(tick) {
    return LEFT + ((tick - this.#from) / this.#visible) * this.width;
  }

  #tickAt(event) {
    return this.#from + ((event.offsetX - LEFT) / this.width) * this.#visible;
  }

  /** The events whose marks are under the pointer, the nearest first. */
  #eventsNear(event) {
    const row = Math.floor((event.offsetY - RULER) / (MARKS + GAP));
    const events = [this.viewer.run, this.viewer.ghost][row]?.events ?? [];
    const [tick, slack] = [this.#tickAt(event), (4 / this.width) * this.#visible];
    const near = events.slice(lastAtMost(events, tick - slack) + 1, lastAtMost(events, tick + slack) + 1);
    return near.sort((a, b) => Math.abs(a[0] - tick) - Math.abs(b[0] - tick));
  }

  #box(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  #text(text, x, y, textAlign = "left") {
    Object.assign(this.context, { fillStyle: TEXT, textAlign }).fillText(text, x, y);
  }

  #ruler() {
    const step = Math.max(roundStep((this.#visible / Math.max(this.width, 1)) * 60), 1);
    for (let tick = Math.ceil(this.#from / step) * step; tick <= this.#from + this.#visible; tick += step) {
      const x = this.#x(tick);
      this.#box(palette.guide, x, RULER - 5, 1, 4);
      this.#text(tick, x, 6, x > LEFT + this.width - 12 ? "right" : "center");
    }
  }

  #row(label, height, draw) {
    const { context } = this;
    this.#text(label, 0, this.top + height / 2);
    this.#box(TRACK, LEFT - 2, this.top, this.width + 4, height);
    context.save();
    context.beginPath();
    context.rect(LEFT - 2, this.top, this.width + 4, height);
    context.clip();
    context.translate(0, this.top);
    draw();
    context.restore();
    this.top += height + GAP;
  }

  #marks({ events, ticks }) {
    this.#box("#262e3f", LEFT, 0, this.#x(ticks) - LEFT, MARKS);
    // Of the events that share a pixel only the last would show, so the others are skipped.
    const half = this.#visible / Math.max(this.width, 1) / 2;
    for (
      let n = lastAtMost(events, this.#from - half) + 1;
      events[n]?.[0] <= this.#from + this.#visible;
      n++
    ) {
      n = lastAtMost(events, events[n][0] + half);
      this.#box(eventColour(events[n][1]), this.#x(events[n][0]) - 1.5, 2, 3, MARKS - 4);
    }
  }

  #spans(run, name, colour, y, height) {
    for (const [from, to] of run.lanes.get(name)?.spans ?? []) {
      const [left, right] = [this.#x(from), this.#x(Math.min(to, run.ticks))];
      this.#box(colour, left, y, Math.max(right - left, 3), height);
    }
  }

  /** Each value is the largest of `step` ticks. */
  #plot({ step, values }) {
    const [most, path] = [Math.max(0, ...values), new Path2D()];
    const floor = PLOT - 2;
    path.moveTo(this.#x(0), floor);
    values.forEach((value, n) => path.lineTo(this.#x(n * step), floor - (most && value / most) * (PLOT - 6)));
    Object.assign(this.context, { strokeStyle: GHOST, lineWidth: 1.4, fillStyle: `${GHOST}30` }).stroke(path);
    path.lineTo(this.#x((values.length - 1) * step), floor);
    this.context.fill(path);
    this.#text(`up to ${decimal(most, most < 1 ? 3 : 1)} px`, LEFT + 6, 9);
  }

  #needle(tick, colour, height) {
    const x = this.#x(tick);
    if (x < LEFT - 1 || x > LEFT + this.width + 1) return;
    this.#box(colour, x - 0.75, RULER - 4, 1.5, height);
    this.context.fill(new Path2D(`M${x - 4.5} ${RULER - 6}h9l-4.5 6z`));
  }
}
