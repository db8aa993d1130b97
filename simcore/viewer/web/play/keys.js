// The keys that control the game.

/** @import { LivePlay } from "./live.js" */

import { isForBrowser } from "../util/dom.js";

const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "KeyA", "KeyD", "KeyW", "KeyS", "Space"];

/** @param {LivePlay} play */
export function mountGameKeys(play) {
  addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.code) || isForBrowser(event) || event.altKey) return;
    event.preventDefault();
    play.press(event.code);
  });
  addEventListener("keyup", (event) => {
    if (KEYS.includes(event.code) && !isForBrowser(event)) event.preventDefault();
    play.release(event.code);
  });
  addEventListener("blur", () => play.releaseAll());
}
