// The curve tool. The server samples the curve, so what is exported is what `simcore path` would print.

/** @import { Painter } from "../stage/painter.js" */
/** @import { Point } from "../types.js" */
/** @import { LivePlay } from "./live.js" */
/** @typedef {{ x: number, y: number, rotate: number }} Sample */

import { rectangle, segment } from "../stage/paths.js";
import { palette } from "../util/data.js";
import { $, element, setPressed, setText } from "../util/dom.js";
import { clamp, distance, roundPoint } from "../util/maths.js";
import { copyText, showToast } from "../util/messages.js";

const PICK_RADIUS = 10; // px on screen within which a control point is picked up.
const MAX_POINTS = 64;
const MAX_STEPS = 10_000;
const REST_TICKS = 20; // The preview waits at the end before it starts again.

export class CurveTool {
  /** @type {Point[]} */ #controls = [];
  /** @type {Sample[]} */ #samples = [];
  #dragged = -1;
  #addedAt = -Infinity; // A double click must not delete the point that its own first click added.
  /** @type {number | null} */ #previewSince = null;
  #sampling = false;
  #edits = 0;

  /** @param {LivePlay} play */
  constructor(play) {
    this.play = play;
    this.viewer = play.viewer;
    $("curve-clear").onclick = () => this.#edit(() => this.#controls.splice(0));
    $("curve-stroke").onclick = () => play.send({ curve: [...this.#controls] });
    $("curve-preview").onclick = () => {
      this.#previewSince = this.#previewSince === null ? performance.now() : null;
      this.#updatePanel();
    };
    for (const id of ["curve-steps", "curve-even"]) $(id).oninput = () => this.#edit(() => {});
    $("curve-format").onchange = () => this.#updatePanel();
    $("curve-copy").onclick = () => copyText($("curve-text").value, "the curve");
    $("curve-download").onclick = () => {
      const download = { samples: "curve.json", path: "path.toml", pathJson: "path.json" }[
        $("curve-format").value
      ];
      element("a", {
        download,
        href: `data:text/plain,${encodeURIComponent(`${$("curve-text").value}\n`)}`,
      }).click();
    };
    this.#updatePanel();
  }

  /** @param {Point} point */
  down(point) {
    this.#dragged = this.#indexAt(point);
    if (this.#dragged >= 0) return;
    if (this.#controls.length === MAX_POINTS)
      return showToast(`A curve has at most ${MAX_POINTS} control points.`, "error");
    this.#dragged = this.#controls.length;
    this.#edit(() => this.#controls.push(roundPoint(point, 1)));
    this.#addedAt = performance.now();
  }

  /** @param {Point} point */
  move(point) {
    if (this.#dragged >= 0) this.#edit(() => this.#controls.splice(this.#dragged, 1, roundPoint(point, 1)));
  }

  up() {
    this.#dragged = -1;
  }

  abort() {
    this.up();
  }

  /** @param {Point} point */
  doubleClick(point) {
    const index = this.#indexAt(point);
    const justAdded = index === this.#controls.length - 1 && performance.now() - this.#addedAt < 500;
    if (index >= 0 && !justAdded) this.#edit(() => this.#controls.splice(index, 1));
  }

  /** @param {Painter} painter */
  paint(painter) {
    if (this.#controls.length > 1) painter.bezier(this.#controls, palette.accent);
    painter.dots(this.#controls, 5.5, palette.accent);
    for (const [n, point] of this.#controls.entries()) painter.label(String(n + 1), point, palette.accent);
    if (this.#previewSince === null || !this.#samples.length) return;
    const ticks = Math.floor(((performance.now() - this.#previewSince) / 1000) * this.viewer.run.tickRate);
    const count = this.#samples.length;
    const { x, y, rotate } = this.#samples[Math.min(ticks % (count + REST_TICKS), count - 1)];
    const [w, h] = [18 * painter.pixel, 10 * painter.pixel];
    painter.withPose({ x, y, angle: rotate }, () => {
      const arrow = segment([w / 4, h / 2], [w / 1.6, 0], segment([w / 4, -h / 2], [w / 1.6, 0]));
      painter.fill(rectangle([-w, -h, w, h]), palette.mover);
      painter.stroke(arrow, palette.background, { width: 2 });
    });
    this.viewer.redraw();
  }

  get #steps() {
    return clamp(Math.round(Number($("curve-steps").value)), 1, MAX_STEPS);
  }

  /** @param {Point} point */
  #indexAt(point) {
    const reach = PICK_RADIUS / this.viewer.camera.zoom;
    return this.#controls.findLastIndex((control) => distance(control, point) <= reach);
  }

  /** Makes a change, and samples the curve again. Edits during a request share the next. @param {() => void} change */
  async #edit(change) {
    change();
    this.#edits++;
    this.viewer.redraw();
    if (this.#sampling) return;
    this.#sampling = true;
    for (let sampled = 0; sampled !== this.#edits; ) {
      sampled = this.#edits;
      this.#samples = this.#controls.length > 1 ? await this.#sample() : [];
      this.#updatePanel();
    }
    this.#sampling = false;
  }

  async #sample() {
    const request = {
      type: "curve",
      controls: this.#controls,
      steps: this.#steps,
      even: $("curve-even").checked,
    };
    /** @type {{ samples: Sample[] } | null} */
    const reply = await this.play.request(request);
    return reply?.samples ?? [];
  }

  #exportText() {
    const format = $("curve-format").value;
    if (format === "samples")
      return `[\n${this.#samples.map((one) => `  ${JSON.stringify(one)}`).join(",\n")}\n]`;
    const pace = $("curve-even").checked ? "distance" : "parameter";
    const path = Object.entries({ bezier: this.#controls, ticks: this.#steps, pace, face: true });
    /** @param {(key: string, value: string) => string} pair */
    const listed = (pair) =>
      path.map(([key, value]) => pair(key, JSON.stringify(value).replaceAll(",", ", ")));
    if (format === "path") return `path = { ${listed((key, value) => `${key} = ${value}`).join(", ")} }`;
    return `{ ${listed((key, value) => `"${key}": ${value}`).join(", ")} }`;
  }

  #updatePanel() {
    const [count, ready] = [this.#controls.length, this.#samples.length > 0];
    setText($("curve-count"), `${count} point${count === 1 ? "" : "s"}`);
    $("curve-text").value = ready ? this.#exportText() : "";
    $("curve-text").wrap = $("curve-format").value === "samples" ? "off" : "soft";
    for (const name of ["preview", "stroke", "copy", "download"])
      $(`curve-${name}`).toggleAttribute("disabled", !ready);
    $("curve-clear").toggleAttribute("disabled", !count);
    setPressed($("curve-preview"), this.#previewSince !== null);
    this.viewer.redraw();
  }
}
