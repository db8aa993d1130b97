// The timeline's rows for variables.

/** @import { Series } from "../run/history.js" */
/** @import { Run } from "../run/run.js" */
/** @import { Timed } from "../types.js" */
/** @import { TimeAxis } from "./time-axis.js" */
/** @import { Row } from "./timeline-rows.js" */

import { changeAt } from "../run/history.js";
import { palette } from "../util/data.js";
import { formatValue, variableName } from "../util/format.js";
import { LABEL_WIDTH } from "./time-axis.js";

const HEIGHT = 14;

/** Yields the changes in view, at most one for each pixel, by index. @param {Series} series @param {TimeAxis} axis */
function* visibleChanges(series, axis) {
  for (let n = Math.max(changeAt(series, axis.first), 0); series.ticks[n] <= axis.last; n++) {
    n = changeAt(series, series.ticks[n] + axis.ticksPerPixel / 2);
    yield n;
  }
}

/** @param {string} label @param {Series} series @param {number} from @param {number} to @returns {Timed<string>[]} */
function describeChanges(label, series, from, to) {
  const first = Math.max(changeAt(series, from) + 1, 1);
  return series.ticks.slice(first, changeAt(series, to) + 1).map((tick, n) => {
    const [before, after] = series.values.slice(first + n - 1, first + n + 1).map(formatValue);
    return [tick, `${label} ${before} → ${after}`];
  });
}

/**
 * Returns a row with a mark for each change of one variable, and its value where there is room.
 * @param {string | null} owner @param {string} name @param {Run} run @param {Run | null} ghost @returns {Row}
 */
export function variableRow(owner, name, run, ghost) {
  const label = variableName(owner, name);
  const [series, other] = [run, ghost].map(
    (one) => one?.variables.seriesOf(owner, name) ?? { ticks: [], values: [] },
  );
  return {
    label,
    height: HEIGHT,
    draw(context, axis) {
      context.fillStyle = palette.ghost;
      for (const n of visibleChanges(other, axis))
        if (n) context.fillRect(axis.xOf(other.ticks[n]) - 1, HEIGHT - 4, 4, 4);
      for (const n of visibleChanges(series, axis)) {
        const [x, text] = [axis.xOf(series.ticks[n]), formatValue(series.values[n])];
        const left = Math.max(x, LABEL_WIDTH) + 4;
        const room = axis.xOf(series.ticks[n + 1] ?? Infinity) - left;
        context.fillStyle = palette.variable;
        if (series.ticks[n]) context.fillRect(x - 1, 1, 2, HEIGHT - 2);
        if (room > 6 && room > context.measureText(text).width + 2) context.fillText(text, left, HEIGHT / 2);
      }
    },
    describe: (from, to) => describeChanges(label, series, from, to),
  };
}

/** Returns a row with a mark wherever any variable changes. @param {Run} run @returns {Row} */
export function anyVariableRow(run) {
  const all = [...run.variables.owners].flatMap(([owner, table]) =>
    [...table]
      .filter(([, { ticks }]) => ticks.length > 1)
      .map(([name, series]) => ({ label: variableName(owner, name), series })),
  );
  return {
    label: "variables",
    height: HEIGHT,
    draw(context, axis) {
      context.fillStyle = palette.variable;
      for (const { series } of all) {
        for (const n of visibleChanges(series, axis)) {
          if (n && series.values[n] !== null)
            context.fillRect(axis.xOf(series.ticks[n]) - 1, 2, 2, HEIGHT - 4);
        }
      }
    },
    describe: (from, to) => all.flatMap(({ label, series }) => describeChanges(label, series, from, to)),
  };
}
