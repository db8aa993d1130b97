// Draws strokes: sample by sample as the clock runs, or whole while it waits.
// A stroke is held back until a preview shows that the game would take it, so a refused one is no input.

/** @import { Painter } from "../stage/painter.js" */
/** @import { GameEvent, Input, Point } from "../types.js" */
/** @import { Callout } from "./callout.js" */
/** @import { LivePlay } from "./live.js" */

import { polyline, rectangle } from "../stage/paths.js";
import { palette } from "../util/data.js";
import { $ } from "../util/dom.js";
import { distance, roundPoint } from "../util/maths.js";
import { describeCut, describeRefusal, inkLeft, lineLength, showInk } from "./ink.js";

const CUT_DISTANCE = 1; // px. A stroke that ends farther than this from the pointer was cut short.
const CLICK_LENGTH = 4; // px on screen. A shorter stroke is a click, which selects.

export class PenTool {
  /** @type {Point[] | null} The samples of a stroke that is held back. */ #waiting = null;
  /** @type {Point[]} What the game would make of them. */ #preview = [];
  /** @type {Point | null} The latest sample of a stroke that the game has not yet answered. */ #tip = null;
  #waitsForEnd = false;
  #previewing = false;
  #eventsSeen = 0;

  /** @param {LivePlay} play @param {Callout} callout */
  constructor(play, callout) {
    this.play = play;
    this.callout = callout;
    const { viewer } = play;
    viewer.onLoad.push(() => {
      this.#eventsSeen = viewer.run.events.length;
    });
    viewer.onDraw.push(({ frame }) => {
      for (const [tick, event] of frame.run.events.slice(this.#eventsSeen)) this.#explain(event, tick - 1);
      this.#eventsSeen = frame.run.events.length;
      showInk(frame.run, frame.tick, lineLength(this.#waiting ? this.#preview : frame.unfinishedStroke()));
    });
  }

  /** @param {Point} point @param {boolean} isTouch */
  down(point, isTouch) {
    const { viewer, setup, takesInput } = this.play;
    if (!takesInput) return viewer.selectAt(point);
    this.callout.hide();
    this.#tip = roundPoint(point);
    // A finger may be the first of a pinch, so it never starts the clock.
    this.#waitsForEnd = !viewer.playing && (isTouch || $("wait").checked);
    if (setup.takesPen)
      this.play.send({ pen: "down", at: this.#tip }); // Its code wants every touch.
    else this.#waiting = [this.#tip];
  }

  /** A game whose code handles the pen follows the mouse too, while the clock runs. */
  get hover() {
    const { play } = this;
    /** @param {Point} point */
    const follow = (point) => {
      const { playing, tick, end } = play.viewer;
      if (playing && tick === end) play.send({ pen: "move", at: roundPoint(point) });
    };
    return play.setup.takesPen ? follow : undefined;
  }

  /** @param {Point} point */
  move(point) {
    if (!this.#tip) return;
    this.#tip = roundPoint(point);
    if (!this.#waiting) return this.play.send({ pen: "move", at: this.#tip });
    this.#waiting.push(this.#tip);
    this.#updatePreview(this.#waiting);
  }

  /** @param {Point} point */
  async up(point) {
    if (!this.#tip) return;
    this.#tip = roundPoint(point);
    const stroke = this.#waiting;
    if (!stroke) {
      this.play.send({ pen: "up", at: this.#tip });
      if (this.play.setup.takesPen) this.#tip = null; // The game may never answer.
      return;
    }
    stroke.push(this.#tip);
    this.#waitsForEnd = true;
    if (this.#isClick(stroke)) this.play.viewer.selectAt(point);
    else await this.offer({ stroke }, stroke[0]);
    if (this.#waiting === stroke) this.#stopWaiting();
  }

  /** Gives the game a whole stroke or curve, or says at its start why not. @param {Input} input @param {Point} start */
  async offer(input, start) {
    const result = await this.#tryStroke(input);
    if (result?.type === "stroke_added") this.play.send(input);
    else if (result) this.callout.show(describeRefusal(result), start);
  }

  abort() {
    if (this.#tip && !this.#waiting) this.play.send({ pen: "abort" });
    this.#tip = null;
    this.#stopWaiting();
  }

  /** Draws the pen's area, and the stroke that is held back. @param {Painter} painter */
  paint(painter) {
    const pen = this.play.viewer.run.level?.pen;
    if (!pen || pen.strokes === 0) return;
    painter.stroke(rectangle(pen.area), palette.ink, { opacity: 0.7, dash: [6, 5] });
    painter.label("pen area", [pen.area[0], pen.area[1]], palette.ink);
    painter.stroke(polyline(this.#waiting ?? []), palette.ink, { opacity: 0.7, dash: [2, 4] });
    painter.stroke(polyline(this.#preview), palette.ink, { width: pen.width / painter.pixel, opacity: 0.5 });
  }

  #stopWaiting() {
    [this.#waiting, this.#preview] = [null, []];
    this.play.viewer.redraw();
  }

  /** @param {Point[]} stroke */
  #isClick(stroke) {
    return lineLength(stroke) * this.play.viewer.camera.zoom < CLICK_LENGTH;
  }

  /** Returns the event that a stroke would give at the tick that is shown. @param {Input} input */
  async #tryStroke(input) {
    return (await this.play.preview([input])).find(({ type }) => type.startsWith("stroke_"));
  }

  /** Samples that come during a request share the next one. @param {Point[]} stroke */
  async #updatePreview(stroke) {
    this.play.viewer.redraw();
    if (this.#previewing || this.#isClick(stroke)) return;
    this.#previewing = true;
    for (let tried = 0; this.#waiting === stroke && tried < stroke.length; ) {
      tried = stroke.length;
      const result = await this.#tryStroke({ stroke });
      if (this.#waiting !== stroke) break;
      this.#preview = /** @type {Point[]} */ (result?.points ?? []);
      if (result?.type === "stroke_added" && !this.#waitsForEnd) {
        for (const [n, at] of stroke.entries()) this.play.send({ pen: n ? "move" : "down", at });
        this.#stopWaiting();
      }
      this.play.viewer.redraw();
    }
    this.#previewing = false;
  }

  /** Says on the stage why a stroke was refused or cut. @param {GameEvent} event @param {number} tick Before the event. */
  #explain(event, tick) {
    const [{ run, camera }, tip] = [this.play.viewer, this.#tip];
    const end = /** @type {Point | undefined} */ (event.end);
    if (event.type === "stroke_refused")
      this.callout.show(describeRefusal(event), tip ?? [camera.x, camera.y]);
    else if (event.type !== "stroke_added") return;
    else if (run.level && tip && end && distance(tip, end) > CUT_DISTANCE) {
      this.callout.show(describeCut(event, inkLeft(run, tick).ink, run.level.pen), end);
    }
    if (!this.#waiting) this.#tip = null;
  }
}
