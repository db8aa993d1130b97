// The buttons that show and hide the stage's layers.

/** @import { Viewer } from "../viewer.js" */
/** @import { Command } from "./shortcuts.js" */

import { $, buttonsIn, setPressed, setText } from "../util/dom.js";

const buttons = new Map(buttonsIn($("layers")).map((button) => [button.dataset.layer ?? "", button]));

/**
 * Returns the command that toggles a layer.
 * @param {Viewer} viewer @param {string} layer @param {string} key @param {string} label @returns {Command}
 */
export function layerCommand(viewer, layer, key, label) {
  const run = () => {
    viewer.layers[layer] = !viewer.layers[layer];
  };
  return { keys: [key], label, button: buttons.get(layer), run };
}

/** @param {Viewer} viewer */
export function mountLayers(viewer) {
  viewer.onDraw.push(({ frame, ghost }) => {
    const { program, screens } = frame.run;
    /** @type {Record<string, unknown>} Whether each layer applies. */
    const applies = {
      trails: !program,
      colliders: !program,
      paths: !program,
      outlines: program,
      picture: screens ?? ghost?.run.screens,
      changes: viewer.panes.isPaired,
      art: viewer.art,
      ghost,
    };
    for (const [layer, button] of buttons) {
      setPressed(button, viewer.layers[layer]);
      button.hidden = !applies[layer];
      if (layer === "ghost" && ghost) setText(button, ghost.run.name);
    }
  });
}
