// Turns values into text.

import { round } from "./maths.js";

/** Formats a variable or a property. @param {unknown} value @returns {string} */
export function formatValue(value) {
  if (typeof value === "number") return String(round(value, 3));
  if (value === null) return "none";
  return Array.isArray(value) ? value.map(formatValue).join(", ") : String(value);
}

/** Names a variable of a body or of the world. @param {string | null} owner @param {string} name */
export const variableName = (owner, name) => (owner === null ? name : `${owner}.${name}`);
