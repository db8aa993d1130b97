// The stretch of ticks that the timeline shows, and where each tick lies on its canvas.

import { clamp } from "../util/maths.js";

export const LABEL_WIDTH = 72; // px, left of the tracks.
const RIGHT_MARGIN = 8;
const MIN_TICKS = 20; // In view, at the most zoom.

export class TimeAxis {
  first = 0;
  width = 1; // Of the tracks, in px.
  #length = 1;
  #span = Infinity;

  /** The number of ticks in view. */
  get span() {
    return Math.min(this.#span, this.#length);
  }

  get last() {
    return this.first + this.span;
  }

  get ticksPerPixel() {
    return this.span / this.width;
  }

  /** Shows every tick. */
  reset() {
    [this.first, this.#span] = [0, Infinity];
  }

  /** @param {number} length The number of ticks in all. @param {number} canvasWidth */
  resize(length, canvasWidth) {
    this.#length = length;
    this.width = Math.max(canvasWidth - LABEL_WIDTH - RIGHT_MARGIN, 1);
    this.first = clamp(this.first, 0, length - this.span);
  }

  /** Scrolls a tick into view. @param {number} tick */
  reveal(tick) {
    if (tick < this.first || tick > this.last) this.first = tick - this.span / 10;
  }

  /** Zooms about a tick. @param {number} factor @param {number} pivot */
  zoomBy(factor, pivot) {
    const before = this.span;
    const span = Math.max(before / factor, MIN_TICKS);
    this.#span = span < this.#length ? span : Infinity;
    this.first = pivot - ((pivot - this.first) * this.span) / before;
  }

  /** @param {number} tick */
  xOf(tick) {
    return LABEL_WIDTH + (tick - this.first) / this.ticksPerPixel;
  }

  /** @param {number} x */
  tickAt(x) {
    return this.first + (x - LABEL_WIDTH) * this.ticksPerPixel;
  }
}
