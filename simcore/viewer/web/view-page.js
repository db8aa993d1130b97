// Starts the page of `simcore view` and of a test report.

import { createViewer } from "./create-viewer.js";
import { Cases } from "./panels/cases.js";
import { timeCommands, viewCommands } from "./panels/commands.js";
import { comparisonCommands, mountComparison } from "./panels/comparison.js";
import { layerCommand } from "./panels/layers.js";
import { bindCommands } from "./panels/shortcuts.js";
import { pageData } from "./util/data.js";
import { $ } from "./util/dom.js";

const viewer = createViewer();
mountComparison(viewer);
const cases = new Cases(viewer, pageData.cases, pageData.report);
/** @type {import("./panels/shortcuts.js").Command} In a batch report, the page is in a dialog. */
const close = { keys: ["Escape"], label: "Close this run", run: () => parent.postMessage("close", "*") };
const isInDialog = location.protocol === "blob:";
if (isInDialog) focus(); // The dialog gave the frame the keys before this page was in it.
bindCommands(viewer, [
  ...timeCommands(viewer),
  ...viewCommands(viewer).map((command) => (isInDialog && command.keys[0] === "Escape" ? close : command)),
  layerCommand(viewer, "picture", "v", "A program's picture"),
  layerCommand(viewer, "outlines", "o", "A program's bodies"),
  ...comparisonCommands(viewer),
  { keys: ["l"], label: "Copy a link to this tick", button: $("link"), run: () => cases.copyLink() },
]);
