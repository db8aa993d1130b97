// One run: what simcore/viewer/feed.py sends, and what was so at any tick of it.

import { palette } from "./dom.js";
import { lastAtMost, Poses } from "./poses.js";

const TRAIL_SECONDS = 2;
const TRAIL_POINTS = 40_000; // In all. A crowd has shorter trails.
const USUAL_RATE = 60;

export class Run {
  poses = new Poses();
  bodies = new Map(); // From each body that ever has a pose to its colour.
  figures = [];
  figuresOf = new Map();
  gone = new Map();
  events = [];
  stances = [];
  drawing = [];
  lanes = new Map(); // Each has `spans` of [from, to], and the keys `held` at the end.

  constructor(opening) {
    const { name, complete, level, home } = opening;
    Object.assign(this, { name, complete, level, home, rate: level?.rate ?? USUAL_RATE });
    this.start = opening.chunks[0].first;
    this.add(opening);
  }

  add(news) {
    this.ticks = news.ticks;
    this.outcome = news.outcome;
    this.poses.add(news.chunks);
    for (const key of ["figures", "events", "stances", "drawing"]) {
      for (const item of news[key]) this[key].push(item);
    }
    for (const figure of news.figures) {
      if (!this.figuresOf.has(figure.body)) this.figuresOf.set(figure.body, []);
      this.figuresOf.get(figure.body).push(figure);
    }
    for (const [key, tick] of news.gone) this.gone.set(key, tick);
    for (const [body] of news.chunks.flatMap((chunk) => chunk.tracks)) {
      const spare = palette.markers[this.bodies.size % palette.markers.length];
      if (!this.bodies.has(body)) this.bodies.set(body, this.figuresOf.get(body)?.at(-1).colour ?? spare);
    }
    news.marks.forEach((mark) => this.#mark(...mark));
  }

  /** Null if `frame` can be called for this tick; or else a promise of when it can. */
  need(tick) {
    const last = Math.min(tick, this.ticks);
    return this.poses.need(last - this.#trailTicks, last);
  }

  /** After its end, a run stays as it ended. */
  frame(wanted) {
    const tick = Math.min(wanted, this.ticks);
    return {
      run: this,
      tick,
      poses: this.poses.at(tick),
      stance: this.stances[lastAtMost(this.stances, tick)]?.[1] ?? {},
      drawing: this.#line(tick),
      has: (item) => tick < (this.gone.get(item.key) ?? Infinity),
      trails: () => this.poses.trails(tick - this.#trailTicks, tick),
    };
  }

  get #trailTicks() {
    return Math.min(TRAIL_SECONDS * this.rate, 600, Math.ceil(TRAIL_POINTS / (this.bodies.size + 1)));
  }

  #line(tick) {
    const last = lastAtMost(this.drawing, tick);
    let first = last;
    while (first > 0 && this.drawing[first][1][0] > 0) first--;
    const line = [];
    for (const [, [stay, points]] of this.drawing.slice(Math.max(first, 0), last + 1)) {
      line.length = Math.min(stay, line.length);
      for (const point of points) line.push(point);
    }
    return line;
  }

  #mark(tick, name, action, key) {
    if (!this.lanes.has(name)) this.lanes.set(name, { spans: [], held: new Set() });
    const { spans, held } = this.lanes.get(name);
    if (action === "up") {
      if (held.delete(key) && !held.size) spans.at(-1)[1] = tick;
    } else {
      if (!held.size) spans.push([tick, action === "tap" ? tick : Infinity]);
      if (action === "down") held.add(key);
    }
  }
}

export function ending({ outcome, ticks, complete }) {
  if (!complete) return `cut short after tick ${ticks}`;
  return outcome === "undecided" ? `undecided after ${ticks} ticks` : `${outcome} at tick ${ticks}`;
}
