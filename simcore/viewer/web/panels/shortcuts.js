// Binds commands to their keys and buttons, and lists them in the help.

/** @import { Viewer } from "../viewer.js" */
/**
 * @typedef {object} Command
 * @property {string[]} keys As in `KeyboardEvent.key`.
 * @property {string} label
 * @property {HTMLElement} [button]
 * @property {(shift: boolean) => void} run
 */

import { $, element, isForBrowser, targetIs } from "../util/dom.js";

const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

/** Returns a <kbd> for each key. @param {string[]} keys Each a `key` or a `code` of KeyboardEvent. */
export function describeKeys(keys) {
  return keys.map((key) => {
    let name = key.replace(/^(Key|Digit)/, "");
    for (const [long, short] of Object.entries(KEY_NAMES)) name = name.replace(long, short);
    return element("kbd", {}, name[0].toUpperCase() + name.slice(1));
  });
}

/** @param {Viewer} viewer @param {Command[]} commands */
export function bindCommands(viewer, commands) {
  /** @type {Command} */
  const help = { keys: ["?"], label: "This list", button: $("help"), run: () => $("shortcuts").showModal() };
  /** @type {Map<string, (event: MouseEvent | KeyboardEvent) => void>} */
  const handlers = new Map();
  for (const { keys, label, button, run } of [...commands, help]) {
    /** @param {MouseEvent | KeyboardEvent} event */
    const handler = (event) => {
      run(event.shiftKey);
      viewer.redraw();
    };
    if (button) button.onclick = handler;
    for (const key of keys) handlers.set(key.toLowerCase(), handler);
    $("shortcut-list").append(element("dt", {}, ...describeKeys(keys)), element("dd", {}, label));
  }
  addEventListener("keydown", (event) => {
    const handler = handlers.get(event.key.toLowerCase());
    const pressesButton = event.key === " " && targetIs(event, "button");
    if (!handler || event.defaultPrevented || isForBrowser(event) || pressesButton) return;
    if (event.altKey && event.key.startsWith("Arrow")) return; // The browser's back and forward.
    event.preventDefault();
    handler(event);
  });
  // A button that was clicked with the pointer gives the keyboard back.
  addEventListener("click", ({ detail, target }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
}
