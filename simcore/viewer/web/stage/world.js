// Draws a frame of the world.

/** @import { Frame } from "../run/frame.js" */
/** @import { Drawable, Item, LevelData, Point, Scene } from "../types.js" */
/** @import { Art } from "./art.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { flattenBezier, niceStep } from "../util/maths.js";
import { drawGhost } from "./ghost.js";
import { drawJoints } from "./joints.js";
import { drawMarking } from "./markings.js";
import { polyline, rectangle, segment } from "./paths.js";

const DEFAULT_CELL = 32;
const THIN = 2; // px on screen. No shape is drawn thinner.

/** @type {WeakMap<Point[], Path2D>} */ const curvePaths = new WeakMap();

/** @param {Painter} painter @param {Scene} scene @param {Record<string, boolean>} layers @param {Art | null} art */
export function drawWorld(painter, { frame, ghost, items, selected }, layers, art) {
  const statics = items.filter((item) => !item.pose);
  const moving = items.filter((item) => item.pose);
  const level = frame.run.level ?? ghost?.run.level;
  drawGrid(painter);
  art?.draw(painter, frame);
  drawItems(painter, statics, frame, art);
  if (level) drawGuides(painter, level, layers.paths);
  if (ghost && layers.ghost) {
    if (layers.trails) drawTrails(painter, ghost, palette.ghost);
    drawGhost(painter, ghost, frame, items);
    drawUnfinishedStroke(painter, ghost, palette.ghost, 0.25);
  }
  if (layers.trails) drawTrails(painter, frame);
  drawItems(painter, moving, frame, art);
  painter.forEachVisible(
    items.filter(({ drawable }) => drawable?.symbols.length),
    ({ symbols }) => painter.stroke(symbols, palette.symbol, { width: 1.6 }),
  );
  drawJoints(painter, frame);
  drawUnfinishedStroke(painter, frame, palette.ink, 0.5);
  if (layers.colliders)
    painter.forEachVisible(items, ({ outline }) => painter.stroke(outline, palette.collider));
  painter.forEachVisible(selected, ({ outline }) =>
    painter.stroke(outline, palette.selected, { width: 1.6 }),
  );
}

/** @param {Painter} painter */
function drawGrid(painter) {
  const [x0, y0, x1, y1] = painter.view;
  const [step, path] = [niceStep(56 * painter.pixel), new Path2D()];
  for (let n = Math.ceil(x0 / step); n * step < x1; n++) segment([n * step, y0], [n * step, y1], path);
  for (let n = Math.ceil(y0 / step); n * step < y1; n++) segment([x0, n * step], [x1, n * step], path);
  painter.stroke(path, palette.grid, { width: 1 });
}

/** @param {Painter} painter @param {Item[]} items @param {Frame} frame @param {Art | null} art */
function drawItems(painter, items, frame, art) {
  painter.forEachVisible(items, ({ outline, spokes }, { body, drawable, pose }) => {
    const own = drawable?.colour ?? frame.run.bodies.get(body) ?? palette.guide;
    const colour = body === frame.run.hero && frame.isTouching(body) ? palette.touching : own;
    const isOneWay = drawable?.properties.role === "one_way"; // Editors often give these no thickness.
    if (art && isOneWay) painter.stroke(outline, palette.background, { width: 4 }); // The art may be as pale.
    if (art?.shows({ body, drawable, pose })) {
      painter.fill(outline, colour, 0.15);
      return painter.stroke(outline, colour, { width: 1.6 });
    }
    painter.fill(outline, colour, drawable?.opacity);
    if (drawable) drawMarking(painter, drawable, frame.run.level?.cell ?? DEFAULT_CELL);
    if (drawable && drawable.opacity < 1) painter.stroke(outline, colour);
    else if (isOneWay || isThin(drawable, painter.pixel)) painter.stroke(outline, colour, { width: THIN });
    else if (pose) painter.stroke(spokes, palette.background);
  });
  for (const { body, drawable, pose } of items) {
    if (pose && !drawable) painter.label(body, [pose.x, pose.y], palette.joint);
  }
}

/** @param {Drawable | undefined} drawable @param {number} pixel */
function isThin(drawable, pixel) {
  if (!drawable) return false;
  const [x0, y0, x1, y1] = drawable.box;
  return Math.min(x1 - x0, y1 - y0) < THIN * pixel;
}

/** Draws the pen's area and the movers' paths. @param {Painter} painter @param {LevelData} level @param {boolean} withPaths */
function drawGuides(painter, level, withPaths) {
  if (level.pen.hasOwnArea) painter.stroke(rectangle(level.pen.area), palette.guide, { opacity: 0.5 });
  for (const controls of withPaths ? level.paths.flat() : []) {
    if (!curvePaths.has(controls)) curvePaths.set(controls, polyline(flattenBezier(controls)));
    painter.bezier(controls, palette.guide, curvePaths.get(controls));
  }
}

/** Draws where each body went, but for movers. @param {Painter} painter @param {Frame} frame @param {string} [colour] */
function drawTrails(painter, frame, colour) {
  const { bodies, drawablesOf } = frame.run;
  for (const [body, trail] of frame.trails()) {
    if (drawablesOf.get(body)?.[0].kind === "mover") continue;
    painter.stroke(polyline(trail), colour ?? bodies.get(body) ?? palette.guide, {
      width: 1.5,
      opacity: 0.45,
    });
  }
}

/** @param {Painter} painter @param {Frame} frame @param {string} colour @param {number} opacity */
function drawUnfinishedStroke(painter, frame, colour, opacity) {
  const width = frame.run.level ? frame.run.level.pen.width / painter.pixel : 3;
  painter.stroke(polyline(frame.unfinishedStroke()), colour, { width, opacity });
}
