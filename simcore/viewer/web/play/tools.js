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
  const pen = new PenTool(play, callout);
  /** @type {Record<string, Tool | null>} */
  const tools = {
    draw: pen,
    place: new PlaceTool(play, callout),
    hero: {
      async click(point) {
        callout.hide();
        if (await play.placeHero(roundPoint(point, 1))) choose("inspect");
        else callout.show("There is no room for the hero here", point);
      },
    },
    inspect: null,
    curve: new CurvePanel(play, pen).tool,
  };
  /** @type {boolean | undefined} */
  let hadCharacter;

  /** @param {string} name */
  function choose(name) {
    viewer.tool = tools[name];
    for (const [tool, button] of buttons) setPressed(button, tool === name);
    $("curve").hidden = name !== "curve";
    // In the curve editor, Backspace deletes.
    for (const key of $("rewind").querySelectorAll("kbd")) key.hidden = name === "curve";
    $("stage").style.cursor = tools[name] ? "crosshair" : "";
    viewer.redraw();
  }

  for (const [name, button] of buttons) button.onclick = () => choose(name);
  $("remove-hero").onclick = () => play.restart(null);
  viewer.onLoad.push(() => {
    const { controls, canPlaceHero, needsHero, takesPen } = play.setup;
    const hasCharacter = controls.length > 0;
    buttons.get("hero")?.toggleAttribute("hidden", !canPlaceHero);
    $("remove-hero").hidden = !canPlaceHero || !play.takes.current.hero;
    const canPlace = Boolean(viewer.run.level?.place);
    buttons.get("place")?.toggleAttribute("hidden", !canPlace);
    const canDraw = takesPen || viewer.run.level?.pen.strokes !== 0;
    buttons.get("draw")?.toggleAttribute("hidden", !canDraw);
    $("wait-option").hidden = !canDraw || takesPen;
    const first = needsHero ? "hero" : canPlace ? "place" : canDraw ? "draw" : "inspect";
    if (hadCharacter === undefined) choose(first);
    if (hadCharacter !== hasCharacter) $("wait").checked = !hasCharacter;
    hadCharacter = hasCharacter;
  });
}
