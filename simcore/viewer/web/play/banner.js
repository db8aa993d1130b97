// The banner that tells the player what to do next.

/** @import { LivePlay } from "./live.js" */

import { $, setText } from "../util/dom.js";

/** @param {LivePlay} play */
export function mountBanner(play) {
  play.viewer.onDraw.push(() => {
    const text = bannerText(play);
    setText($("banner"), text.charAt(0).toUpperCase() + text.slice(1));
    $("banner").hidden = !text;
    $("save").toggleAttribute("disabled", !play.viewer.end);
  });
}

/** @param {LivePlay} play */
function bannerText({ error, viewer: { run, playing, end } }) {
  if (error) return error;
  if (run.outcome !== "undecided") return `${run.describeEnding()}. Save it as a test, or restart.`;
  if (end || playing || !$("curve").hidden) return "";
  if (run.level?.place)
    return "Click to place an object, and drag to turn it. The clock starts with the last one.";
  const controls = run.hero ? "Move, or draw" : "Draw, or press Play";
  return `${controls}. The clock starts when you do.`;
}
