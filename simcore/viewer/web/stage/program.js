// Draws a frame of a program: its own picture if there is one, and its bodies as boxes.

/** @import { Frame } from "../run/frame.js" */
/** @import { Box, Item, Point, Scene } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { itemsOf } from "./items.js";
import { rectangle } from "./paths.js";

const MIN_LABELLED_WIDTH = 14; // px on screen.

/** @param {Painter} painter @param {Scene} scene @param {Record<string, boolean>} layers */
export function drawProgram(painter, { frame, ghost, items, selected }, layers) {
  const [width, height] = frame.run.program?.window ?? [0, 0];
  const screen = layers.picture ? frame.run.screens?.at(frame.tick) : undefined;
  const [left, start] = scrollOf(frame, ghost);
  if (screen?.image) painter.image(screen.image, [left, start, left + width, start + height]);
  else
    painter.stroke(rectangle([left, start, left + width, start + height]), palette.guide, { dash: [6, 5] });
  if (ghost && layers.ghost && (layers.outlines || !screen || !ghost.run.screens)) {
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
}

/** Marks parts of a frame's window, given in px from its top left. @param {Painter} painter @param {Frame} frame @param {Box[]} regions */
export function drawRegions(painter, frame, regions) {
  const [[x, y], height] = [scrollOf(frame), frame.run.program?.window?.[1] ?? 0];
  const margin = 3 * painter.pixel;
  for (const [left, top, right, bottom] of regions) {
    const [y0, y1] = painter.up > 0 ? [height - bottom, height - top] : [top, bottom];
    const path = rectangle([x + left - margin, y + y0 - margin, x + right + margin, y + y1 + margin]);
    painter.stroke(path, palette.background, { width: 4 });
    painter.stroke(path, palette.warning, { width: 2 });
  }
}

/** Returns how far the game has scrolled. A run with no pictures goes by the other. @param {Frame} frame @param {Frame} [ghost] @returns {Point} */
export const scrollOf = (frame, ghost) =>
  (frame.run.screens?.at(frame.tick) ?? ghost?.run.screens?.at(ghost.tick))?.scroll ?? [0, 0];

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
