// Formats a curve for export: as samples, or as a mover's path.

/** @import { Point } from "../types.js" */
/** @typedef {{ x: number, y: number, rotate: number }} Sample */
/** @typedef {{ bezier: Point[] | Point[][], ticks: number, pace: string, face: boolean }} MoverPath */

/** @type {Record<string, string>} */
export const FILE_NAMES = { samples: "curve.json", path: "path.toml", pathJson: "path.json" };

/** @param {Point[][]} curves @param {number} ticks @param {boolean} evenSpeed @returns {MoverPath} */
export function moverPath(curves, ticks, evenSpeed) {
  return {
    bezier: curves.length === 1 ? curves[0] : curves,
    ticks,
    pace: evenSpeed ? "distance" : "parameter",
    face: true,
  };
}

/** @param {string} format A key of FILE_NAMES. @param {MoverPath} path @param {Sample[]} samples */
export function exportText(format, path, samples) {
  if (format === "samples") return `[\n${samples.map((one) => `  ${JSON.stringify(one)}`).join(",\n")}\n]`;
  const pairs = Object.entries(path).map(([key, value]) => [
    key,
    JSON.stringify(value).replaceAll(",", ", "),
  ]);
  if (format === "path") return `path = { ${pairs.map(([key, value]) => `${key} = ${value}`).join(", ")} }`;
  return `{ ${pairs.map(([key, value]) => `"${key}": ${value}`).join(", ")} }`;
}
