// Starts the page of `simcore play`.

import { createViewer } from "./create-viewer.js";
import { timeCommands, viewCommands } from "./panels/commands.js";
import { bindCommands } from "./panels/shortcuts.js";
import { mountGameKeys } from "./play/keys.js";
import { LivePlay } from "./play/live.js";
import { mountRewind } from "./play/rewind.js";
import { mountStatus } from "./play/status.js";
import { mountTools } from "./play/tools.js";
import { $ } from "./util/dom.js";

const viewer = createViewer();
const play = new LivePlay(viewer);
viewer.live = play;
document.body.classList.add("live");
$("link").hidden = true;
for (const id of ["restart", "save", "tools", "status", "controls"]) $(id).hidden = false;
$("save").onclick = () => play.save();
$("recover").onclick = () => play.recover();
mountGameKeys(play);
mountRewind(play);
mountTools(play);
mountStatus(play);
bindCommands(viewer, [
  { keys: ["Backspace"], label: "Rewind, while it is held" },
  { keys: ["r"], label: "Restart", button: $("restart"), run: () => play.restart() },
  ...timeCommands(viewer),
  ...viewCommands(viewer),
  { keys: ["Ctrl+Z", "Ctrl+Y"], label: "In the curve editor: undo, redo" },
  { keys: ["Delete", "Backspace"], label: "In the curve editor: delete the point" },
]);
