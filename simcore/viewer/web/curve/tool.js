// Edits the curve with the pointer, and draws it on the stage.

/** @import { Camera } from "../stage/camera.js" */
/** @import { Painter } from "../stage/painter.js" */
/** @import { Point } from "../types.js" */
/** @import { CurveModel } from "./model.js" */
/** @import { CurvePreview } from "./preview.js" */

import { polyline, rectangle, segment } from "../stage/paths.js";
import { palette } from "../util/data.js";
import { bezierPoint, distance, flattenBezier, roundPoint } from "../util/maths.js";
import { showToast } from "../util/messages.js";
import * as spline from "./spline.js";

const PICK_RADIUS = { mouse: 10, touch: 22 }; // px on screen.
const MAX_CONTROL_POINTS = 64;
const DOUBLE_CLICK_MS = 500;

export class CurveTool {
  /** @type {{ part: spline.Part, from: Point, grip: Point, edited: boolean } | null} */ #drag = null;
  #added = { index: -1, time: 0 }; // A double click must not delete the point that its first click added.
  #pickRadius = PICK_RADIUS.mouse;

  /** @param {CurveModel} model @param {Camera} camera @param {CurvePreview} preview */
  constructor(model, camera, preview) {
    this.model = model;
    this.camera = camera;
    this.preview = preview;
  }

  /** Picks up a point or a handle; or else adds a point, on the curve or at its end. @param {Point} point @param {boolean} isTouch */
  down(point, isTouch) {
    this.#pickRadius = isTouch ? PICK_RADIUS.touch : PICK_RADIUS.mouse;
    const picked = this.#pick(point);
    if (picked) this.model.amend({}, picked.index);
    else if (!this.#add(roundPoint(point, 1))) return;
    // A point keeps its offset from the pointer, so that it does not jump when it is gripped off centre.
    const [x, y] = picked?.at ?? this.model.points[this.model.selected];
    const grip = /** @type {Point} */ ([x - point[0], y - point[1]]);
    this.#drag = { part: picked?.part ?? "at", from: point, grip, edited: !picked };
  }

  /** @param {Point} point */
  move(point) {
    const [drag, { model }] = [this.#drag, this];
    if (!drag || !distance(point, drag.from) || model.selected < 0) return;
    const { mode, anchors, controls } = model.state;
    const to = roundPoint([point[0] + drag.grip[0], point[1] + drag.grip[1]], 1);
    const change =
      mode === "spline"
        ? { anchors: spline.move(anchors, model.selected, drag.part, to) }
        : { controls: controls.with(model.selected, to) };
    if (drag.edited) model.amend(change);
    else model.edit(change);
    drag.edited = true;
  }

  up() {
    this.#drag = null;
  }

  abort() {
    if (this.#drag?.edited) this.model.undo();
    this.#drag = null;
  }

  /** @param {Point} point */
  doubleClick(point) {
    const picked = this.#pick(point);
    const isNew =
      picked?.index === this.#added.index && performance.now() - this.#added.time < DOUBLE_CLICK_MS;
    if (picked?.part === "at" && !isNew) this.deleteSelected();
  }

  deleteSelected() {
    const { selected, state } = this.model;
    if (selected < 0) return;
    if (state.mode === "spline") this.model.edit({ anchors: spline.remove(state.anchors, selected) }, -1);
    else this.model.edit({ controls: state.controls.toSpliced(selected, 1) }, -1);
  }

  toggleCorner() {
    const { selected, state } = this.model;
    if (selected >= 0) this.model.edit({ anchors: spline.toggleCorner(state.anchors, selected) });
  }

  /** @param {Painter} painter */
  paint(painter) {
    const { state, points, curves, selected } = this.model;
    if (state.mode === "single") painter.stroke(polyline(points), palette.accent, { width: 1, opacity: 0.4 });
    for (const curve of curves) painter.stroke(polyline(flattenBezier(curve)), palette.accent, { width: 2 });
    for (const { at } of this.#handles()) {
      painter.stroke(segment(points[selected], at), palette.selected, { width: 1, opacity: 0.7 });
      painter.dots([at], 4, palette.selected);
    }
    for (const [n, [x, y]] of points.entries()) {
      const [colour, half] = [n === selected ? palette.selected : palette.accent, 5 * painter.pixel];
      if (state.mode === "spline" && state.anchors[n].join === "corner") {
        painter.fill(rectangle([x - half, y - half, x + half, y + half]), colour);
      } else painter.dots([[x, y]], 5.5, colour);
      painter.label(String(n + 1), [x, y], palette.accent);
    }
    this.preview.paint(painter);
  }

  get #reach() {
    return this.#pickRadius / this.camera.zoom;
  }

  /** Returns the handles of the selected anchor. */
  #handles() {
    const { selected: index, state } = this.model;
    if (state.mode !== "spline" || index < 0) return [];
    /** @type {spline.Part[]} */
    const parts = [];
    if (index > 0) parts.push("before");
    if (index < state.anchors.length - 1) parts.push("after");
    return parts.map((part) => ({ index, part, at: state.anchors[index][part] }));
  }

  /** Returns the nearest point or handle that is within reach. @param {Point} point */
  #pick(point) {
    const points = this.model.points.map((at, index) => ({
      index,
      part: /** @type {spline.Part} */ ("at"),
      at,
    }));
    return [...points, ...this.#handles()]
      .filter(({ at }) => distance(at, point) <= this.#reach)
      .sort((a, b) => distance(a.at, point) - distance(b.at, point))
      .at(0);
  }

  /** Returns the nearest place on the spline that is within reach. @param {Point} point */
  #placeOnCurve(point) {
    let nearest = { index: -1, t: 0, gap: this.#reach };
    for (const [index, curve] of this.model.curves.entries()) {
      for (let t = 0.005; t < 1; t += 0.005) {
        const gap = distance(bezierPoint(curve, t), point);
        if (gap < nearest.gap) nearest = { index, t, gap };
      }
    }
    return nearest.index < 0 ? null : nearest;
  }

  /** Adds a point and selects it. Returns false if there is no room for it. @param {Point} point */
  #add(point) {
    const { mode, anchors, controls } = this.model.state;
    const place = mode === "spline" && this.#placeOnCurve(point);
    if (place) this.model.edit({ anchors: spline.insert(anchors, place.index, place.t) }, place.index + 1);
    else if (mode === "spline") this.model.edit({ anchors: spline.append(anchors, point) }, anchors.length);
    else if (controls.length < MAX_CONTROL_POINTS)
      this.model.edit({ controls: [...controls, point] }, controls.length);
    else {
      showToast(`A single curve has at most ${MAX_CONTROL_POINTS} control points.`, "error");
      return false;
    }
    this.#added = { index: this.model.selected, time: performance.now() };
    return true;
  }
}
