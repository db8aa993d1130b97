// Drawing a frame of the world.

import { blankContext, palette, roundStep } from "./dom.js";
import { bezier, contents, disc, MARKER, pathsOf, polyline, toWorld } from "./shapes.js";

export const GHOST = "#ff7ad9";
const COLLIDER = "#7dffb0";
const SELECTED = "#ffffff";
const GRID = "#1a202c";

const curvePaths = new WeakMap();
const spellings = new WeakMap();

/** A canvas context in the world's coordinates, whose line widths and dashes are in screen pixels. */
export class Painter {
  constructor(camera) {
    this.context = blankContext(camera.canvas);
    this.pixel = 1 / camera.zoom;
    this.view = camera.box;
    Object.assign(this.context, { fillStyle: palette.background, lineCap: "round", lineJoin: "round" });
    this.context.fillRect(0, 0, camera.canvas.clientWidth, camera.canvas.clientHeight);
    camera.apply(this.context);
  }

  fill(path, colour, opacity = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: opacity }).fill(path);
  }

  stroke(path, colour, { width = 1.2, opacity = 1, dash = [] } = {}) {
    this.context.setLineDash(dash.map((length) => length * this.pixel));
    Object.assign(this.context, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width * this.pixel });
    this.context.stroke(path);
  }

  dots(points, radius, colour) {
    this.fill(
      points.reduce((path, point) => disc(point, radius * this.pixel, path), new Path2D()),
      colour,
    );
  }

  label(text, [x, y], colour) {
    this.posed({ x, y, angle: 0 }, () => {
      this.context.scale(this.pixel, -this.pixel);
      Object.assign(this.context, { fillStyle: colour, globalAlpha: 1, font: "11px system-ui, sans-serif" });
      this.context.fillText(text, 10, -8);
    });
  }

  posed(pose, draw) {
    if (!pose) return draw();
    this.context.save();
    this.context.translate(pose.x, pose.y);
    this.context.rotate((pose.angle * Math.PI) / 180);
    draw();
    this.context.restore();
  }

  /** Calls `draw` with the paths of each item that may be in view, at its pose. */
  each(items, draw) {
    const [x0, y0, x1, y1] = this.view;
    const radius = MARKER * this.pixel;
    const marker = {
      outline: disc([0, 0], radius),
      spokes: polyline([
        [0, 0],
        [radius, 0],
      ]),
    };
    for (const item of items) {
      const box = item.pose ? this.view : item.figure.box;
      if (box[0] > x1 || box[2] < x0 || box[1] > y1 || box[3] < y0) continue;
      this.posed(item.pose, () => draw(item.figure ? pathsOf(item.figure) : marker, item));
    }
  }

  curve(controls, colour, line = polyline(bezier(controls))) {
    this.stroke(polyline(controls), colour, { width: 1, opacity: 0.4 });
    this.stroke(line, colour, { width: 1.6 });
    this.dots(controls, 3, colour);
  }
}

function paintGrid(painter) {
  const [x0, y0, x1, y1] = painter.view;
  const [step, path] = [roundStep(56 * painter.pixel), new Path2D()];
  for (let n = Math.ceil(x0 / step); n * step < x1; n++)
    polyline(
      [
        [n * step, y0],
        [n * step, y1],
      ],
      path,
    );
  for (let n = Math.ceil(y0 / step); n * step < y1; n++)
    polyline(
      [
        [x0, n * step],
        [x1, n * step],
      ],
      path,
    );
  painter.stroke(path, GRID, { width: 1 });
}

function paintItems(painter, items, frame) {
  painter.each(items, ({ outline, spokes }, { body, figure, pose }) => {
    const tinted = body === "hero" && frame.stance.touching?.length;
    const colour = tinted ? palette.touching : (figure?.colour ?? frame.run.bodies.get(body));
    painter.fill(outline, colour, figure?.opacity);
    if (figure?.opacity < 1) painter.stroke(outline, colour);
    else if (pose) painter.stroke(spokes, palette.background);
  });
  for (const { body, figure, pose } of items)
    if (!figure) painter.label(body, [pose.x, pose.y], palette.joint);
}

function paintGuides(painter, level, withPaths) {
  if (level.penArea) {
    const [[x0, y0, x1, y1], path] = [level.penArea, new Path2D()];
    path.rect(x0, y0, x1 - x0, y1 - y0);
    painter.stroke(path, palette.guide, { opacity: 0.5 });
  }
  for (const controls of withPaths ? level.curves : []) {
    if (!curvePaths.has(controls)) curvePaths.set(controls, polyline(bezier(controls)));
    painter.curve(controls, palette.guide, curvePaths.get(controls));
  }
}

function paintLinks(painter, frame) {
  for (const link of frame.run.level?.links ?? []) {
    if (!frame.has(link) || link.ends.some(([body]) => body !== null && !frame.poses.has(body))) continue;
    const ends = link.ends.map(([body, point]) =>
      body === null ? point : toWorld(point, frame.poses.get(body)),
    );
    painter.stroke(polyline(ends), palette.joint, { width: 1.8 });
    painter.dots(ends, 3, palette.joint);
  }
}

function paintTrails(painter, frame, colour) {
  for (const [body, trail] of frame.trails()) {
    if (frame.run.figuresOf.get(body)?.[0].facts.kind === "mover") continue;
    painter.stroke(polyline(trail), colour ?? frame.run.bodies.get(body), { width: 1.5, opacity: 0.45 });
  }
}

function paintDrawing(painter, { drawing, run }, colour, opacity) {
  const width = run.level ? run.level.penWidth / painter.pixel : 3;
  if (drawing.length) painter.stroke(polyline(drawing), colour, { width, opacity });
}

function spelt(figure) {
  if (!spellings.has(figure))
    spellings.set(figure, JSON.stringify([figure.colour, figure.loops, figure.lines]));
  return spellings.get(figure);
}

/** The other run's bodies, and whatever stands in its level but not in this one. */
function paintGhost(painter, ghost, frame, fixed) {
  const shared = new Set(fixed.map(({ figure }) => spelt(figure)));
  const items = contents(ghost, frame).filter(({ figure, pose }) => pose || !shared.has(spelt(figure)));
  painter.each(items, ({ outline }, { pose }) => {
    if (pose) painter.fill(outline, GHOST, 0.16);
    painter.stroke(outline, GHOST, { width: 1.4, opacity: 0.9 });
  });
  paintDrawing(painter, ghost, GHOST, 0.25);
}

/** `items` are the frame's contents, and `chosen` those of them to mark as selected. */
export function paintWorld(painter, { frame, ghost, items, chosen, layers }) {
  const fixed = items.filter((item) => !item.pose);
  const level = frame.run.level ?? ghost?.run.level;
  paintGrid(painter);
  paintItems(painter, fixed, frame);
  if (level) paintGuides(painter, level, layers.paths);
  if (ghost && layers.ghost) {
    if (layers.trails) paintTrails(painter, ghost, GHOST);
    paintGhost(painter, ghost, frame, fixed);
  }
  if (layers.trails) paintTrails(painter, frame);
  paintItems(
    painter,
    items.filter((item) => item.pose),
    frame,
  );
  paintLinks(painter, frame);
  paintDrawing(painter, frame, palette.ink, 0.5);
  if (layers.colliders) painter.each(items, ({ outline }) => painter.stroke(outline, COLLIDER));
  painter.each(chosen, ({ outline }) => painter.stroke(outline, SELECTED, { width: 1.6 }));
}
