// Draws the other run of a comparison: its bodies, and where its level differs.

/** @import { Frame } from "../run/frame.js" */
/** @import { Drawable, Item } from "../types.js" */
/** @import { Painter } from "./painter.js" */

import { palette } from "../util/data.js";
import { itemsOf } from "./items.js";
import { outlineDifference } from "./outline-diff.js";

/** @type {{ sides: Drawable[][], onlyGhost: Path2D, onlySolid: Path2D } | undefined} */
let cached;

/** @param {Item[]} items */
const staticsIn = (items) => items.flatMap(({ drawable, pose }) => (drawable && !pose ? [drawable] : []));

/** @param {Drawable[]} a @param {Drawable[]} b */
const areSame = (a, b) => a.length === b.length && a.every((drawable, n) => drawable === b[n]);

/** @param {Painter} painter @param {Frame} ghost @param {Frame} frame @param {Item[]} items The frame's. */
export function drawGhost(painter, ghost, frame, items) {
  const ghostItems = itemsOf(ghost, frame);
  const [solid, other] = [staticsIn(items), staticsIn(ghostItems)];
  if (!cached || !areSame(cached.sides[0], solid) || !areSame(cached.sides[1], other)) {
    cached = {
      sides: [solid, other],
      onlyGhost: outlineDifference(other, solid),
      onlySolid: outlineDifference(solid, other),
    };
  }
  painter.stroke(cached.onlyGhost, palette.ghost, { width: 2 });
  painter.stroke(cached.onlySolid, palette.ghost, { width: 2, dash: [3, 5] });
  const moving = ghostItems.filter((item) => item.pose);
  painter.forEachVisible(moving, ({ outline }) => {
    painter.fill(outline, palette.ghost, 0.16);
    painter.stroke(outline, palette.ghost, { width: 1.4, opacity: 0.9 });
  });
}
