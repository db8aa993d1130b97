// Puts together the stage and the panels that every page has.

import { EventList } from "./panels/event-list.js";
import { mountInspector } from "./panels/inspector.js";
import { mountLayers } from "./panels/layers.js";
import { mountLegend } from "./panels/legend.js";
import { Timeline } from "./panels/timeline.js";
import { mountTransport } from "./panels/transport.js";
import { mountVariables } from "./panels/variables.js";
import { mountPointer } from "./stage/pointer.js";
import { $ } from "./util/dom.js";
import { Viewer } from "./viewer.js";

export function createViewer() {
  const viewer = new Viewer();
  mountVariables(viewer);
  new Timeline(viewer);
  for (const canvas of [$("stage"), $("other")]) mountPointer(viewer, canvas);
  mountLayers(viewer);
  mountTransport(viewer);
  mountInspector(viewer);
  mountLegend(viewer);
  new EventList(viewer);
  return viewer;
}
