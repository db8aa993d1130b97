// Formats a curve for export: as samples, or as a mover's path.

/** @import { MoverPath } from "../types.js" */
/** @typedef {{ x: number, y: number, rotate: number }} Sample */

/** @type {Record<string, string>} */
export const FILE_NAMES = { samples: "curve.json", path: "path.toml", pathJson: "path.json" };

/** @param {string} format A key of FILE_NAMES. @param {MoverPath} path @param {Sample[]} samples */
export function exportText(format, path, samples) {
  if (format === "samples") return `[\n${samples.map((one) => `  ${JSON.stringify(one)}`).join(",\n")}\n]`;
  const pairs = Object.entries(path)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, JSON.stringify(value).replaceAll(",", ", ")]);
  if (format === "path") return `path = { ${pairs.map(([key, value]) => `${key} = ${value}`).join(", ")} }`;
  return `{ ${pairs.map(([key, value]) => `"${key}": ${value}`).join(", ")} }`;
}
