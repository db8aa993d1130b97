// The pictures of a program's window. Not every tick has one.

/** @import { ScreensData } from "../types.js" */

import { element } from "../util/dom.js";
import { indexAtTick } from "../util/maths.js";

const MAX_DECODED = 24;

export class Screens {
  /** @type {Map<number, { image: HTMLImageElement, decoding: Promise<void> | null }>} The oldest first. */
  #decoded = new Map();

  /** @param {ScreensData} data */
  constructor(data) {
    this.data = data;
  }

  /** Decodes a tick's picture. Returns null if it is ready, or else a promise. @param {number} tick */
  load(tick) {
    const [, [index]] = this.#shotAt(tick);
    if (!this.#decoded.has(index)) {
      const image = element("img", { src: this.data.images[index] });
      const decoding = image.decode().then(() => {
        this.#decoded.set(index, { image, decoding: null });
      });
      this.#decoded.set(index, { image, decoding });
      for (const old of [...this.#decoded.keys()].slice(0, -MAX_DECODED)) this.#decoded.delete(old);
    }
    return this.#decoded.get(index)?.decoding ?? null;
  }

  /** Returns the last picture at or before a tick, with its own tick and the game's scroll. @param {number} tick */
  at(tick) {
    const [taken, [index, scroll]] = this.#shotAt(tick);
    return { tick: taken, scroll, image: this.#decoded.get(index)?.image };
  }

  /** @param {number} tick */
  #shotAt(tick) {
    return this.data.shots[Math.max(indexAtTick(this.data.shots, tick), 0)];
  }
}
