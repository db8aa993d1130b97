// What is being shown, and the clock that moves it on.

import { Camera } from "./camera.js";
import { showControls } from "./controls.js";
import { $, clamp, notice } from "./dom.js";
import { EventList } from "./events.js";
import { Painter, paintWorld } from "./painter.js";
import { showComparison, showInspector } from "./panels.js";
import { contents, itemAt } from "./shapes.js";
import { Timeline } from "./timeline.js";

const LONGEST_FRAME = 0.1; // Seconds. After a stall the run goes on from there, and does not leap.
const CROWD = 12; // With more bodies than this, trails start off.
const [SPECK, FOLLOWED] = [9, 24]; // px of height: a hero smaller than the first is followed at the second.

export class Viewer {
  run = null;
  ghost = null;
  comparison = null;
  live = null; // What makes more ticks, during a live play.
  tool = null; // What takes the pointer in place of panning. It may `paint` too.
  tick = 0;
  playing = false;
  speed = 1;
  selected = null; // {body, figure}
  following = false;
  layers = { trails: true, colliders: false, paths: true, ghost: true };
  camera = new Camera($("stage"));
  timeline = new Timeline(this);
  onsettle = null; // Called with each frame that is drawn while paused.
  #events = new EventList((tick) => this.goTo(tick));
  #items = [];
  #asked = false;
  #then = null; // When the clock was last read.
  #owed = 0; // Ticks that are due, with their fraction.

  constructor() {
    new ResizeObserver(() => this.redraw()).observe($("stage"));
  }

  /** `keepView` is for the same level again. */
  load({ run = null, ghost = null, comparison = null }, keepView = false) {
    Object.assign(this, { run, ghost, comparison, tick: run?.start ?? 0, playing: false });
    this.timeline.reset();
    if (run && !keepView) {
      this.layers.trails = run.bodies.size <= CROWD;
      this.select(null);
      this.timeline.draw(); // Its height sets the stage's.
      this.fit();
      const box = run.figuresOf.get("hero")?.[0].box;
      const size = box && (box[3] - box[1]) * this.camera.zoom;
      if (size < SPECK) {
        this.camera.zoomBy(FOLLOWED / size);
        this.select({ body: "hero" }, true);
      }
    }
    this.redraw();
  }

  get end() {
    return Math.max(this.run.ticks, this.ghost?.ticks ?? 0);
  }

  seek(tick) {
    this.tick = clamp(tick, 0, this.end);
    this.timeline.reveal(this.tick);
    this.redraw();
  }

  goTo(tick) {
    this.playing = false;
    this.seek(tick);
  }

  step(ticks) {
    this.playing = false;
    this.#advance(ticks);
  }

  play(playing = true) {
    if (playing && !this.playing) {
      [this.#then, this.#owed] = [null, 0];
      if (this.tick === this.end && !this.live?.open) this.seek(this.run.start);
    }
    this.playing = playing;
    this.redraw();
  }

  fit() {
    const boxes = [this.run, this.ghost]
      .filter((run) => run && (run.level || !this.run.level))
      .map((run) => run.home);
    this.following = false;
    this.camera.fit([0, 1, 2, 3].map((n) => (n < 2 ? Math.min : Math.max)(...boxes.map((box) => box[n]))));
    this.redraw();
  }

  select(selected, following = false) {
    Object.assign(this, { selected, following });
    this.redraw();
  }

  selectAt(point) {
    const item = itemAt(this.#items, point, 1 / this.camera.zoom);
    this.select(item ? { body: item.body, figure: item.figure } : null);
  }

  redraw() {
    if (this.#asked) return;
    this.#asked = true;
    requestAnimationFrame((now) => {
      this.#asked = false;
      if (!this.run) return;
      if (this.playing) this.#runClock(now);
      this.#drawWhenReady();
    });
  }

  #runClock(now) {
    const pace = this.run.rate * this.speed;
    this.#owed = Math.min(this.#owed + ((now - (this.#then ?? now)) / 1000) * pace, LONGEST_FRAME * pace + 1);
    this.#then = now;
    const ticks = Math.floor(this.#owed);
    if (ticks && this.#advance(ticks)) this.#owed -= ticks;
    if (this.tick === this.end && !this.live?.open) this.playing = false;
    this.redraw();
  }

  /** False if the ticks must wait, because a live play is still making the last ones. */
  #advance(ticks) {
    if (ticks > 0 && this.tick === this.end && this.live?.open) return this.live.request(ticks);
    this.seek(this.tick + ticks);
    return true;
  }

  #drawWhenReady() {
    const { run, tick } = this;
    const waits = [run.need(tick), this.ghost?.need(tick)].filter(Boolean);
    if (!waits.length) return this.#draw();
    const draw = () => (this.run === run && this.tick === tick ? this.#draw() : this.redraw());
    Promise.all(waits).then(draw, (error) => notice(error.message));
  }

  #draw() {
    const { camera, selected, layers, tick } = this;
    const [frame, ghost] = [this.run.frame(tick), this.ghost?.frame(tick)];
    const items = (this.#items = contents(frame, ghost));
    const isChosen = ({ body, figure }) =>
      body === selected.body && (body !== "tiles" || figure === (selected.figure ?? figure));
    const scene = { frame, ghost, items, layers, chosen: selected ? items.filter(isChosen) : [] };
    this.timeline.draw();
    const followed = this.following && frame.poses.get(selected.body);
    if (followed) camera.centre(followed.x, followed.y);
    camera.refit();
    const painter = new Painter(camera);
    paintWorld(painter, scene);
    this.tool?.paint?.(painter);
    showControls(this);
    showInspector(this, scene);
    if (ghost) showComparison(scene);
    this.#events.show(this.run, tick);
    camera.canvas.dataset.tick = tick;
    if (!this.playing) this.onsettle?.();
  }
}
