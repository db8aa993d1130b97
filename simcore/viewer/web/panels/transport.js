// The play button, the speed, the tick and the clock, under the stage.

/** @import { Viewer } from "../viewer.js" */

import { $, element, setChip, setText } from "../util/dom.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

/** Formats a time as minutes, seconds and hundredths. @param {number} seconds */
function formatTime(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

/** @param {Viewer} viewer */
export function mountTransport(viewer) {
  $("speed").append(...SPEEDS.map((speed) => element("option", { value: String(speed) }, `${speed}×`)));
  $("speed").onchange = () => {
    viewer.speed = Number($("speed").value);
  };
  $("tick").onfocus = () => viewer.setPlaying(false);
  $("tick").onchange = () => {
    viewer.pauseAt(Math.round(Number($("tick").value)));
    $("tick").blur();
  };
  viewer.onDraw.push(() => update(viewer));
}

/** @param {Viewer} viewer */
function update({ run, live, tick, end, playing, speed }) {
  const label = playing ? "Pause" : "Play";
  if ($("play").ariaLabel !== label) {
    $("play").ariaLabel = label;
    $("play").querySelector("use")?.setAttribute("href", `#i-${label.toLowerCase()}`);
  }
  if (document.activeElement !== $("tick")) $("tick").value = String(tick);
  if ($("speed").value !== String(speed)) $("speed").value = String(speed);
  setText($("length"), `/ ${end}`);
  setText($("clock"), formatTime(tick / run.tickRate));
  const ending = end ? run.describeEnding() : undefined; // A level alone has no run to describe.
  setChip($("outcome"), live && run.outcome === "undecided" ? "live" : ending, run.outcome);
}
