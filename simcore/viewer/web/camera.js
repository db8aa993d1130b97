// Between the world, whose y runs up, and the canvas.

import { $, clamp } from "./dom.js";

const ZOOMS = [1e-5, 512];

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  #fitted = null; // The box that stays fitted, as the window changes, until the user moves the view.

  constructor(canvas) {
    this.canvas = canvas;
  }

  fit(box) {
    this.#fitted = box;
    this.refit();
  }

  refit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!this.#fitted || !width) return;
    const [x0, y0, x1, y1] = this.#fitted;
    const covered = $("toolbar").offsetHeight;
    this.zoom = clamp(Math.min(width / (x1 - x0), (height - covered) / (y1 - y0)), ...ZOOMS);
    [this.x, this.y] = [(x0 + x1) / 2, (y0 + y1) / 2 + covered / 2 / this.zoom];
  }

  centre(x, y) {
    this.#fitted = null;
    [this.x, this.y] = [x, y];
  }

  pan(dx, dy) {
    this.centre(this.x - dx / this.zoom, this.y + dy / this.zoom);
  }

  /** Keeps the point of the world that is at `spot` there. */
  zoomBy(factor, spot = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const before = this.toWorld(spot);
    this.zoom = clamp(this.zoom * factor, ...ZOOMS);
    const after = this.toWorld(spot);
    this.centre(this.x + before[0] - after[0], this.y + before[1] - after[1]);
  }

  toWorld([left, top]) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return [this.x + (left - width / 2) / this.zoom, this.y - (top - height / 2) / this.zoom];
  }

  /** The part of the world in view, as [x0, y0, x1, y1]. */
  get box() {
    return [...this.toWorld([0, this.canvas.clientHeight]), ...this.toWorld([this.canvas.clientWidth, 0])];
  }

  apply(context) {
    context.translate(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    context.scale(this.zoom, -this.zoom);
    context.translate(-this.x, -this.y);
  }
}
