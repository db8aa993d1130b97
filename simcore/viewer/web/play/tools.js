// The choice of what the pointer does.

/** @import { Point, Tool } from "../types.js" */
/** @import { LivePlay } from "./live.js" */

import { $, buttonsIn, setPressed } from "../util/dom.js";
import { roundPoint } from "../util/maths.js";
import { CurveTool } from "./curve-tool.js";
import { PlaceTool } from "./place-tool.js";

/** @param {LivePlay} play */
export function mountTools(play) {
  /** @param {string} action */
  const pen =
    (action) =>
    (/** @type {Point | undefined} */ point = undefined) =>
      play.send({ pen: action, at: point && roundPoint(point) });
  /** @type {Record<string, Tool | null>} */
  const tools = {
    draw: { down: pen("down"), move: pen("move"), up: pen("up"), abort: pen("abort") },
    place: new PlaceTool(play),
    inspect: null,
    curve: new CurveTool(play),
  };
  const buttons = buttonsIn($("tools"));

  /** @param {string} name */
  function choose(name) {
    play.viewer.tool = tools[name];
    for (const button of buttons) setPressed(button, button.dataset.tool === name);
    $("curve").hidden = name !== "curve";
    $("stage").style.cursor = tools[name] ? "crosshair" : "";
    play.viewer.redraw();
  }

  for (const button of buttons) button.onclick = () => choose(button.dataset.tool ?? "");
  choose("draw");
  play.viewer.onLoad.push((isSameLevel) => {
    const canPlace = Boolean(play.viewer.run.level?.place);
    buttons.find((button) => button.dataset.tool === "place")?.toggleAttribute("hidden", !canPlace);
    if (canPlace && !isSameLevel) choose("place");
  });
}
