// Binds commands to their keys and buttons, and lists them in the help.

/** @import { Viewer } from "../viewer.js" */
/**
 * @typedef {object} Command
 * @property {string[]} keys As in `KeyboardEvent.key`. An arrow may have "Shift+" before it.
 * @property {string} label
 * @property {HTMLElement} [button]
 * @property {(key: string) => void} [run] Without it the keys are only listed, and handled elsewhere.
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

/** @param {KeyboardEvent} event */
const nameOf = ({ key, shiftKey }) =>
  (shiftKey && key.startsWith("Arrow") ? `Shift+${key}` : key).toLowerCase();

/** @param {Viewer} viewer @param {Command[]} commands */
export function bindCommands(viewer, commands) {
  /** @type {Command} */
  const help = { keys: ["?"], label: "This list", button: $("help"), run: () => $("shortcuts").showModal() };
  /** @type {Map<string, () => void>} */
  const handlers = new Map();
  for (const { keys, label, button, run } of [...commands, help]) {
    $("shortcut-list").append(element("dt", {}, ...describeKeys(keys)), element("dd", {}, label));
    if (!run) continue;
    /** @param {string} key */
    const handlerFor = (key) => () => {
      run(key);
      viewer.redraw();
    };
    if (button) button.onclick = handlerFor(keys[0]);
    for (const key of keys) handlers.set(key.toLowerCase(), handlerFor(key));
  }
  addEventListener("keydown", (event) => {
    const handler = handlers.get(nameOf(event));
    const pressesButton = event.key === " " && targetIs(event, "button");
    if (!handler || event.defaultPrevented || isForBrowser(event) || pressesButton) return;
    if (event.altKey && event.key.startsWith("Arrow")) return; // The browser's back and forward.
    event.preventDefault();
    handler();
  });
  releaseFocusAfterPointer();
}

/** A control that was worked with the pointer gives the keyboard back. One reached by Tab keeps it. */
function releaseFocusAfterPointer() {
  let usedPointer = false;
  addEventListener("pointerdown", () => {
    usedPointer = true;
  });
  /** A list that closes with nothing changed sends no event, so it gives way at the next key. @param {KeyboardEvent} event */
  const leaveList = (event) => {
    usedPointer &&= event.key !== "Tab";
    if (!usedPointer || !(event.target instanceof HTMLSelectElement)) return;
    event.target.blur();
    if (event.metaKey || event.altKey || !/^(Arrow.*|Home|End| )$/.test(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.dispatchEvent(new KeyboardEvent("keydown", event));
  };
  /** @param {MouseEvent} event */
  const leaveButton = ({ detail, target }) =>
    detail && target instanceof Element && target.closest("button")?.blur();
  addEventListener("keydown", leaveList, { capture: true });
  // Before the button acts, or a dialog that it opens would give it the focus back on closing.
  addEventListener("click", leaveButton, { capture: true });
  addEventListener("change", ({ target }) => usedPointer && target instanceof HTMLElement && target.blur());
}
