// Tells the player what to do next, and what has gone wrong.

/** @import { LivePlay } from "./live.js" */

import { $, setDisabled, setTerminalText, setText } from "../util/dom.js";
import { showNotice } from "../util/messages.js";

/** @param {LivePlay} play */
export function mountStatus(play) {
  const { viewer, takes, connection } = play;
  let dismissed = "";

  function showHints() {
    const hint = hintFor(play);
    setText($("banner"), hint.charAt(0).toUpperCase() + hint.slice(1));
    const isRewound = viewer.tick < viewer.end;
    setText($("save"), isRewound && viewer.tick ? `Save to tick ${viewer.tick}` : "Save as test");
    setDisabled($("save"), !viewer.tick || connection.isClosed || (!isRewound && Boolean(play.runError)));
    setDisabled($("restart"), connection.isClosed);
    $("recover").hidden = !takes.discarded.length || connection.isClosed;
  }

  $("problem").onclick = () => {
    if (problemOf(play)) return;
    dismissed = play.warnings.join("\n");
    $("problem").hidden = true;
  };
  viewer.onDraw.push(showHints);
  play.onStatus.push(() => {
    const problem = problemOf(play);
    showNotice(viewer.run.isEmpty ? problem : null);
    const warning = play.warnings.join("\n");
    setTerminalText($("problem"), problem || `${warning}\n\nClick to hide this.`);
    $("problem").dataset.tone = problem ? "error" : "warning";
    $("problem").hidden = !problem && (!warning || warning === dismissed);
    showHints();
  });
}

/** @param {LivePlay} play */
function problemOf({ connection, fileError, runError }) {
  if (connection.isClosed) {
    return `The connection has closed. To continue this play, reload the page. If the server has stopped, first start it again with --port ${location.port}.`;
  }
  if (fileError) return `${fileError}\n\nFix the file and save it. Your input is kept.`;
  return runError ?? "";
}

/** @param {LivePlay} play */
function hintFor({ viewer: { run, playing, tick, end }, setup, runError, connection, isLoading }) {
  if (connection.isClosed) return "";
  if (isLoading) return "Loading the changed files…";
  if (tick < end)
    return `Tick ${tick} of ${end}. Input continues from here. Recover brings back what was not saved.`;
  if (runError) return "The run has stopped. Fix the cause, rewind or restart.";
  if (run.outcome !== "undecided") return `${run.describeEnding()}. Save it as a test, rewind or restart.`;
  if (playing) return "";
  if (!$("curve").hidden) return "Click to add a point to the curve. The clock stays stopped.";
  if (end) return "Paused. Any input resumes the play.";
  if (setup.needsHero)
    return "This map marks no start for the hero. Choose Hero, and click where it should start.";
  if (run.level?.place)
    return "Click to place an object, and drag to turn it. The clock starts with the last one.";
  if (setup.takesPen) return "Click, drag or press Play. The clock starts when you do.";
  if (setup.controls.length)
    return `Move${run.level?.pen.strokes === 0 ? "" : ", or draw"}. The clock starts when you do.`;
  return $("wait").checked
    ? "Draw, or press Play. The clock waits for the stroke to end."
    : "Draw, or press Play.";
}
