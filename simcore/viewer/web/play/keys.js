// The game's controls: keys on the keyboard, and a button for each that shows its keys and can be held.

/** @import { Control } from "../types.js" */
/** @import { LivePlay } from "./live.js" */

import { describeKeys } from "../panels/shortcuts.js";
import { $, element, isForBrowser, onHold, targetIs } from "../util/dom.js";

/** @param {LivePlay} play */
export function mountGameKeys(play) {
  let shown = "";

  /** Returns the game's key for a key of the keyboard. @param {KeyboardEvent} event */
  function keyFor({ code }) {
    const control = play.setup.controls.find(({ codes }) => codes.includes(code));
    return control && { key: control.names[control.codes.indexOf(code)], who: control.who };
  }

  /** @param {Control} control */
  function createButton(control) {
    const name = control.who ? `${control.who}: ${control.key}` : control.key;
    const button = element("button", { ariaLabel: name }, name, ...describeKeys(control.codes));
    button.dataset.key = control.key;
    onHold(
      button,
      () => play.press(control),
      () => play.inputs.release(control),
    );
    return button;
  }

  addEventListener("keydown", (event) => {
    const key = keyFor(event);
    const pressesButton = event.code === "Space" && targetIs(event, "button:focus-visible");
    if (!key || isForBrowser(event) || event.altKey || event.shiftKey || pressesButton) return;
    event.preventDefault();
    play.press(key);
  });
  addEventListener("keyup", (event) => {
    const key = keyFor(event);
    if (key) play.inputs.release(key);
  });
  addEventListener("blur", () => play.inputs.releaseAll());
  play.viewer.onLoad.push(() => {
    const { controls } = play.setup;
    if (shown === JSON.stringify(controls)) return; // A button may be held, and must stay.
    shown = JSON.stringify(controls);
    $("game-keys").replaceChildren(...controls.map(createButton));
    $("game-key-list").replaceChildren(
      ...controls.flatMap(({ key, who, codes }) => [
        element("dt", {}, ...describeKeys(codes)),
        element("dd", {}, `${who ?? (play.viewer.run.hero ? "Hero" : "Game")}: ${key}`),
      ]),
    );
  });
}
