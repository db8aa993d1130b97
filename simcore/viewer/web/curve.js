// The curve tool. The core samples the curve, so what is exported is what `simcore path` would print.

import { $, clamp, copy, element, setText, toast } from "./dom.js";
import { polyline, tidy } from "./shapes.js";

const COLOUR = "#5cc8ff";
const GRIP = 10; // px on screen within which a control point is picked up.
const MOST_POINTS = 64;
const MOST_STEPS = 10_000;
const REST_TICKS = 20; // The preview waits at the end before it starts again.

export class CurveTool {
  #controls = [];
  #samples = [];
  #dragged = -1;
  #addedAt = -Infinity; // A double click must not delete the point that its own first click added.
  #previewSince = null;
  #asking = false;
  #edits = 0;

  constructor(live) {
    this.live = live;
    this.viewer = live.viewer;
    $("curve-clear").onclick = () => this.#edit(() => (this.#controls = []));
    $("curve-stroke").onclick = () => live.send({ curve: [...this.#controls] });
    $("curve-preview").onclick = () => {
      this.#previewSince = this.#previewSince === null ? performance.now() : null;
      this.#show();
    };
    $("curve-steps").oninput = $("curve-even").onchange = () => this.#edit(() => {});
    $("curve-format").onchange = () => this.#show();
    $("curve-copy").onclick = () => copy($("curve-text").value, "the curve");
    $("curve-download").onclick = () => {
      const download = { samples: "curve.json", path: "path.toml", pathJson: "path.json" }[
        $("curve-format").value
      ];
      element("a", {
        download,
        href: `data:text/plain,${encodeURIComponent(`${$("curve-text").value}\n`)}`,
      }).click();
    };
    this.#show();
  }

  down(point) {
    this.#dragged = this.#indexAt(point);
    if (this.#dragged >= 0) return;
    if (this.#controls.length === MOST_POINTS)
      return toast(`A curve has at most ${MOST_POINTS} control points.`, "error");
    this.#edit(() => (this.#dragged = this.#controls.push(tidy(point, 1)) - 1));
    this.#addedAt = performance.now();
  }

  move(point) {
    if (this.#dragged >= 0) this.#edit(() => (this.#controls[this.#dragged] = tidy(point, 1)));
  }

  up() {
    this.#dragged = -1;
  }

  abort() {
    this.up();
  }

  doubleClick(point) {
    const index = this.#indexAt(point);
    const justAdded = index === this.#controls.length - 1 && performance.now() - this.#addedAt < 500;
    if (index >= 0 && !justAdded) this.#edit(() => this.#controls.splice(index, 1));
  }

  paint(painter) {
    if (this.#controls.length > 1) painter.curve(this.#controls, COLOUR);
    painter.dots(this.#controls, 5.5, COLOUR);
    this.#controls.forEach((point, n) => painter.label(n + 1, point, COLOUR));
    if (this.#previewSince === null || !this.#samples.length) return;
    const ticks = Math.floor(((performance.now() - this.#previewSince) / 1000) * this.viewer.run.rate);
    const count = this.#samples.length;
    const { x, y, rotate } = this.#samples[Math.min(ticks % (count + REST_TICKS), count - 1)];
    const [w, h] = [18 * painter.pixel, 10 * painter.pixel];
    painter.posed({ x, y, angle: rotate }, () => {
      painter.fill(
        polyline([
          [-w, -h],
          [w, -h],
          [w, h],
          [-w, h],
        ]),
        "#9d8cff",
      );
      painter.stroke(
        polyline([
          [w / 4, -h / 2],
          [w / 1.6, 0],
          [w / 4, h / 2],
        ]),
        "#12161f",
        { width: 2 },
      );
    });
    this.viewer.redraw();
  }

  get #steps() {
    return clamp(Math.round(Number($("curve-steps").value)), 1, MOST_STEPS);
  }

  #indexAt([x, y]) {
    const reach = GRIP / this.viewer.camera.zoom;
    return this.#controls.findLastIndex(([px, py]) => Math.hypot(px - x, py - y) <= reach);
  }

  /** One request is under way at a time; edits that come meanwhile share the next. */
  async #edit(change) {
    change();
    this.#edits++;
    this.viewer.redraw();
    if (this.#asking) return;
    this.#asking = true;
    for (let sampled = 0; sampled !== this.#edits;) {
      sampled = this.#edits;
      const request = {
        type: "curve",
        controls: this.#controls,
        steps: this.#steps,
        even: $("curve-even").checked,
      };
      this.#samples = (this.#controls.length > 1 && (await this.live.ask(request))?.samples) || [];
      this.#show();
    }
    this.#asking = false;
  }

  #text() {
    const format = $("curve-format").value;
    if (format === "samples")
      return `[\n${this.#samples.map((one) => `  ${JSON.stringify(one)}`).join(",\n")}\n]`;
    const pace = $("curve-even").checked ? "distance" : "parameter";
    const path = Object.entries({ bezier: this.#controls, ticks: this.#steps, pace, face: true });
    const listed = (pair) =>
      path.map(([key, value]) => pair(key, JSON.stringify(value).replaceAll(",", ", ")));
    if (format === "path") return `path = { ${listed((key, value) => `${key} = ${value}`).join(", ")} }`;
    return `{ ${listed((key, value) => `"${key}": ${value}`).join(", ")} }`;
  }

  #show() {
    const [count, ready] = [this.#controls.length, this.#samples.length > 0];
    setText($("curve-count"), `${count} point${count === 1 ? "" : "s"}`);
    $("curve-text").value = ready ? this.#text() : "";
    $("curve-text").wrap = $("curve-format").value === "samples" ? "off" : "soft";
    for (const name of ["preview", "stroke", "copy", "download"]) $(`curve-${name}`).disabled = !ready;
    $("curve-clear").disabled = !count;
    $("curve-preview").ariaPressed = this.#previewSince !== null;
    this.viewer.redraw();
  }
}
