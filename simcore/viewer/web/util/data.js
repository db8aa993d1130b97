// The data that Python wrote into the page, and the colours of the canvases.

import { $ } from "./dom.js";

/** @type {import("../types.js").PageData} */
export const pageData = JSON.parse($("data").textContent ?? "");

export const palette = {
  ...pageData.palette,
  accent: "#5cc8ff",
  collider: "#7dffb0",
  grid: "#1a202c",
  selected: "#ffffff",
  text: "#97a2ba",
  variable: "#b5e061",
  warning: "#ffc35c",
};
