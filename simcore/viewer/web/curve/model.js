// The curve that is being edited, with its undo history. It lasts through a reload.

/** @import { Point } from "../types.js" */
/** @import { Anchor } from "./spline.js" */
/**
 * @typedef {object} CurveState Each mode keeps its own points.
 * @property {"spline" | "single"} mode
 * @property {Anchor[]} anchors
 * @property {Point[]} controls Of the single curve.
 */

import { roundPoint } from "../util/maths.js";
import { restore, storeOnLeaving } from "../util/storage.js";
import { fromCurves, segmentsOf } from "./spline.js";

const MAX_UNDO_STEPS = 200;

export class CurveModel {
  /** @type {CurveState} */ state = restore("curve", { mode: "spline", anchors: [], controls: [] });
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

  /** Replaces the curve with a path. One of a high degree opens as a single curve. @param {Point[][]} curves */
  load(curves) {
    if (curves.length === 1 && curves[0].length > 4) this.edit({ mode: "single", controls: curves[0] }, -1);
    else this.edit({ mode: "spline", anchors: fromCurves(curves) }, -1);
  }

  /** @param {CurveState[]} from @param {CurveState[]} to */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.amend(state);
  }
}
