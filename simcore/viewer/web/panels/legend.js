// The legend: the colour and the pattern of each kind of thing in the level.

/** @import { Drawable } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { MARKINGS } from "../stage/markings.js";
import { palette } from "../util/data.js";
import { $, contextOf, element } from "../util/dom.js";

const MAX_BODIES = 8; // Of those that have a colour to themselves. The inspector names the rest.
const SWATCH = 32; // px of its image, as of a pattern's.

/** @param {Viewer} viewer */
export function mountLegend(viewer) {
  /** @type {{ run?: unknown, count?: number }} */
  let listed = {};

  /** @param {Drawable} drawable */
  function createEntry(drawable) {
    const { body, label } = drawable;
    const onclick = () => viewer.select({ body, label });
    return element("button", { onclick }, createSwatch(drawable), element("span", {}, label));
  }

  viewer.onDraw.push(({ frame: { run } }) => {
    const count = run.statics.length + run.drawablesOf.size;
    if (listed.run === run && listed.count === count) return;
    listed = { run, count };
    const all = [...run.drawablesOf.values()].flat().reverse();
    const kinds = [...new Map(all.map((one) => [`${one.colour} ${one.label}`, one])).values()].reverse();
    const surplus = kinds.filter(({ body, label }) => body === label).slice(MAX_BODIES);
    const shown = kinds.filter((kind) => kind.body === run.hero || !surplus.includes(kind));
    const hero = shown.find(({ body, kind }) => body === run.hero && kind === "hero");
    if (hero)
      shown.splice(shown.indexOf(hero) + 1, 0, {
        ...hero,
        colour: palette.touching,
        label: "hero, in contact",
      });
    $("legend").hidden = !shown.length;
    $("legend-list").replaceChildren(...shown.map(createEntry));
  });
}

/** @param {Drawable} drawable */
function createSwatch({ colour, opacity, properties }) {
  const context = contextOf(element("canvas", { width: SWATCH, height: SWATCH }));
  const marking = MARKINGS[String(properties.role)];
  context.setTransform(1, 0, 0, -1, 0, SWATCH);
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 4, globalAlpha: opacity });
  context.fillRect(0, 0, SWATCH, SWATCH);
  context.globalAlpha = 1;
  context.strokeRect(0, 0, SWATCH, SWATCH);
  if (marking) Object.assign(context, { fillStyle: marking.colour }).fill(new Path2D(marking.path));
  return context.canvas;
}
