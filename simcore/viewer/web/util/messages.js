// Messages to the user: a passing toast, or a notice in place of the viewer.

import { $, setTerminalText } from "./dom.js";

let toastTimer = 0;

/** Shows a message for long enough to read it. @param {string} text @param {"note" | "error"} [tone] */
export function showToast(text, tone = "note") {
  Object.assign($("toast"), { textContent: text, hidden: false }).dataset.tone = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").toggleAttribute("hidden", true), 2500 + 60 * text.length);
}

/** Shows a text in place of the viewer, or with null the viewer again. @param {string | null} text */
export function showNotice(text) {
  setTerminalText($("notice"), text ?? "");
  $("notice").hidden = text === null;
}

/** Copies a text to the clipboard, and says so. @param {string} text @param {string} description */
export async function copyText(text, description) {
  try {
    await navigator.clipboard.writeText(text);
    showToast(`Copied ${description}`);
  } catch {
    prompt("Copy this:", text);
  }
}
