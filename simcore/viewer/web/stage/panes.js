// Shows the other run's picture beside the stage, or under a wipe, and names each picture.

/** @import { Frame } from "../run/frame.js" */
/** @import { Scene } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { $, setText } from "../util/dom.js";
import { indexAtTick } from "../util/maths.js";
import { Camera } from "./camera.js";
import { itemsOf } from "./items.js";
import { Painter } from "./painter.js";
import { drawProgram, drawRegions, scrollOf } from "./program.js";

const SOUND_TICKS = 30; // A sound is named under its picture for this long.

export class Panes {
  /** @type {"beside" | "wipe"} */ mode = "beside";
  #camera = new Camera($("other"));

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    $("wipe").oninput = () => $("scene").style.setProperty("--wipe", `${$("wipe").value}%`);
  }

  /** Whether both runs have pictures. */
  get isPaired() {
    return Boolean(this.viewer.run.screens && this.viewer.ghost?.screens);
  }

  /** Puts the two in a row or in a column, whichever shows them larger. This sets the stage's size. */
  layOut() {
    const { run, layers } = this.viewer;
    const scene = $("scene");
    scene.dataset.panes = this.isPaired && layers.ghost ? this.mode : "one";
    const [width, height] = run.program?.window ?? [1, 1];
    scene.style.setProperty("--aspect", String(width / height));
    scene.classList.toggle("stacked", scene.clientWidth / width < scene.clientHeight / height);
  }

  /** Draws the other run as the stage shows its own, and marks where they differ. @param {Painter} painter @param {Scene} scene */
  draw(painter, { frame, ghost }) {
    const { camera, comparison, layers, selection, tick } = this.viewer;
    this.#caption("stage", frame, Boolean(frame.run.screens || ghost?.run.screens));
    if (!ghost || !this.isPaired) return;
    const changes = layers.changes ? (comparison?.regions ?? []) : [];
    const regions = changes[indexAtTick(changes, tick)]?.[1] ?? [];
    drawRegions(painter, frame, regions);
    if (!layers.ghost) return;
    const [own, theirs] = [scrollOf(frame), scrollOf(ghost)];
    const [x, y] = [camera.x - own[0] + theirs[0], camera.y - own[1] + theirs[1]];
    const other = new Painter(Object.assign(this.#camera, { x, y, zoom: camera.zoom, up: camera.up }));
    const items = itemsOf(ghost, frame);
    const selected = items.filter(({ body }) => body === selection?.body);
    drawProgram(other, { frame: ghost, ghost: undefined, items, selected }, layers);
    drawRegions(other, ghost, regions);
    this.#caption("other", ghost, true);
  }

  /** Says whose picture it is, of what kind, and what has just been heard. @param {string} pane @param {Frame} frame @param {boolean} isShown */
  #caption(pane, { run, tick }, isShown) {
    const caption = $(`${pane}-caption`);
    caption.hidden = !isShown;
    if (!isShown) return;
    const screen = run.screens?.at(tick);
    const notes = [screen?.kind ?? "no picture"];
    if (tick < this.viewer.tick) notes.unshift(`ended at tick ${tick}`);
    else if (screen && screen.tick !== tick && !this.viewer.playing) notes.unshift(`tick ${screen.tick}`);
    const recent = run.sounds
      .slice(indexAtTick(run.sounds, tick - SOUND_TICKS) + 1, indexAtTick(run.sounds, tick) + 1)
      .filter(([, text]) => text.startsWith("start "))
      .map(([, text]) => `\u266a ${text.replace(/^start (.*\/)?/, "")}`);
    const texts = [run.name, notes.join(", "), [...new Set(recent)].join("  ")];
    for (const [n, text] of texts.entries()) setText(caption.children[n], text);
    caption.title = texts[1];
  }
}
