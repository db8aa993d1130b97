// Points to a body that is out of view in one of two runs, from the edge of the stage.

/** @import { Point, Scene } from "../types.js" */
/** @import { Camera } from "./camera.js" */

import { palette } from "../util/data.js";
import { contextOf } from "../util/dom.js";
import { clamp, distance } from "../util/maths.js";

const INSET = 10; // px from the edge to the arrow's tip.
const ARROW = new Path2D("M0 0l-16 -8l4 8l-4 8z");
const LINE = 16; // px between the two labels.

/** @param {Camera} camera @param {Scene} scene @param {string} body */
export function pointOffScreen(camera, { frame, ghost }, body) {
  const [own, theirs] = [frame.positionOf(body), ghost?.positionOf(body)];
  if (!own || !theirs || !ghost || !distance(own, theirs)) return;
  const apart = `${Math.round(distance(own, theirs)).toLocaleString("en")} px apart`;
  if (!camera.shows(own)) drawArrow(camera, own, `${frame.run.name}, ${apart}`, palette.selected, -LINE);
  if (!camera.shows(theirs)) drawArrow(camera, theirs, `${ghost.run.name}, ${apart}`, palette.ghost, LINE);
}

/** @param {Camera} camera @param {Point} target @param {string} text @param {string} colour @param {number} drop Of the text. */
function drawArrow(camera, target, text, colour, drop) {
  const { clientWidth: width, clientHeight: height } = camera.canvas;
  const [farX, farY] = camera.toCanvas(target);
  const [x, y] = [clamp(farX, INSET, width - INSET), clamp(farY, INSET, height - INSET)];
  const context = contextOf(camera.canvas);
  context.save();
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.setLineDash([]);
  Object.assign(context, {
    fillStyle: colour,
    strokeStyle: palette.background,
    lineWidth: 4,
    globalAlpha: 1,
  });
  Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  const half = context.measureText(text).width / 2 + INSET;
  /** @type {Point} */
  const at = [clamp(x, half, width - half), clamp(y, 3.5 * LINE, height - 3.5 * LINE) + 1.2 * drop];
  context.strokeText(text, ...at);
  context.fillText(text, ...at);
  context.translate(x, y);
  context.rotate(Math.atan2(farY - y, farX - x));
  context.stroke(ARROW);
  context.fill(ARROW);
  context.restore();
}
