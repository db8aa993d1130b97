// Draws a frame of a program: its own picture if there is one, and its bodies as boxes.

/** @import { Frame } from "../run/frame.js" */
/** @import { Item, Scene } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { itemsOf } from "./items.js";
import { rectangle } from "./paths.js";

const MIN_LABELLED_WIDTH = 14; // px on screen.

/** @param {Painter} painter @param {Scene} scene @param {Record<string, boolean>} layers */
export function drawProgram(painter, { frame, ghost, items, selected }, layers) {
  const [width, height] = frame.run.program?.window ?? [0, 0];
  const screen = layers.picture ? screenOf(frame, ghost) : undefined;
  const [left, start] = screenOf(frame, ghost)?.scroll ?? [0, 0];
  if (screen?.image) painter.image(screen.image, [left, start, left + width, start + height]);
  else
    painter.stroke(rectangle([left, start, left + width, start + height]), palette.guide, { dash: [6, 5] });
  if (ghost && layers.ghost) {
    const moved = itemsOf(ghost, frame).filter((item) => !isAlsoIn(frame, item));
    painter.forEachVisible(moved, ({ outline }) => {
      painter.fill(outline, palette.ghost, 0.16);
      painter.stroke(outline, palette.ghost, { width: 2 });
    });
  }
  if (layers.outlines) {
    painter.forEachVisible(items, ({ outline }, { body }) => {
      const colour = screen ? palette.outline : (frame.run.bodies.get(body) ?? palette.guide);
      if (!screen) painter.fill(outline, colour, 0.15);
      painter.stroke(outline, colour, { width: screen ? 1.2 : 2 });
    });
    if (!screen) for (const item of items) drawLabel(painter, item, palette.joint);
  }
  painter.forEachVisible(selected, ({ outline }) => painter.stroke(outline, palette.selected, { width: 2 }));
  if (screen && screen.tick !== frame.tick) painter.caption(`The picture is of tick ${screen.tick}`);
}

/** Returns the picture for a frame, from whichever run has them. @param {Frame} frame @param {Frame} [ghost] */
export const screenOf = (frame, ghost) =>
  frame.run.screens?.at(frame.tick) ?? ghost?.run.screens?.at(ghost.tick);

/** Tells whether a frame has the same body, in the same place. @param {Frame} frame @param {Item} item */
function isAlsoIn(frame, { body, pose, size }) {
  return JSON.stringify([pose, size]) === JSON.stringify([frame.poses.get(body), frame.sizeOf(body)]);
}

/** @param {Painter} painter @param {Item} item @param {string} colour */
function drawLabel(painter, { body, pose, size = [0, 0] }, colour) {
  if (!pose || (size[0] && size[0] < MIN_LABELLED_WIDTH * painter.pixel)) return;
  const corner = size[0] ? 10 * painter.pixel : 0; // A label starts this far right of its point.
  painter.label(body, [pose.x - size[0] / 2 - corner, pose.y + (painter.up * size[1]) / 2], colour, true);
}
