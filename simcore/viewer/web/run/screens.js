// The pictures of a game's window, put together from the tiles that change. Not every tick has one.

/** @import { ScreensData } from "../types.js" */

import { contextOf, element } from "../util/dom.js";
import { indexAtTick } from "../util/maths.js";

const MAX_DECODED = 4;

export class Screens {
  /** @type {Map<number, { sheet?: ImageBitmap, decoding: Promise<void> | null }>} By clip, the least used first. */
  #decoded = new Map();
  #canvas = element("canvas");
  #drawn = -1; // The shot that the canvas holds.

  /** @param {ScreensData} data */
  constructor(data) {
    this.data = data;
  }

  /** Decodes a tick's tiles, and starts on the next clip's. Returns null if they are ready, or else a promise. @param {number} tick */
  load(tick) {
    const { clip } = this.data.shots[this.#indexAt(tick)][1];
    const decoding = this.#decode(clip);
    if (clip + 1 < this.data.clips.length) this.#decode(clip + 1);
    return decoding;
  }

  /** Returns the last picture at or before a tick, with its own tick. The next call draws over it. @param {number} tick */
  at(tick) {
    const index = this.#indexAt(tick);
    const [taken, { clip, scroll, kind }] = this.data.shots[index];
    const sheet = this.#decoded.get(clip)?.sheet;
    if (sheet) this.#drawUpTo(index, sheet);
    return { tick: taken, scroll, kind, image: sheet && this.#canvas };
  }

  /** @param {number} tick */
  #indexAt(tick) {
    return Math.max(indexAtTick(this.data.shots, tick), 0);
  }

  /** @param {number} clip */
  #decode(clip) {
    const entry = this.#decoded.get(clip) ?? { decoding: null };
    if (!this.#decoded.delete(clip)) {
      const bytes = Uint8Array.from(atob(this.data.clips[clip].sheet), (letter) => letter.charCodeAt(0));
      entry.decoding = createImageBitmap(new Blob([bytes])).then((sheet) => {
        Object.assign(entry, { sheet, decoding: null });
      });
    }
    this.#decoded.set(clip, entry);
    for (const old of [...this.#decoded.keys()].slice(0, -MAX_DECODED)) this.#decoded.delete(old);
    return entry.decoding;
  }

  /** @param {number} index @param {ImageBitmap} sheet */
  #drawUpTo(index, sheet) {
    const { shots, clips } = this.data;
    const { first, size, tile } = clips[shots[index][1].clip];
    const context = contextOf(this.#canvas);
    if (this.#drawn < first || this.#drawn > index) {
      Object.assign(this.#canvas, { width: size[0], height: size[1] });
      this.#drawn = first - 1;
    }
    /** @param {number} place @param {number} width @returns {[number, number, number, number]} */
    const square = (place, width) => {
      const columns = Math.ceil(width / tile);
      return [(place % columns) * tile, Math.floor(place / columns) * tile, tile, tile];
    };
    while (this.#drawn < index) {
      const { shift, tiles } = shots[++this.#drawn][1];
      if (shift.some(Boolean)) context.drawImage(this.#canvas, ...shift);
      for (let n = 0; n < tiles.length; n += 2)
        context.drawImage(sheet, ...square(tiles[n + 1], sheet.width), ...square(tiles[n], size[0]));
    }
  }
}
