// Patterns that tell one-way platforms, hazards and ladders apart by shape as well as by colour.

/** @import { Drawable } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { contextOf, element } from "../util/dom.js";
import { clamp } from "../util/maths.js";
import { pathsOf } from "./paths.js";

const TILE = 32; // px of a pattern's image, each way.
const MIN_ON_SCREEN = 5; // px. A smaller pattern would only muddy the colour.

/** @type {Record<string, { path: string, colour: string }>} In a box of TILE px, with y up. */
export const MARKINGS = {
  one_way: { path: "M6 9l10 11l10-11v6l-10 11l-10-11z", colour: palette.background },
  hazard: { path: "M1 2h30l-15 28z", colour: palette.roles.hazard },
  ladder: { path: "M0 12h32v7h-32z", colour: palette.roles.ladder },
};

/** @type {Map<string, CanvasPattern | null>} */
const patterns = new Map();

/** @param {string} role */
function patternOf(role) {
  if (!patterns.has(role)) {
    const context = contextOf(element("canvas", { width: TILE, height: TILE }));
    context.fillStyle = MARKINGS[role].colour;
    context.fill(new Path2D(MARKINGS[role].path));
    patterns.set(role, context.createPattern(context.canvas, "repeat"));
  }
  return patterns.get(role);
}

/** Draws a drawable's pattern, if its role has one. @param {Painter} painter @param {Drawable} drawable @param {number} cell The level's tile size. */
export function drawMarking(painter, drawable, cell) {
  const [role, [x0, y0, x1, y1]] = [String(drawable.properties.role), drawable.box];
  if (!MARKINGS[role] || (role === "one_way" && !drawable.loops.length)) return; // A disc has no top side.
  const size = clamp(Math.min(x1 - x0, y1 - y0), cell / 8, cell / 2);
  const pattern = size >= MIN_ON_SCREEN * painter.pixel && patternOf(role);
  if (!pattern) return;
  pattern.setTransform({ a: size / TILE, d: size / TILE, e: x0, f: y0 });
  painter.fill(pathsOf(drawable).outline, pattern, 0.75);
}
