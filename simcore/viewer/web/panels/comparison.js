// The panel and the commands for two runs that are compared.

/** @import { Scene } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Command } from "./shortcuts.js" */

import { Frame } from "../run/frame.js";
import { $, setDefinitions, setPressed } from "../util/dom.js";
import { round } from "../util/maths.js";
import { layerCommand } from "./layers.js";

const MODES = /** @type {const} */ (["beside", "wipe"]);

/** @param {Viewer} viewer */
export function mountComparison(viewer) {
  for (const mode of MODES) $(`mode-${mode}`).onclick = () => showAs(viewer, mode);
  viewer.onDraw.push((scene) => {
    const { frame, ghost } = scene;
    $("first").hidden = !viewer.comparison?.first;
    $("modes").hidden = !viewer.panes.isPaired;
    for (const mode of MODES) setPressed($(`mode-${mode}`), viewer.panes.mode === mode);
    if (!ghost) return;
    setDefinitions($("sides"), [
      [frame.run.name, frame.run.describeEnding()],
      [ghost.run.name, ghost.run.describeEnding()],
      ["apart now", describeDistance(scene, viewer.selection?.body ?? viewer.comparison?.first?.body)],
    ]);
  });
}

/** @param {Viewer} viewer @param {(typeof MODES)[number]} mode */
function showAs(viewer, mode) {
  [viewer.panes.mode, viewer.layers.ghost] = [mode, true];
  viewer.redraw();
}

/**
 * Says how far apart the body of interest is in the two runs; or failing one, the farthest body.
 * @param {Scene} scene @param {string | null | undefined} subject
 */
function describeDistance({ frame, ghost }, subject) {
  const isKnown = subject && (frame.run.bodies.has(subject) || ghost?.run.bodies.has(subject));
  const bodies = isKnown ? [subject] : new Set([...frame.poses.keys(), ...(ghost?.poses.keys() ?? [])]);
  let [description, most] = [isKnown ? `${subject} is in neither run` : "0 px", -1];
  for (const body of bodies) {
    const [solid, other] = [frame.poses.get(body), ghost?.poses.get(body)];
    if (!solid && !other) continue;
    if (!solid || !other) return `${body} is only in ${(solid ? frame : ghost)?.run.name}`;
    const apart = Math.hypot(solid.x - other.x, solid.y - other.y);
    if (apart > most && (apart || isKnown)) [description, most] = [`${round(apart, 3)} px (${body})`, apart];
  }
  return description;
}

/** Goes to the first difference, selects its body, and brings that into view. @param {Viewer} viewer */
export async function goToFirstDifference(viewer) {
  const { run, ghost, comparison } = viewer;
  if (!comparison?.first || !ghost) return;
  const { tick, body } = comparison.first;
  viewer.pauseAt(tick);
  const subject = body ?? run.hero;
  if (subject === null) return;
  viewer.follower.stop();
  viewer.select({ body: subject });
  if (run.screens || ghost.screens) return viewer.fit(); // The game's own view is the one to see.
  await Promise.all([run.load(tick), ghost.load(tick)]);
  // It may have left one run or both in this very tick.
  const frames = [tick, tick - 1].flatMap((when) => [new Frame(run, when), new Frame(ghost, when)]);
  const position = frames.map((frame) => frame.positionOf(subject)).find(Boolean);
  if (position) viewer.camera.reveal(position);
  viewer.redraw();
}

/** @param {Viewer} viewer @returns {Command[]} */
export function comparisonCommands(viewer) {
  return [
    {
      keys: ["j"],
      label: "To the first difference",
      button: $("first"),
      run: () => goToFirstDifference(viewer),
    },
    layerCommand(viewer, "ghost", "g", "The ghost: the run in pink"),
    layerCommand(viewer, "changes", "r", "Where the two pictures differ"),
    {
      keys: ["m"],
      label: "Side by side, or a wipe",
      run: () => showAs(viewer, viewer.panes.mode === "wipe" ? "beside" : "wipe"),
    },
    { keys: ["x"], label: "Swap the two runs", button: $("swap"), run: () => viewer.swap() },
  ];
}
