// Runs time backwards while Backspace or the Rewind button is held. The curve editor has its own Backspace.

/** @import { LivePlay } from "./live.js" */

import { $, isForBrowser, onHold } from "../util/dom.js";

const REWIND_SPEED = 2; // Times the speed of play.

/** @param {LivePlay} play */
export function mountRewind(play) {
  const { viewer } = play;
  let animation = 0;

  function start() {
    if (animation) return;
    const [fromTick, fromTime] = [viewer.tick, performance.now()];
    const goBack = () => {
      const seconds = (performance.now() - fromTime) / 1000;
      viewer.pauseAt(fromTick - Math.ceil(seconds * viewer.run.tickRate * viewer.speed * REWIND_SPEED));
      animation = requestAnimationFrame(goBack);
    };
    play.isRewinding = true;
    goBack();
  }

  /** With a key held the play goes on at once; otherwise it waits for one. */
  function stop() {
    if (!animation) return;
    cancelAnimationFrame(animation);
    animation = 0;
    play.isRewinding = false;
    if (play.inputs.isAnyKeyDown) play.resume();
  }

  onHold($("rewind"), start, stop);
  addEventListener("keydown", (event) => {
    if (event.key !== "Backspace" || isForBrowser(event) || !$("curve").hidden) return;
    event.preventDefault();
    start();
  });
  addEventListener("keyup", (event) => event.key === "Backspace" && stop());
  addEventListener("blur", stop);
}
