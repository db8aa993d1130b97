// Starts the page of `simcore play`.

import { createViewer } from "./create-viewer.js";
import { timeCommands, viewCommands } from "./panels/commands.js";
import { bindCommands } from "./panels/shortcuts.js";
import { mountBanner } from "./play/banner.js";
import { mountGameKeys } from "./play/keys.js";
import { LivePlay } from "./play/live.js";
import { mountTools } from "./play/tools.js";
import { $ } from "./util/dom.js";

const viewer = createViewer();
const play = new LivePlay(viewer);
viewer.live = play;
$("link").hidden = true;
for (const id of ["restart", "save", "tools", "controls"]) $(id).hidden = false;
$("save").onclick = () => play.save();
mountGameKeys(play);
mountTools(play);
mountBanner(play);
bindCommands(viewer, [
  { keys: ["r"], label: "Restart", button: $("restart"), run: () => play.restart() },
  ...timeCommands(viewer),
  ...viewCommands(viewer),
]);
