// Draws a Tiled or LDtk level's own art. Still sprites are drawn once, into pages that are kept.

/** @import { Frame } from "../run/frame.js" */
/** @import { ArtData, Box, Item, Placement, Point } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { contextOf, element } from "../util/dom.js";
import { boxesOverlap, clamp, indexAtTick } from "../util/maths.js";

const PAGE = 512; // px of a page's image, each way.
const MAX_PAGES = 96;

/** @param {Placement} placement @returns {Box} */
function boxOf([, , a, b, c, d, x, y]) {
  const [low, high] = [Math.min, Math.max].map((pick) => [
    x + pick(0, a) + pick(0, c),
    y + pick(0, b) + pick(0, d),
  ]);
  return [low[0], low[1], high[0], high[1]];
}

export class Art {
  /** @type {Promise<void> | null} Until the images are decoded. */ loading;
  /** @type {Map<string, HTMLCanvasElement>} The least recently used first. */ #pages = new Map();
  /** @type {Set<number>} The still sprites of things that have left. */ #hidden = new Set();
  /** @type {Map<string, number>} The topmost sprite at each point that has been asked about. */ #spriteAt =
    new Map();
  /** @type {[Frame["run"] | null, number]} The run and the count of cleared points that `#hidden` is for. */
  #hiddenFor = [null, 0];

  /** @param {ArtData} data */
  constructor(data) {
    this.data = data;
    this.attached = new Map(Object.entries(data.attached));
    this.boxes = data.placements.map(boxOf);
    this.images = data.sprites.map((src) => element("img", { src }));
    this.loading = Promise.all(this.images.map((image) => image.decode())).then(() => {
      this.loading = null;
    });
  }

  /** @param {Painter} painter @param {Frame} frame */
  draw(painter, frame) {
    const { context, view, pixel } = painter;
    this.#hideCleared(frame);
    // World units to a pixel of a page: a power of two, so that the pages serve a range of zooms.
    const unit = 2 ** clamp(Math.floor(Math.log2(pixel / devicePixelRatio) + 0.5), 0, 24);
    const size = PAGE * unit;
    const toScreen = context.getTransform();
    context.save();
    context.resetTransform();
    Object.assign(context, { globalAlpha: 1, imageSmoothingEnabled: pixel / devicePixelRatio > unit / 2 });
    for (let column = Math.floor(view[0] / size); column * size < view[2]; column++) {
      for (let row = Math.floor(view[1] / size); row * size < view[3]; row++) {
        const page = this.#page([column * size, row * size, (column + 1) * size, (row + 1) * size]);
        // On whole pixels of the screen, so that no seam shows between pages.
        const [[left, top], [right, bottom]] = [
          [column, row + 1],
          [column + 1, row],
        ].map(([x, y]) => {
          const point = toScreen.transformPoint({ x: x * size, y: y * size });
          return [Math.round(point.x), Math.round(point.y)];
        });
        if (page.width) context.drawImage(page, left, top, right - left, bottom - top);
      }
    }
    context.setTransform(toScreen);
    for (const [body, placement] of this.attached) {
      const pose = frame.poses.get(body);
      if (pose) painter.withPose(pose, () => this.#drawSprite(context, placement));
    }
    context.restore();
  }

  /** Tells whether the art shows an item, so that an outline is enough for it. @param {Item} item */
  shows({ body, drawable, pose }) {
    if (pose || !drawable) return this.attached.has(body);
    const [x0, y0, x1, y1] = drawable.box;
    return drawable.kind === "tiles" || this.#topmostAt([(x0 + x1) / 2, (y0 + y1) / 2]) >= 0;
  }

  /** @param {CanvasRenderingContext2D} context @param {Placement} placement */
  #drawSprite(context, [sprite, opacity, ...matrix]) {
    context.save();
    context.transform(...matrix);
    context.globalAlpha = opacity;
    context.drawImage(this.images[sprite], 0, 0, 1, 1);
    context.restore();
  }

  /** Returns the page for a square of the world. An empty one has no width. @param {Box} box */
  #page(box) {
    const key = box.join();
    const page = this.#pages.get(key) ?? this.#renderPage(box);
    this.#pages.delete(key);
    this.#pages.set(key, page);
    if (this.#pages.size > MAX_PAGES) this.#pages.delete(this.#pages.keys().next().value ?? "");
    return page;
  }

  /** @param {Box} box */
  #renderPage(box) {
    const shown = this.data.placements.filter(
      (_, n) => boxesOverlap(this.boxes[n], box) && !this.#hidden.has(n),
    );
    const context = contextOf(element("canvas", { width: shown.length && PAGE, height: PAGE }));
    const scale = PAGE / (box[2] - box[0]);
    context.setTransform(scale, 0, 0, -scale, -box[0] * scale, box[3] * scale);
    for (const placement of shown) this.#drawSprite(context, placement);
    return context.canvas;
  }

  /** @param {Point} point */
  #topmostAt([x, y]) {
    const key = `${x},${y}`;
    const index =
      this.#spriteAt.get(key) ?? this.boxes.findLastIndex((box) => boxesOverlap(box, [x, y, x, y]));
    this.#spriteAt.set(key, index);
    return index;
  }

  /** Hides the sprites of what has been collected or removed, and drops the pages that show them. @param {Frame} frame */
  #hideCleared({ run, tick }) {
    const count = indexAtTick(run.cleared, tick) + 1;
    if (this.#hiddenFor[0] === run && this.#hiddenFor[1] === count) return;
    const hidden = new Set(run.cleared.slice(0, count).map(([, point]) => this.#topmostAt(point)));
    const changed = [...hidden, ...this.#hidden].filter(
      (n) => n >= 0 && hidden.has(n) !== this.#hidden.has(n),
    );
    for (const key of this.#pages.keys()) {
      const box = /** @type {Box} */ (key.split(",").map(Number));
      if (changed.some((n) => boxesOverlap(this.boxes[n], box))) this.#pages.delete(key);
    }
    [this.#hidden, this.#hiddenFor] = [hidden, [run, count]];
  }
}
