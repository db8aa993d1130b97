// Starts the page: on stored runs, or on a live play.

import { showCases } from "./cases.js";
import { wireControls } from "./controls.js";
import { data } from "./dom.js";
import { watchPointer } from "./gestures.js";
import { Live } from "./live.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
if (data.live) viewer.live = new Live(viewer);
wireControls(viewer);
watchPointer(viewer);
if (!data.live) showCases(viewer, data.cases, data.report);
