// The choice of what the pointer does.

/** @import { Tool } from "../types.js" */
/** @import { LivePlay } from "./live.js" */

import { CurvePanel } from "../curve/panel.js";
import { $, buttonsIn, setPressed } from "../util/dom.js";
import { roundPoint } from "../util/maths.js";
import { Callout } from "./callout.js";
import { PenTool } from "./pen-tool.js";
import { PlaceTool } from "./place-tool.js";

/** @param {LivePlay} play */
export function mountTools(play) {
  const { viewer } = play;
  const callout = new Callout(viewer);
  const buttons = new Map(buttonsIn($("tools")).map((button) => [button.dataset.tool ?? "", button]));
  /** @type {Record<string, Tool | null>} */
  const tools = {
    draw: new PenTool(play, callout),
    place: new PlaceTool(play, callout),
    hero: {
      click(point) {
        play.restart(roundPoint(point, 1));
        choose("inspect");
      },
    },
    inspect: null,
    curve: new CurvePanel(play).tool,
  };
  /** @type {boolean | undefined} */
  let hadCharacter;

  /** @param {string} name */
  function choose(name) {
    viewer.tool = tools[name];
    for (const [tool, button] of buttons) setPressed(button, tool === name);
    $("curve").hidden = name !== "curve";
    $("stage").style.cursor = tools[name] ? "crosshair" : "";
    viewer.redraw();
  }

  for (const [name, button] of buttons) button.onclick = () => choose(name);
  viewer.onLoad.push(() => {
    const { controls, canPlaceHero, needsHero } = play.setup;
    const hasCharacter = controls.length > 0;
    buttons.get("hero")?.toggleAttribute("hidden", !canPlaceHero);
    const canPlace = Boolean(viewer.run.level?.place);
    buttons.get("place")?.toggleAttribute("hidden", !canPlace);
    const canDraw = viewer.run.level?.pen.strokes !== 0;
    buttons.get("draw")?.toggleAttribute("hidden", !canDraw);
    $("wait-option").hidden = !canDraw;
    const first = needsHero ? "hero" : canPlace ? "place" : canDraw ? "draw" : "inspect";
    if (hadCharacter === undefined) choose(first);
    if (hadCharacter !== hasCharacter) $("wait").checked = !hasCharacter;
    hadCharacter = hasCharacter;
  });
}
