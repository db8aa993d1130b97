// A live play. The page keeps the clock and the script: it asks the server for ticks, and sends their input.

/** @import { GameEvent, GameKey, Input, PlaySetup, Point, RunData, RunUpdate } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { Run } from "../run/run.js";
import { showToast } from "../util/messages.js";
import { Connection } from "./connection.js";
import { InputQueue } from "./input-queue.js";
import { Takes } from "./takes.js";

const MAX_TICKS = 600; // In one request.
const FILE_CHECK_MS = 400;

export class LivePlay {
  /** @type {PlaySetup} */ setup = {
    controls: [],
    canPlaceHero: false,
    needsHero: false,
    takesPen: false,
    paths: [],
  };
  /** @type {string | undefined} Why the files do not load. The last play that did load goes on. */ fileError;
  /** @type {string | undefined} Why the run cannot go past its last tick. */ runError;
  /** @type {(() => void)[]} Called when an error comes or goes, or the connection closes. */ onStatus = [];
  /** @type {string[]} What is doubtful in the files, though they load. */ warnings = [];
  isLoading = false;
  isRewinding = false;
  takes = new Takes();
  inputs = new InputQueue();
  connection = new Connection({ onOpen: () => this.#open(), onClose: () => this.#pauseAndReport() });
  #tasks = Promise.resolve(); // What changes the run is done one task at a time, in order.
  #taskCount = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** Whether the run can go on from its end. */
  get canAdvance() {
    const { run } = this.viewer;
    return !this.connection.isClosed && !this.runError && !run.isEmpty && run.outcome === "undecided";
  }

  /** Whether the run can go on from the tick that is shown. */
  get takesInput() {
    if (this.isRewinding) return false;
    return this.canAdvance || (!this.connection.isClosed && this.viewer.tick < this.viewer.end);
  }

  /** @param {number} ticks */
  requestTicks(ticks) {
    if (this.#taskCount) return false;
    this.#schedule(() => this.#step(Math.min(ticks, MAX_TICKS)));
    return true;
  }

  /** Gives the game an input at the tick that is shown, and starts the clock. @param {Input} input */
  send(input) {
    if (!this.takesInput) return;
    this.inputs.push(input);
    this.resume();
  }

  /** Keeps a placement at the tick that is shown, for when the clock next starts. @param {Input} input */
  queue(input) {
    const { viewer } = this;
    this.takes.current.waiting.push(input);
    if (viewer.tick < viewer.end) this.#schedule(() => this.#rewind(viewer.tick));
    viewer.redraw();
  }

  /** Returns the events that some inputs would give at the tick that is shown. @param {Input[]} inputs */
  async preview(inputs) {
    /** @type {{ events?: GameEvent[], error?: string }} */
    const { events = [], error } = await this.connection.request({
      type: "preview",
      tick: this.viewer.tick,
      inputs,
    });
    if (error) showToast(error, "error");
    return events;
  }

  /** @param {GameKey} key */
  press(key) {
    const input = this.inputs.press(key);
    if (!input) return;
    this.viewer.follower.trackHero();
    this.send(input);
  }

  /** Goes on from the tick that is shown. What came after it is put aside. */
  resume() {
    const { viewer } = this;
    if (!this.takesInput) return;
    if (viewer.tick === viewer.end) return viewer.setPlaying(true);
    viewer.playing = false;
    this.#schedule(async () => {
      if (viewer.tick < viewer.end) await this.#rewind(viewer.tick);
      if (this.canAdvance) viewer.setPlaying(true);
    });
  }

  /** Starts again from tick 0. @param {Point | null} hero */
  restart(hero = this.takes.current.hero) {
    this.viewer.playing = false;
    this.inputs.clear();
    this.#schedule(async () => {
      if (this.takes.startNew(hero)) showToast("Restarted. Recover brings the unsaved play back.");
      await this.#replay(0);
    });
  }

  /** Starts again with a hero at or beside a point. Returns false if it has no room. @param {Point} point */
  async placeHero(point) {
    /** @type {{ at?: Point | null, error?: string }} */
    const { at, error } = await this.connection.request({ type: "hero", at: point });
    if (error) showToast(error, "error");
    if (at) this.restart(at);
    return at !== null;
  }

  /** Brings back the last play that was put aside. */
  recover() {
    this.viewer.playing = false;
    this.inputs.clear();
    this.#schedule(() => {
      this.takes.recover();
      return this.#replay(Infinity);
    });
  }

  /** Saves the play, up to the tick that is shown, as a test. */
  save() {
    this.viewer.setPlaying(false);
    this.#schedule(async () => {
      const { tick, end, run } = this.viewer;
      /** @type {{ scenario?: string, golden?: string, isNew?: boolean, error?: string }} */
      const { scenario, golden, isNew, error } = await this.connection.request({ type: "save", tick });
      if (error) return showToast(error, "error");
      if (tick === end) this.takes.current.isSaved = true;
      const what = tick < end ? `the first ${tick} of ${end} ticks` : `the play, ${run.describeEnding()},`;
      showToast(`Saved ${what} ${isNew ? "" : "already, "}as\n${scenario}\nand ${golden}`);
    });
  }

  /** @param {() => Promise<void>} task */
  #schedule(task) {
    this.#taskCount++;
    this.#tasks = this.#tasks
      .then(task)
      .catch(reportError)
      .finally(() => this.#taskCount--);
  }

  async #open() {
    this.#schedule(() => this.#replay(Infinity));
    while (!this.connection.isClosed) {
      await new Promise((resolve) => setTimeout(resolve, FILE_CHECK_MS));
      /** @type {{ changed?: boolean, error?: string }} */
      const { changed } = await this.connection.request({ type: "check" });
      if (changed) this.#schedule(() => this.#replayAfterEdit());
      await this.#tasks;
    }
  }

  async #replayAfterEdit() {
    const { tick, end } = this.viewer;
    this.isLoading = true;
    this.#pauseAndReport();
    await this.#replay(tick === end ? Infinity : tick);
    this.takes.current.isSaved = false;
    if (!this.fileError) showToast("The files have changed. This is the same input on the new ones.");
  }

  /** Plays the current take on the files as they are now, and shows it at a tick. @param {number} tick */
  async #replay(tick) {
    const { script, ticks, hero } = this.takes.current;
    /** @type {{ run?: RunData, setup?: PlaySetup, fileError?: string, warnings?: string[], error?: string }} */
    const reply = await this.connection.request({ type: "start", script, ticks, hero });
    Object.assign(this, { fileError: reply.fileError, warnings: reply.warnings ?? [], isLoading: false });
    if (reply.setup) this.setup = reply.setup;
    this.#show(reply, tick);
  }

  /** @param {number} tick */
  async #rewind(tick) {
    /** @type {{ run?: RunData, error?: string }} */
    const reply = await this.connection.request({ type: "rewind", tick });
    if (reply.run) this.takes.truncate(tick);
    this.#show({ ...reply, run: reply.run && { ...reply.run, art: this.viewer.run.art } }, tick);
  }

  /** @param {{ run?: RunData, error?: string }} reply @param {number} tick */
  #show({ run, error }, tick) {
    const { viewer } = this;
    if (run) {
      viewer.load({ run: new Run(run) }, { keepView: !viewer.run.isEmpty });
      viewer.seek(tick);
      this.inputs.continueFrom(this.takes.current.script.filter(({ tick = 0 }) => tick < run.ticks));
    }
    this.runError = error;
    this.#pauseAndReport();
  }

  /** @param {number} ticks */
  async #step(ticks) {
    const { viewer, takes } = this;
    const [{ run }, inputs] = [viewer, [...takes.current.waiting.splice(0), ...this.inputs.take()]];
    // The take is longer than the run after an edit that ended the run sooner.
    if (takes.current.ticks > run.ticks) takes.truncate(run.ticks);
    takes.record(run.ticks, inputs);
    /** @type {{ update?: RunUpdate, error?: string }} */
    const { update, error } = await this.connection.request({ type: "step", ticks, inputs });
    if (update) {
      const wasAtEnd = viewer.tick === run.ticks;
      run.extend(update);
      takes.current.ticks = run.ticks + (error ? 1 : 0);
      if (wasAtEnd) viewer.seek(run.ticks);
      await run.load(run.ticks);
    }
    this.runError = error;
    if (error) this.#pauseAndReport();
  }

  #pauseAndReport() {
    this.viewer.setPlaying(false);
    for (const listener of this.onStatus) listener();
  }
}
