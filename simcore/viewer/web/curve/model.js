// The curve that is being edited, with its undo history. It lasts through a reload.

/** @import { MoverPath, PlaySetup, Point } from "../types.js" */
/** @import { Anchor } from "./spline.js" */
/**
 * @typedef {object} CurveState Each mode keeps its own points.
 * @property {"spline" | "single"} mode
 * @property {Anchor[]} anchors
 * @property {Point[]} controls Of the single curve.
 * @property {MoverPath} motion The path's keys other than its shape.
 * @property {{ shape: MoverPath, curves: string }} [loaded] A mover's own shape, and `curves` as they were from it.
 */

import { roundPoint } from "../util/maths.js";
import { restore, storeOnLeaving } from "../util/storage.js";
import { fromCurves, segmentsOf } from "./spline.js";

const MAX_UNDO_STEPS = 200;
const NEW_MOTION = { ticks: 60, pace: "parameter", face: true };

export class CurveModel {
  /** @type {CurveState} */ state = restore("curve", {
    mode: "spline",
    anchors: [],
    controls: [],
    motion: NEW_MOTION,
  });
  /** @type {CurveState[]} */ undone = [];
  /** @type {CurveState[]} */ history = restore("curve history", []);
  selected = -1; // The index of an anchor or a control point.

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    storeOnLeaving("curve", () => this.state);
    storeOnLeaving("curve history", () => this.history.slice(-10));
  }

  /** The anchors' positions, or the single curve's control points. */
  get points() {
    return this.state.mode === "spline" ? this.state.anchors.map(({ at }) => at) : this.state.controls;
  }

  /** The control points of each Bézier curve, rounded as they are exported. */
  get curves() {
    const { mode, anchors, controls } = this.state;
    const curves = mode === "spline" ? segmentsOf(anchors) : controls.length > 1 ? [controls] : [];
    return curves.map((curve) => curve.map((point) => roundPoint(point)));
  }

  /** The curve as a mover's path. A loaded shape stays exactly as it was written, until it is edited. @returns {MoverPath} */
  get path() {
    const [{ curves }, { loaded, motion }] = [this, this.state];
    if (loaded?.curves === JSON.stringify(curves)) return { ...loaded.shape, ...motion };
    return { bezier: curves.length === 1 ? curves[0] : curves, ...motion };
  }

  /** Makes a change that can be undone. @param {Partial<CurveState>} change */
  edit(change, selected = this.selected) {
    this.history = [...this.history.slice(1 - MAX_UNDO_STEPS), this.state];
    this.undone = [];
    this.amend(change, selected);
  }

  /** Makes a change as part of the last edit, as a drag does. @param {Partial<CurveState>} change */
  amend(change, selected = this.selected) {
    this.state = { ...this.state, ...change };
    this.selected = selected < this.points.length ? selected : -1;
    this.onChange();
  }

  undo() {
    this.#travel(this.history, this.undone);
  }

  redo() {
    this.#travel(this.undone, this.history);
  }

  clear() {
    this.edit(this.state.mode === "spline" ? { anchors: [] } : { controls: [] });
  }

  /** Replaces the curve with a mover's. One of a high degree opens as a single curve. @param {PlaySetup["paths"][0]} mover */
  load({ curves, path: { bezier, points, ...motion } }) {
    if (curves.length === 1 && curves[0].length > 4)
      this.edit({ mode: "single", controls: curves[0], motion }, -1);
    else this.edit({ mode: "spline", anchors: fromCurves(curves), motion }, -1);
    this.amend({ loaded: { shape: points ? { points } : { bezier }, curves: JSON.stringify(this.curves) } });
  }

  /** @param {CurveState[]} from @param {CurveState[]} to */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.amend(state);
  }
}
