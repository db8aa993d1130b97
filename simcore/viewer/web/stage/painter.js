// Drawing primitives, in the world's coordinates. Line widths, dashes and dots are in screen pixels.

/** @import { Box, Item, Point, Pose } from "../types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Paths } from "./paths.js" */

import { palette } from "../util/data.js";
import { clearCanvas } from "../util/dom.js";
import { boxesOverlap, flattenBezier, radians } from "../util/maths.js";
import { pathsOfItem } from "./items.js";
import { disc, polyline } from "./paths.js";

export class Painter {
  /** @type {Box[]} The room that labels have taken. */ #labels = [];

  /** Clears the camera's canvas. @param {Camera} camera */
  constructor(camera) {
    this.context = clearCanvas(camera.canvas);
    this.pixel = 1 / camera.zoom;
    this.up = camera.up;
    this.view = camera.view;
    Object.assign(this.context, { fillStyle: palette.background, lineCap: "round", lineJoin: "round" });
    this.context.fillRect(0, 0, camera.canvas.clientWidth, camera.canvas.clientHeight);
    camera.transform(this.context);
  }

  /** @param {Path2D} path @param {string | CanvasPattern} colour */
  fill(path, colour, opacity = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: opacity }).fill(path);
  }

  /** @param {Path2D} path @param {string} colour @param {{ width?: number, opacity?: number, dash?: number[] }} [style] */
  stroke(path, colour, { width = 1.2, opacity = 1, dash = [] } = {}) {
    this.context.setLineDash(dash.map((length) => length * this.pixel));
    Object.assign(this.context, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width * this.pixel });
    this.context.stroke(path);
  }

  /** @param {Point[]} points @param {number} radius @param {string} colour */
  dots(points, radius, colour) {
    const path = new Path2D();
    for (const point of points) disc(point, radius * this.pixel, path);
    this.fill(path, colour);
  }

  /**
   * Writes a text above and to the right of a point.
   * @param {string} text @param {Point} point @param {string} colour
   * @param {boolean} ifRoom Leaves it out where it would cover another such label.
   */
  label(text, [x, y], colour, ifRoom = false) {
    const { context, pixel } = this;
    Object.assign(context, { fillStyle: colour, globalAlpha: 1, font: "11px system-ui, sans-serif" });
    if (ifRoom) {
      /** @type {Box} */
      const room = [x, y, x + context.measureText(text).width * pixel, y + 11 * pixel];
      if (!boxesOverlap(room, this.view) || this.#labels.some((taken) => boxesOverlap(taken, room))) return;
      this.#labels.push(room);
    }
    this.withPose({ x, y, angle: 0 }, () => {
      context.scale(pixel, -this.up * pixel);
      context.fillText(text, 10, ifRoom ? -3 : -8);
    });
  }

  /** Draws an image the right way up, over a box. @param {CanvasImageSource} image @param {Box} box */
  image(image, [x0, y0, x1, y1]) {
    this.withPose({ x: x0, y: this.up > 0 ? y1 : y0, angle: 0 }, () => {
      this.context.scale(1, -this.up);
      this.context.globalAlpha = 1;
      this.context.imageSmoothingEnabled = this.pixel > 0.5; // Close up, each pixel is a square.
      this.context.drawImage(image, 0, 0, x1 - x0, y1 - y0);
    });
  }

  /** Draws a Bézier curve with its control points. @param {Point[]} controls @param {string} colour */
  bezier(controls, colour, line = polyline(flattenBezier(controls))) {
    this.stroke(polyline(controls), colour, { width: 1, opacity: 0.4 });
    this.stroke(line, colour, { width: 1.6 });
    this.dots(controls, 3, colour);
  }

  /** Calls `draw` in a body's coordinates. @param {Pose | undefined} pose @param {() => void} draw */
  withPose(pose, draw) {
    if (!pose) return draw();
    this.context.save();
    this.context.translate(pose.x, pose.y);
    this.context.rotate(radians(pose.angle));
    draw();
    this.context.restore();
  }

  /**
   * Calls `draw` for each item that may be in view, in that item's coordinates.
   * @param {Item[]} items @param {(paths: Paths, item: Item) => void} draw
   */
  forEachVisible(items, draw) {
    for (const item of items) {
      const { drawable, pose } = item;
      if (drawable && !pose && !boxesOverlap(drawable.box, this.view)) continue;
      this.withPose(pose, () => draw(pathsOfItem(item, this.pixel), item));
    }
  }
}
