// The timeline's rows for sounds: one for them all, and one for each that differs between two runs.

/** @import { Run } from "../run/run.js" */
/** @import { Comparison, Timed } from "../types.js" */
/** @import { Row } from "./timeline-rows.js" */

import { palette } from "../util/data.js";
import { LABEL_WIDTH } from "./time-axis.js";

const HEIGHT = 16;
const MAX_CHANGED = 4; // Sounds with a row of their own.

/** @param {Run} run @param {Run | null} ghost @param {Comparison["sounds"]} changes @returns {Row[]} */
export function soundRows(run, ghost, changes) {
  const changed = [...new Set(changes.map(([, name]) => name))].slice(0, MAX_CHANGED);
  return [allSoundsRow(run, ghost), ...changed.map((name) => changeRow(name, changes))];
}

/** The other run's sounds are in the lower half. @param {Run} run @param {Run | null} ghost @returns {Row} */
function allSoundsRow(run, ghost) {
  const runs = ghost ? [run, ghost] : [run];
  const height = HEIGHT / runs.length;
  return {
    label: "sounds",
    height: HEIGHT,
    draw(context, axis) {
      for (const [n, { sounds }] of runs.entries()) {
        context.fillStyle = n ? palette.ghost : palette.accent;
        for (const [tick] of sounds) context.fillRect(axis.xOf(tick) - 1.5, n * height + 1, 3, height - 2);
      }
    },
    describe: (from, to) =>
      runs.flatMap(({ name, sounds }) =>
        between(sounds, from, to).map(([tick, text]) => [tick, ghost ? `${text} (${name})` : text]),
      ),
  };
}

/** @param {string} name @param {Comparison["sounds"]} changes @returns {Row} */
function changeRow(name, changes) {
  /** @type {Timed<string>[]} */
  const marks = changes.filter((change) => change[1] === name).map(([tick, , text]) => [tick, text]);
  const file = name.replace(/.*\//, "");
  const text = marks[0][1].replace(name, () => file);
  return {
    label: file,
    height: HEIGHT,
    draw(context, axis) {
      context.fillStyle = palette.warning;
      for (const [tick] of marks) context.fillRect(axis.xOf(tick) - 1.5, 1, 3, HEIGHT - 2);
      // The words go on the side of the marks that has more room.
      const [first, last] = [axis.xOf(marks[0][0]), axis.xOf(marks[marks.length - 1][0])];
      const [width, end] = [context.measureText(text).width + 8, LABEL_WIDTH + axis.width];
      const x = first - LABEL_WIDTH > end - last ? first - width - 4 : last + 4;
      const left = Math.max(Math.min(x, end - width), LABEL_WIDTH);
      context.fillStyle = `${palette.background}cc`;
      context.fillRect(left, 2, width, HEIGHT - 4);
      context.fillStyle = palette.warning;
      context.fillText(text, left + 4, HEIGHT / 2);
    },
    describe: (from, to) => between(marks, from, to),
  };
}

/** @param {Timed<string>[]} marks @param {number} from @param {number} to */
const between = (marks, from, to) => marks.filter(([tick]) => from < tick && tick <= to);
