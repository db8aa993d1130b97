// The panel and the commands for two runs that are compared.

/** @import { Frame } from "../run/frame.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { Command } from "./shortcuts.js" */

import { $, setDefinitions } from "../util/dom.js";
import { round } from "../util/maths.js";
import { layerCommand } from "./layers.js";

/** @param {Viewer} viewer */
export function mountComparison(viewer) {
  viewer.onDraw.push(({ frame, ghost }) => {
    $("first").hidden = !viewer.comparison?.first;
    if (!ghost) return;
    setDefinitions($("sides"), [
      ["solid", `${frame.run.name}: ${frame.run.describeEnding()}`],
      ["ghost", `${ghost.run.name}: ${ghost.run.describeEnding()}`],
      ["apart now", describeDistance(frame, ghost)],
    ]);
  });
}

/** Says how far the farthest body is from itself in the other run. @param {Frame} frame @param {Frame} ghost */
function describeDistance(frame, ghost) {
  let [farthest, most] = ["", 0];
  for (const [body, pose] of frame.poses) {
    const other = ghost.poses.get(body) ?? pose;
    const apart = Math.hypot(pose.x - other.x, pose.y - other.y);
    if (apart > most) [farthest, most] = [body, apart];
  }
  return most ? `${round(most, 3)} px (${farthest})` : "0 px";
}

/** @param {Viewer} viewer @returns {Command[]} */
export function comparisonCommands(viewer) {
  const goToFirstDifference = () => {
    const first = viewer.comparison?.first;
    if (first) viewer.pauseAt(first.tick);
    if (first?.body && viewer.run.bodies.has(first.body))
      viewer.select({ body: first.body }, viewer.following);
  };
  const swap = () => {
    if (viewer.ghost) [viewer.run, viewer.ghost] = [viewer.ghost, viewer.run];
  };
  return [
    { keys: ["j"], label: "To the first difference", button: $("first"), run: goToFirstDifference },
    layerCommand(viewer, "ghost", "g", "The ghost"),
    { keys: ["x"], label: "Swap the two runs", button: $("swap"), run: swap },
  ];
}
