// Places objects: a click puts one down, and a drag from there turns it.

/** @import { Painter } from "../stage/painter.js" */
/** @import { Input, Point } from "../types.js" */
/** @import { Callout } from "./callout.js" */
/** @import { LivePlay } from "./live.js" */

import { rectangle } from "../stage/paths.js";
import { palette } from "../util/data.js";
import { $, element, setText } from "../util/dom.js";
import { distance, indexAtTick, round, roundPoint } from "../util/maths.js";

const TURN_DISTANCE = 12; // px on screen that a drag must go before it turns the object.
const REFUSALS = new Map([
  ["outside_area", "That does not fit in the area"],
  ["blocked", "Something is in the way"],
  ["no_draw", "Nothing may be placed here"],
  ["none_left", "There is nothing left to place"],
]);

/** @param {unknown} reason */
const describeRefusal = (reason) => REFUSALS.get(String(reason)) ?? `Refused: ${reason}`;

export class PlaceTool {
  /** @type {{ place: string, at: Point, angle?: number } | null} What the pointer would put down. */ #held =
    null;
  #isDown = false;

  /** @param {LivePlay} play @param {Callout} callout */
  constructor(play, callout) {
    this.callout = callout;
    this.play = play;
    const { viewer } = play;
    viewer.onLoad.push(() => {
      const [names, chosen] = [this.#settings?.prefabs.map(({ name }) => name) ?? [], $("prefab").value];
      $("prefab").replaceChildren(
        ...names.map((name) => element("option", { value: name, selected: name === chosen }, name)),
      );
      $("placing").hidden = !names.length;
    });
    viewer.onDraw.push(() => {
      setText($("placings-left"), this.#left < Infinity ? `${this.#left} left` : "");
    });
  }

  /** @param {Point} point */
  hover(point) {
    this.#held = { place: $("prefab").value, at: roundPoint(point, 1) };
    this.play.viewer.redraw();
  }

  /** @param {Point} point */
  down(point) {
    this.#isDown = true;
    this.callout.hide();
    this.hover(point);
  }

  /** @param {Point} point */
  move([x, y]) {
    const [held, { viewer }] = [this.#held, this.play];
    if (!held || distance(held.at, [x, y]) * viewer.camera.zoom < TURN_DISTANCE) return;
    held.angle = round((Math.atan2(y - held.at[1], x - held.at[0]) * 180) / Math.PI, 0);
    viewer.redraw();
  }

  /** While the play is paused, the clock waits until the last object is down, or until Play is pressed. */
  async up() {
    const [held, { play }] = [this.#held, this];
    this.abort();
    if (!held || !play.takesInput) return;
    const results = (await play.preview([...this.#waiting, held])).filter(({ prefab }) => prefab);
    const result = results[this.#waiting.length];
    if (!result) return; // The preview failed, and has said why.
    if (result.type === "place_refused") this.callout.show(describeRefusal(result.reason), held.at);
    else if (play.viewer.playing || this.#left <= 1) play.send(held);
    else play.queue(held);
  }

  abort() {
    [this.#held, this.#isDown] = [null, false];
    this.play.viewer.redraw();
  }

  /** @param {Painter} painter */
  paint(painter) {
    const area = this.#settings?.area;
    if (!area) return;
    painter.stroke(rectangle(area), palette.accent, { opacity: 0.7, dash: [6, 5] });
    for (const input of this.#waiting) this.#drawCopy(painter, input, 0.7);
    if (this.#held && this.#left > 0) this.#drawCopy(painter, this.#held, this.#isDown ? 0.7 : 0.3);
  }

  get #settings() {
    return this.play.viewer.run.level?.place;
  }

  /** The placements that the game has not yet been given. */
  get #waiting() {
    const { takes, inputs } = this.play;
    return [...takes.current.waiting, ...inputs.queued.filter((input) => input.place)];
  }

  get #left() {
    const { run, tick } = this.play.viewer;
    const count = this.#settings?.count ?? Infinity;
    if (count === Infinity) return count;
    const placed = run.events
      .slice(0, indexAtTick(run.events, tick) + 1)
      .filter(([, { type }]) => type === "placed");
    return Math.max(count - placed.length - this.#waiting.length, 0);
  }

  /** @param {Painter} painter @param {Input} input @param {number} opacity */
  #drawCopy(painter, input, opacity) {
    const prefab = this.#settings?.prefabs.find(({ name }) => name === input.place);
    if (!prefab) return;
    const [x, y] = /** @type {Point} */ (input.at);
    const pose = { x, y, angle: Number(input.angle ?? prefab.angle) };
    const items = prefab.drawables.map((drawable) => ({ body: prefab.name, drawable, pose }));
    painter.forEachVisible(items, ({ outline, symbols }, { drawable }) => {
      painter.fill(outline, drawable?.colour ?? palette.accent, opacity * (drawable?.opacity ?? 1));
      for (const path of [outline, symbols]) painter.stroke(path, palette.accent, { opacity });
    });
  }
}
