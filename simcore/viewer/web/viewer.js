// The viewer's state: the runs, the tick and the selection. It draws the stage, and then tells the panels.

/** @import { Comparison, Item, Point, Scene, Selection, TickSource, Tool } from "./types.js" */

import { Frame } from "./run/frame.js";
import { Run } from "./run/run.js";
import { Art } from "./stage/art.js";
import { Camera } from "./stage/camera.js";
import { Follower } from "./stage/follower.js";
import { itemAt, itemsOf } from "./stage/items.js";
import { pointOffScreen } from "./stage/off-screen.js";
import { Painter } from "./stage/painter.js";
import { Panes } from "./stage/panes.js";
import { drawProgram, scrollOf } from "./stage/program.js";
import { drawWorld } from "./stage/world.js";
import { $ } from "./util/dom.js";
import { boxUnion, clamp } from "./util/maths.js";
import { showNotice } from "./util/messages.js";

const MAX_FRAME_SECONDS = 0.1; // After a stall the run goes on from there, and does not leap.
const PANEL_MS = 90; // While playing, the panels change this often. Redrawing text costs more than the stage.
const MAX_BODIES_WITH_TRAILS = 12; // With more, trails start off.
const MIN_HERO_HEIGHT = 9; // px on screen. A smaller hero is followed from the start,
const FOLLOWED_HERO_HEIGHT = 24; // at this height.

export class Viewer {
  run = new Run();
  /** @type {Run | null} */ ghost = null;
  /** @type {Comparison | null} */ comparison = null;
  /** @type {TickSource | null} */ live = null;
  /** @type {Tool | null} */ tool = null;
  /** @type {Selection | null} */ selection = null;
  /** @type {Record<string, boolean>} */ layers = {
    trails: true,
    colliders: false,
    paths: true,
    ghost: true,
    picture: true,
    outlines: true,
    art: true,
    changes: true,
  };
  /** @type {Map<string, [owner: string | null, name: string]>} The variables on the timeline. */
  plotted = new Map();
  tick = 0;
  playing = false;
  speed = 1;
  isSwapped = false;
  camera = new Camera($("stage"));
  follower = new Follower(this.camera);
  panes = new Panes(this);
  /** @type {Art | null} */ art = null;
  /** @type {((isSameLevel: boolean) => void)[]} Called when other runs are loaded. */ onLoad = [];
  /** @type {((scene: Scene) => void)[]} Called after the stage is drawn. */ onDraw = [];
  /** @type {Item[]} */ #items = [];
  #redrawRequested = false;
  #lastPanelTime = 0;
  /** @type {number | null} */ #lastFrameTime = null;
  #ticksDue = 0; // With their fraction.

  constructor() {
    new ResizeObserver(() => this.redraw()).observe($("stage"));
  }

  /**
   * Shows other runs, from their start. `keepView` is for the same level again.
   * @param {{ run: Run, ghost?: Run, comparison?: Comparison }} runs
   */
  load({ run, ghost, comparison }, { keepView = false } = {}) {
    Object.assign(this, { run, ghost, comparison, tick: run.start, playing: false, isSwapped: false });
    const art = run.art ?? ghost?.art ?? null;
    if (art !== this.art?.data) this.art = art && new Art(art);
    for (const listener of this.onLoad) listener(keepView);
    this.camera.up = (run.program ?? ghost?.program)?.yDown ? -1 : 1;
    if (!keepView) this.#resetView();
    this.redraw();
  }

  /** The last tick of the longer run. */
  get end() {
    return Math.max(this.run.ticks, this.ghost?.ticks ?? 0);
  }

  /** Goes to a tick. @param {number} tick */
  seek(tick) {
    this.tick = clamp(tick, 0, this.end);
    this.redraw();
  }

  /** Pauses, and goes to a tick. @param {number} tick */
  pauseAt(tick) {
    this.playing = false;
    this.seek(tick);
  }

  /** Pauses, and moves on or back. @param {number} ticks */
  step(ticks) {
    this.playing = false;
    this.#advance(ticks);
  }

