// Converts between the world and the canvas.

/** @import { Box, Point } from "../types.js" */

import { clamp } from "../util/maths.js";

const [MIN_ZOOM, MAX_ZOOM] = [1e-5, 512];
const EDGE = 6; // px

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  up = 1; // Which way the world's y runs up the screen: 1, or -1 for a program whose y runs down.
  /** @type {Point} */ #scroll = [0, 0];
  /** @type {Box | null} Stays fitted as the window changes, until the user moves the view. */
  #fitted = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    canvas.getContext("2d", { alpha: false }); // An opaque canvas is quicker to composite.
  }

  /** Shows the whole of a box. @param {Box} box */
  fit(box) {
    this.#fitted = box;
    this.refit();
  }

  /** Fits the same box again, to the canvas's present size. */
  refit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!this.#fitted || !width) return;
    const [x0, y0, x1, y1] = this.#fitted.map((value, n) => value + this.#scroll[n % 2]);
    this.zoom = clamp(Math.min(width / (x1 - x0), height / (y1 - y0)), MIN_ZOOM, MAX_ZOOM);
    [this.x, this.y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  }

  /** @param {number} x @param {number} y */
  centreOn(x, y) {
    this.#fitted = null;
    [this.x, this.y] = [x, y];
  }

  /** Moves along with a program's own view, so that its window stays put. @param {Point} scroll */
  setScroll(scroll) {
    this.x += scroll[0] - this.#scroll[0];
    this.y += scroll[1] - this.#scroll[1];
    this.#scroll = scroll;
  }

  /** Tells whether a point of the world is in view, and not at its very edge. @param {Point} point */
  shows(point) {
    const [x, y] = this.toCanvas(point);
    return Math.min(x, y, this.canvas.clientWidth - x, this.canvas.clientHeight - y) >= EDGE;
  }

  /** Centres on a point, unless it is in view already. @param {Point} point */
  reveal(point) {
    if (!this.shows(point)) this.centreOn(...point);
  }

  /** Pans just far enough to keep a point out of the margins, which are a share of the view. @param {Point} point @param {number} margin */
  scrollTo(point, margin) {
    const sizes = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [dx, dy] = this.toCanvas(point).map((at, axis) => {
      const inset = EDGE + margin * sizes[axis];
      return clamp(at, inset, sizes[axis] - inset) - at;
    });
    if (dx || dy) this.pan(dx, dy);
  }

  /** Drags the world by so many screen pixels. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.centreOn(this.x - dx / this.zoom, this.y + (this.up * dy) / this.zoom);
  }

  /** Zooms about a point of the canvas. @param {number} factor @param {Point} [pivot] */
  zoomBy(factor, pivot = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const before = this.toWorld(pivot);
    this.zoom = clamp(this.zoom * factor, MIN_ZOOM, MAX_ZOOM);
    const after = this.toWorld(pivot);
    this.centreOn(this.x + before[0] - after[0], this.y + before[1] - after[1]);
  }

  /** Converts a point of the canvas to one of the world. @param {Point} point @returns {Point} */
  toWorld([left, top]) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return [this.x + (left - width / 2) / this.zoom, this.y - (this.up * (top - height / 2)) / this.zoom];
  }

  /** Converts a point of the world to one of the canvas. @param {Point} point @returns {Point} */
  toCanvas([x, y]) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return [width / 2 + (x - this.x) * this.zoom, height / 2 - this.up * (y - this.y) * this.zoom];
  }

  /** The part of the world in view. @returns {Box} */
  get view() {
    const [[x0, top], [x1, bottom]] = [
      this.toWorld([0, 0]),
      this.toWorld([this.canvas.clientWidth, this.canvas.clientHeight]),
    ];
    return [x0, Math.min(top, bottom), x1, Math.max(top, bottom)];
  }

  /** Makes a context draw in the world's coordinates. @param {CanvasRenderingContext2D} context */
  transform(context) {
    context.translate(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    context.scale(this.zoom, -this.up * this.zoom);
    context.translate(-this.x, -this.y);
  }
}
