// The curve editor's panel. The server checks and samples the curve, so that what is exported loads.

/** @import { LivePlay } from "../play/live.js" */
/** @import { PenTool } from "../play/pen-tool.js" */
/** @import { MoverPath } from "../types.js" */
/** @import { Sample } from "./export.js" */

import { $, element, isTyping, setDisabled, setPressed, setText } from "../util/dom.js";
import { clamp, flattenBezier, roundPoint } from "../util/maths.js";
import { copyText } from "../util/messages.js";
import { exportText, FILE_NAMES } from "./export.js";
import { CurveModel } from "./model.js";
import { CurvePreview } from "./preview.js";
import { CurveTool } from "./tool.js";

const MAX_STEPS = 4999; // A mover's path loads from at most 5,000 samples.
const HINTS = {
  spline: "Click to add an anchor, or on the curve to insert one. Drag an anchor or its handles.",
  single:
    "Click to add a control point, and drag to move it. The curve passes through the first and the last.",
};

export class CurvePanel {
  #model = new CurveModel(() => this.#sample());
  /** @type {MoverPath | null} The path that the preview's samples are of. */ #path = null;
  #error = "";
  #sampling = false;
  #isStale = false;

  /** @param {LivePlay} play @param {PenTool} pen */
  constructor(play, pen) {
    this.play = play;
    this.pen = pen;
    this.preview = new CurvePreview(play.viewer);
    this.tool = new CurveTool(this.#model, play.viewer.camera, this.preview);
    this.#bindButtons();
    this.#bindFields();
    addEventListener("keydown", (event) => this.#onKey(event));
    play.viewer.onLoad.push(() => {
      this.#listPaths();
      this.#sample();
    });
  }

  #bindButtons() {
    const [model, tool] = [this.#model, this.tool];
    const actions = {
      undo: () => model.undo(),
      redo: () => model.redo(),
      corner: () => tool.toggleCorner(),
      delete: () => tool.deleteSelected(),
      clear: () => model.clear(),
      preview: () => this.preview.toggle(),
      stroke: () => this.#drawInGame(),
      copy: () => copyText($("curve-text").value, "the curve"),
      download: () => {
        const href = `data:text/plain,${encodeURIComponent(`${$("curve-text").value}\n`)}`;
        element("a", { download: FILE_NAMES[$("curve-format").value], href }).click();
      },
    };
    for (const [name, action] of Object.entries(actions)) {
      $(`curve-${name}`).onclick = () => {
        action();
        this.#update();
      };
    }
  }

  #bindFields() {
    const model = this.#model;
    /** @param {MoverPath} change */
    const setMotion = (change) => model.edit({ motion: { ...model.state.motion, ...change } });
    $("curve-steps").oninput = () =>
      setMotion({ speed: undefined, ticks: clamp(Math.round(Number($("curve-steps").value)), 1, MAX_STEPS) });
    $("curve-even").oninput = () => setMotion({ pace: $("curve-even").checked ? "distance" : "parameter" });
    $("curve-face").oninput = () => setMotion({ face: $("curve-face").checked });
    $("curve-repeat").onchange = () => setMotion({ repeat: $("curve-repeat").value });
    $("curve-format").onchange = () => this.#update();
    $("curve-mode").onchange = () => {
      model.edit({ mode: $("curve-mode").value === "single" ? "single" : "spline" }, -1);
    };
    $("curve-load").onchange = () => {
      const mover = this.play.setup.paths[$("curve-load").selectedIndex - 1];
      $("curve-load").selectedIndex = 0;
      if (!mover) return;
      if ($("curve-format").value === "samples") $("curve-format").value = "path"; // Samples cannot repeat.
      model.load(mover);
    };
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if ($("curve").hidden || isTyping(event)) return;
    const chord = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (chord === "y" || (chord === "z" && event.shiftKey)) this.#model.redo();
    else if (chord === "z") this.#model.undo();
    else if (event.key === "Delete" || event.key === "Backspace") this.tool.deleteSelected();
    else return;
    event.preventDefault();
  }

  #listPaths() {
    const { paths } = this.play.setup;
    const options = paths.map(({ body }) => element("option", {}, body));
    $("curve-load").replaceChildren(element("option", {}, "Load a mover's path…"), ...options);
    $("curve-load").hidden = !paths.length;
  }

  #drawInGame() {
    const { curves } = this.#model;
    const points = curves.flatMap((curve, n) => flattenBezier(curve).slice(n && 1));
    const input =
      curves.length === 1 ? { curve: curves[0] } : { stroke: points.map((point) => roundPoint(point)) };
    this.pen.offer(input, points[0]);
  }

  /** Asks for the curve's samples. Edits that come during a request share the next one. */
  async #sample() {
    this.#isStale = true;
    this.#update();
    if (this.#sampling) return;
    this.#sampling = true;
    while (this.#isStale) {
      this.#isStale = false;
      const { curves, path } = this.#model;
      /** @type {{ samples?: Sample[], error?: string }} */
      const reply = curves.length ? await this.play.connection.request({ type: "curve", path }) : {};
      this.#path = reply.samples ? path : null;
      this.#error = reply.error ?? "";
      this.preview.samples = reply.samples ?? [];
      this.#update();
    }
    this.#sampling = false;
    this.#update();
  }

  #update() {
    const { state, points, selected, history, undone } = this.#model;
    const format = $("curve-format").value;
    $("curve-mode").value = state.mode;
    const { ticks = this.preview.samples.length - 1, pace, face = false, repeat = "once" } = state.motion;
    if (document.activeElement !== $("curve-steps")) $("curve-steps").value = ticks > 0 ? String(ticks) : "";
    $("curve-even").checked = pace !== "parameter";
    $("curve-face").checked = face;
    $("curve-repeat").value = repeat;
    setText($("curve-hint"), HINTS[state.mode]);
    setText($("curve-count"), `${points.length} point${points.length === 1 ? "" : "s"}`);
    $("curve-text").value = this.#path ? exportText(format, this.#path, this.preview.samples) : "";
    $("curve-text").ariaBusy = String(this.#isStale || this.#sampling);
    $("curve-text").placeholder = this.#error;
    $("curve-text").wrap = this.#path && format === "samples" ? "off" : "soft";
    for (const name of ["preview", "stroke", "copy", "download"])
      setDisabled($(`curve-${name}`), !this.#path);
    setDisabled($("curve-undo"), !history.length);
    setDisabled($("curve-redo"), !undone.length);
    setDisabled($("curve-clear"), !points.length);
    setDisabled($("curve-delete"), selected < 0);
    setDisabled($("curve-corner"), selected < 0 || state.mode === "single");
    setPressed($("curve-corner"), state.mode === "spline" && state.anchors[selected]?.join === "corner");
    setPressed($("curve-preview"), this.preview.running);
    this.play.viewer.redraw();
  }
}