  /** Plays or pauses. Playing from the end starts again. @param {boolean} playing */
  setPlaying(playing) {
    if (playing && !this.playing) {
      // With half a tick in hand, jitter in the clock does not give one frame no tick and the next one two.
      [this.#lastFrameTime, this.#lastPanelTime, this.#ticksDue] = [null, 0, 0.5];
      if (this.#atEnd) this.seek(this.run.start);
    }
    this.playing = playing;
    this.redraw();
  }

  /** Shows the whole level. */
  fit() {
    const runs = this.ghost ? [this.run, this.ghost] : [this.run];
    const boxes = runs.filter((run) => run.level || !this.run.level).map((run) => run.defaultView);
    this.follower.stop();
    this.camera.fit(boxes.reduce(boxUnion));
    this.redraw();
  }

  /** Makes the ghost the solid run, and the solid run the ghost. */
  swap() {
    if (this.ghost) [this.run, this.ghost, this.isSwapped] = [this.ghost, this.run, !this.isSwapped];
    this.redraw();
  }

  /** Selects a body. If one was followed and this one moves, it is followed in its place. @param {Selection | null} selection */
  select(selection) {
    this.selection = selection;
    if (this.follower.body !== null && selection && this.run.bodies.has(selection.body))
      this.follower.body = selection.body;
    this.redraw();
  }

  /** The body that Follow would follow: the selected one if it moves, or else the hero. */
  get followable() {
    return this.selection && this.run.bodies.has(this.selection.body) ? this.selection.body : this.run.hero;
  }

  /** Selects what is at a point of the world. @param {Point} point */
  selectAt(point) {
    const item = itemAt(this.#items, point, 1 / this.camera.zoom);
    this.select(item ? { body: item.body, label: item.drawable?.label } : null);
  }

  /** Draws everything again in the next animation frame. */
  redraw() {
    if (this.#redrawRequested) return;
    this.#redrawRequested = true;
    requestAnimationFrame((now) => {
      this.#redrawRequested = false;
      if (this.run.isEmpty) return;
      if (this.playing) this.#runClock(now);
      this.#drawWhenLoaded();
    });
  }

  get #atEnd() {
    return this.tick === this.end && !this.live?.canAdvance;
  }

  #resetView() {
    const { hero, bodies, drawablesOf } = this.run;
    this.layers.trails = bodies.size <= MAX_BODIES_WITH_TRAILS;
    this.layers.outlines = !this.run.screens || this.ghost?.screens === null;
    this.select(null);
    this.fit();
    const box = hero && drawablesOf.get(hero)?.[0].box;
    const height = box ? (box[3] - box[1]) * this.camera.zoom : Infinity;
    if (hero && height < MIN_HERO_HEIGHT) {
      this.camera.zoomBy(FOLLOWED_HERO_HEIGHT / height);
      this.select({ body: hero });
      this.follower.body = hero;
    }
  }

  /** @param {number} now */
  #runClock(now) {
    const ticksPerSecond = this.run.tickRate * this.speed;
    const seconds = (now - (this.#lastFrameTime ?? now)) / 1000;
    this.#ticksDue = Math.min(
      this.#ticksDue + seconds * ticksPerSecond,
      MAX_FRAME_SECONDS * ticksPerSecond + 1,
    );
    this.#lastFrameTime = now;
    const ticks = Math.floor(this.#ticksDue);
    if (ticks && this.#advance(ticks)) this.#ticksDue -= ticks;
    if (this.#atEnd) this.playing = false;
    this.redraw();
  }

  /** Returns false if the ticks must wait, because a live play is still making the last ones. @param {number} ticks */
  #advance(ticks) {
    if (ticks > 0 && this.tick === this.end && this.live?.canAdvance) return this.live.requestTicks(ticks);
    this.seek(this.tick + ticks);
    return true;
  }

  #drawWhenLoaded() {
    const { run, tick } = this;
    const pending = [run.load(tick), this.ghost?.load(tick), this.art?.loading].filter(Boolean);
    if (!pending.length) return this.#draw();
    const draw = () => (this.run === run && this.tick === tick ? this.#draw() : this.redraw());
    Promise.all(pending).then(draw, (error) => showNotice(error.message));
  }

  /** Tells whether an item is selected. Each kind of tile is selected apart. @param {Item} item */
  #isSelected({ body, drawable }) {
    if (body !== this.selection?.body) return false;
    return drawable?.kind !== "tiles" || drawable.label === (this.selection.label ?? drawable.label);
  }

  #draw() {
    const { camera, layers, art, tick } = this;
    const frame = new Frame(this.run, tick);
    const ghost = this.ghost ? new Frame(this.ghost, tick) : undefined;
    const items = itemsOf(frame, ghost);
    const scene = { frame, ghost, items, selected: items.filter((item) => this.#isSelected(item)) };
    this.#items = items;
    this.panes.layOut();
    camera.setScroll(scrollOf(frame, ghost));
    camera.refit();
    this.follower.update(frame);
    const painter = new Painter(camera);
    if (this.run.program) drawProgram(painter, scene, layers);
    else drawWorld(painter, scene, layers, layers.art ? art : null);
    this.panes.draw(painter, scene);
    const subject = this.selection?.body ?? this.comparison?.first?.body ?? this.run.hero;
    if (subject && layers.ghost && !this.panes.isPaired) pointOffScreen(camera, scene, subject);
    this.tool?.paint?.(painter);
    if (!this.playing || performance.now() - this.#lastPanelTime >= PANEL_MS) {
      this.#lastPanelTime = performance.now();
      for (const listener of this.onDraw) listener(scene);
    }
    camera.canvas.dataset.tick = String(tick);
  }
}
