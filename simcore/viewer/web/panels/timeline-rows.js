// The timeline's rows: event marks, input lanes and the distance between two runs.

/** @import { Run } from "../run/run.js" */
/** @import { Comparison, Timed } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { TimeAxis } from "./time-axis.js" */
/**
 * @typedef {object} Row
 * @property {string} label
 * @property {number} height
 * @property {(context: CanvasRenderingContext2D, axis: TimeAxis) => void} draw With y = 0 at the row's top.
 * @property {(from: number, to: number) => Timed<string>[]} [describe] Lists the marks after `from`, up to `to`.
 */

import { eventColour, eventDetail } from "../run/events.js";
import { palette } from "../util/data.js";
import { indexAtTick, round } from "../util/maths.js";
import { soundRows } from "./sound-rows.js";
import { LABEL_WIDTH } from "./time-axis.js";
import { anyVariableRow, variableRow } from "./variable-rows.js";

const [FIRST_LANES, LAST_LANES] = [
  ["left", "right", "up", "down", "jump"],
  ["pen", "place", "game"],
];
const MAX_LANES = 14;
const [MARKS_HEIGHT, LANE_HEIGHT, PLOT_HEIGHT] = [14, 11, 46];
const RECORDED = "#262e3f";

/** Returns the rows for the viewer's runs, from the top. @param {Viewer} viewer @returns {Row[]} */
export function rowsOf(viewer) {
  const { run, ghost, comparison, plotted } = viewer;
  const hasEvents = !(run.screens || ghost?.screens) || run.events.length || ghost?.events.length;
  return [
    ...(hasEvents ? [eventRow(ghost ? run.name : "events", run)] : []),
    ...(hasEvents && ghost ? [eventRow(ghost.name, ghost)] : []),
    ...(run.sounds.length || ghost?.sounds.length ? soundRows(run, ghost, comparison?.sounds ?? []) : []),
    ...laneNames(viewer).map((name) => laneRow(name, run, ghost)),
    ...(run.level && run.variables.owners.size && !viewer.live ? [anyVariableRow(run)] : []),
    ...[...plotted.values()].map(([owner, name]) => variableRow(owner, name, run, ghost)),
    ...(comparison?.distances.values.some(Boolean) ? [distanceRow(comparison.distances)] : []),
  ];
}

/** @param {Viewer} viewer */
function laneNames({ run, ghost, live }) {
  // A live play has its lanes from the start. One that came later would shift the stage under the pen.
  if (live)
    return [
      ...live.setup.controls.map(({ key, who }) => (who ? `${who}: ${key}` : key)),
      "pen",
      ...(run.level?.place ? ["place"] : []),
    ];
  /** @param {string} name */
  const rank = (name) =>
    FIRST_LANES.includes(name)
      ? FIRST_LANES.indexOf(name) - FIRST_LANES.length
      : LAST_LANES.indexOf(name) + 1;
  const names = new Set([...run.lanes.keys(), ...(ghost?.lanes.keys() ?? [])]);
  return [...names].sort((a, b) => rank(a) - rank(b)).slice(0, MAX_LANES);
}

/** @param {string} label @param {Run} run @returns {Row} */
function eventRow(label, run) {
  const { events } = run;
  return {
    label,
    height: MARKS_HEIGHT,
    draw(context, axis) {
      context.fillStyle = RECORDED;
      context.fillRect(LABEL_WIDTH, 0, axis.xOf(run.ticks) - LABEL_WIDTH, MARKS_HEIGHT);
      // Of the events that share a pixel only the last would show, so the others are skipped.
      const half = axis.ticksPerPixel / 2;
      for (let n = indexAtTick(events, axis.first - half) + 1; events[n]?.[0] <= axis.last; n++) {
        n = indexAtTick(events, events[n][0] + half);
        context.fillStyle = eventColour(events[n][1]);
        context.fillRect(axis.xOf(events[n][0]) - 1.5, 2, 3, MARKS_HEIGHT - 4);
      }
    },
    describe: (from, to) =>
      events
        .slice(indexAtTick(events, from) + 1, indexAtTick(events, to) + 1)
        .map(([tick, event]) => [tick, `${event.type} ${eventDetail(event)}`]),
  };
}

/** @param {string} name @param {Run} run @param {Run | null} ghost @returns {Row} */
function laneRow(name, run, ghost) {
  return {
    label: name,
    height: LANE_HEIGHT,
    draw(context, axis) {
      /** @param {Run} owner @param {string} colour @param {number} top @param {number} height */
      const drawSpans = (owner, colour, top, height) => {
        context.fillStyle = colour;
        for (const [from, to] of owner.lanes.get(name)?.spans ?? []) {
          const [left, right] = [axis.xOf(from), axis.xOf(Math.min(to, owner.ticks))];
          context.fillRect(left, top, Math.max(right - left, 3), height);
        }
      };
      drawSpans(run, name === "pen" ? palette.ink : palette.accent, 2, ghost ? 4 : LANE_HEIGHT - 4);
      if (ghost) drawSpans(ghost, palette.ghost, 7, 2);
    },
  };
}

/** @param {Comparison["distances"]} distances Each value is the largest of `step` ticks. @returns {Row} */
function distanceRow({ step, values }) {
  return {
    label: "distance",
    height: PLOT_HEIGHT,
    draw(context, axis) {
      const [most, floor, path] = [Math.max(0, ...values), PLOT_HEIGHT - 2, new Path2D()];
      path.moveTo(axis.xOf(0), floor);
      for (const [n, value] of values.entries()) {
        path.lineTo(axis.xOf(n * step), floor - (most && value / most) * (PLOT_HEIGHT - 6));
      }
      Object.assign(context, { strokeStyle: palette.ghost, lineWidth: 1.4, fillStyle: `${palette.ghost}30` });
      context.stroke(path);
      path.lineTo(axis.xOf((values.length - 1) * step), floor);
      context.fill(path);
      context.fillStyle = palette.text;
      context.fillText(`up to ${round(most, most < 1 ? 3 : 1)} px`, LABEL_WIDTH + 6, 9);
    },
  };
}
