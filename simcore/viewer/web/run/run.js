// One run, as simcore/viewer/encoder.py sends it.

/** @import { Drawable, RunData, RunUpdate } from "../types.js" */
/** @import { Lane } from "./lanes.js" */

import { palette } from "../util/data.js";
import { History } from "./history.js";
import { addLaneEvent } from "./lanes.js";
import { PoseStore } from "./poses.js";
import { Screens } from "./screens.js";

const TRAIL_SECONDS = 2;
const MAX_TRAIL_POINTS = 40_000; // In all. A crowd has shorter trails.
const DEFAULT_TICK_RATE = 60;

export class Run {
  ticks = 0;
  outcome = "undecided";
  poses = new PoseStore();
  variables = new History();
  fields = new History(); // The fields of a body that change rarely: its contacts, its prefab and its size.
  /** @type {Map<string, string>} The colour of each body that ever has a pose. */ bodies = new Map();
  /** @type {Drawable[]} Those that do not move. */ statics = [];
  /** @type {Map<string, Drawable[]>} By body. */ drawablesOf = new Map();
  /** @type {Map<number, number>} The tick at which each drawable left, by its key. */ removedAt = new Map();
  /** @type {RunUpdate["events"]} */ events = [];
  /** @type {RunUpdate["cleared"]} Where art has left the world. */ cleared = [];
  /** @type {RunUpdate["drawing"]} */ drawing = [];
  /** @type {Map<string, Lane>} */ lanes = new Map();

  /** With no data, the run is empty. @param {RunData} [data] */
  constructor(data) {
    this.isEmpty = !data;
    this.name = data?.name ?? "";
    this.complete = data?.complete ?? true;
    this.hero = data?.hero ?? null;
    this.level = data?.level ?? null;
    this.defaultView = data?.defaultView ?? [0, 0, 1, 1];
    this.program = data?.program ?? null;
    this.screens = data?.screens ? new Screens(data.screens) : null;
    this.sounds = data?.sounds ?? [];
    this.art = data?.art ?? null;
    this.tickRate = this.level?.tickRate ?? DEFAULT_TICK_RATE;
    this.start = data?.chunks[0].first ?? 0;
    if (data) this.extend(data);
  }

  /** Appends more ticks. @param {RunUpdate} update */
  extend(update) {
    this.ticks = update.ticks;
    this.outcome = update.outcome;
    this.poses.add(update.chunks);
    for (const event of update.events) this.events.push(event);
    for (const point of update.cleared) this.cleared.push(point);
    this.variables.extend(update.variables);
    this.fields.extend(update.fields);
    for (const change of update.drawing) this.drawing.push(change);
    for (const drawable of update.drawables) this.#addDrawable(drawable);
    for (const [key, tick] of update.removed) this.removedAt.set(key, tick);
    for (const [body] of update.chunks.flatMap((chunk) => chunk.tracks)) this.#addBody(body);
    for (const event of update.laneEvents) addLaneEvent(this.lanes, event);
  }

  /** Unpacks what a frame needs. Returns null if that is ready, or else a promise. @param {number} tick */
  load(tick) {
    const last = Math.min(tick, this.ticks);
    const pending = [this.poses.load(last - this.trailTicks, last), this.screens?.load(last)].filter(Boolean);
    return pending.length ? Promise.all(pending) : null;
  }

  get trailTicks() {
    return Math.min(TRAIL_SECONDS * this.tickRate, 600, Math.ceil(MAX_TRAIL_POINTS / (this.bodies.size + 1)));
  }

  /** Says how the run ended, such as "won at tick 90". */
  describeEnding() {
    if (!this.complete) return `cut short after tick ${this.ticks}`;
    if (this.outcome === "undecided") return `undecided after ${this.ticks} ticks`;
    return `${this.outcome} at tick ${this.ticks}`;
  }

  /** @param {Drawable} drawable */
  #addDrawable(drawable) {
    const siblings = this.drawablesOf.get(drawable.body) ?? [];
    siblings.push(drawable);
    this.drawablesOf.set(drawable.body, siblings);
    if (!drawable.moves) this.statics.push(drawable);
  }

  /** @param {string} body */
  #addBody(body) {
    if (this.bodies.has(body)) return;
    const fallback = palette.markers[this.bodies.size % palette.markers.length];
    this.bodies.set(body, this.drawablesOf.get(body)?.at(-1)?.colour ?? fallback);
  }
}
