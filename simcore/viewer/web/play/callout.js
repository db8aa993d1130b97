// A passing message that points at a place on the stage.

/** @import { Point } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { $, setText } from "../util/dom.js";
import { clamp } from "../util/maths.js";

const SHOWN_MS = 4000;
const GAP = 18; // px between the place and the message.

export class Callout {
  /** @type {Point} */ #at = [0, 0];
  #timer = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    viewer.onDraw.push(() => $("callout").hidden || this.#position());
  }

  /** @param {string} text @param {Point} at A point of the world. */
  show(text, at) {
    this.hide();
    this.#at = at;
    this.#timer = setTimeout(() => this.hide(), SHOWN_MS);
    setText($("callout"), text);
    $("callout").hidden = false;
    this.#position();
  }

  hide() {
    clearTimeout(this.#timer);
    $("callout").hidden = true;
  }

  #position() {
    const [{ camera }, { offsetWidth: width, offsetHeight: height, style }] = [this.viewer, $("callout")];
    const [x, y] = camera.toCanvas(this.#at);
    style.left = `${clamp(x - width / 2, 4, camera.canvas.clientWidth - width - 4)}px`;
    style.top = `${clamp(y - height - GAP, 4, camera.canvas.clientHeight - height - 4)}px`;
  }
}
