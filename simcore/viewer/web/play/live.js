// A live play. The page keeps the clock: it asks the server for ticks, and sends the input for them.

/** @import { GameKey, Input, PlaySetup, RunData, RunUpdate } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { Run } from "../run/run.js";
import { showNotice, showToast } from "../util/messages.js";
import { Connection, SERVER_STOPPED } from "./connection.js";
import { InputQueue } from "./input-queue.js";

const MAX_TICKS = 600; // In one request.

export class LivePlay {
  /** @type {string | null} Why the play cannot go on. */ error = null;
  /** @type {PlaySetup} */ setup = { controls: [] };
  inputs = new InputQueue();
  #stepping = false;
  #restarts = 0; // Under way. A tick asked for meanwhile would belong to the new run.
  #connection = new Connection({ onOpen: () => this.restart(), onClose: () => this.#fail(SERVER_STOPPED) });

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  get canAdvance() {
    const { run } = this.viewer;
    return !this.error && !this.#restarts && !run.isEmpty && run.outcome === "undecided";
  }

  /**
   * Returns the server's reply; or null, once the user has been told what went wrong.
   * @template {object} Reply
   * @param {{ type: string, [key: string]: unknown }} request
   * @returns {Promise<Reply | null>}
   */
  async request(request) {
    /** @type {Reply | { error: string }} */
    const reply = await this.#connection.request(request);
    if (!("error" in reply)) return reply;
    if (request.type === "step") this.#fail(reply.error);
    else if (this.viewer.run.isEmpty) showNotice(reply.error);
    else showToast(reply.error, "error");
    return null;
  }

  /** @param {number} ticks */
  requestTicks(ticks) {
    if (this.#stepping) return false;
    this.#step(Math.min(ticks, MAX_TICKS));
    return true;
  }

  /** Queues an input for the end of the run, goes there, and starts the clock. @param {Input} input */
  send(input) {
    if (!this.canAdvance) return;
    this.inputs.push(input);
    this.viewer.seek(this.viewer.end);
    this.viewer.setPlaying(true);
  }

  /** @param {GameKey} key */
  press(key) {
    const input = this.inputs.press(key);
    if (input) this.send(input);
  }

  /** Reads the level and its code again, and starts from tick 0. */
  async restart() {
    this.viewer.playing = false;
    this.#restarts++;
    /** @type {{ run: RunData, setup: PlaySetup } | null} */
    const data = await this.request({ type: "start" });
    this.#restarts--;
    if (!data) return;
    const run = new Run(data.run);
    this.error = null;
    this.setup = data.setup;
    this.inputs.clear();
    this.inputs.continueFrom([]);
    this.viewer.load({ run }, String(run.defaultView) === String(this.viewer.run.defaultView));
  }

  /** Saves the play as a test. */
  async save() {
    this.viewer.setPlaying(false);
    /** @type {{ scenario: string, golden: string } | null} */
    const saved = await this.request({ type: "save" });
    if (saved) showToast(`Saved ${saved.scenario}\nand ${saved.golden}`);
  }

  /** @param {number} ticks */
  async #step(ticks) {
    const { viewer } = this;
    const { run } = viewer;
    this.#stepping = true;
    /** @type {RunUpdate | null} */
    const update = await this.request({ type: "step", ticks, inputs: this.inputs.take() });
    if (update) {
      const atEnd = viewer.run === run && viewer.tick === run.ticks;
      run.extend(update);
      if (atEnd) viewer.seek(run.ticks);
      await run.load(run.ticks);
    }
    this.#stepping = false;
  }

  /** @param {string} error */
  #fail(error) {
    this.error = error;
    if (this.viewer.run.isEmpty) showNotice(error);
    else this.viewer.setPlaying(false);
  }
}
