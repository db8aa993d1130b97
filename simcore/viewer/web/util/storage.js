// What the page keeps through a reload. It belongs to this tab, and to the file that is played.

import { pageData } from "./data.js";

/** @param {string} name */
const keyOf = (name) => `${name} of ${pageData.file}`;

/**
 * Returns a value that was stored before the reload, or else a default.
 * @template T
 * @param {string} name @param {T} fallback @returns {T}
 */
export function restore(name, fallback) {
  return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null") ?? fallback;
}

/** Stores a value when the page is left. If it is too large, the browser asks first. @param {string} name @param {() => unknown} read */
export function storeOnLeaving(name, read) {
  /** @param {Event} event */
  const store = (event) => {
    try {
      sessionStorage.setItem(keyOf(name), JSON.stringify(read()));
    } catch {
      event.preventDefault();
    }
  };
  addEventListener("beforeunload", store);
  addEventListener("pagehide", store);
  addEventListener("visibilitychange", store); // A phone may drop a hidden tab, and send neither.
}
