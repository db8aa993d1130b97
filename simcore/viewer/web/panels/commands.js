// The viewer's commands, each with its button and its keys.

/** @import { Viewer } from "../viewer.js" */
/** @import { Command } from "./shortcuts.js" */

import { $ } from "../util/dom.js";
import { clamp, indexAtTick } from "../util/maths.js";
import { layerCommand } from "./layers.js";
import { SPEEDS } from "./transport.js";

const ZOOM_STEP = 1.4;
const PAN_STEP = 80; // px
const PAN_DIRECTIONS = [
  [-1, 0],
  [1, 0],
  [0, 1],
  [0, -1],
];

/** Returns the commands that move through time. @param {Viewer} viewer @returns {Command[]} */
export function timeCommands(viewer) {
  /** @param {number} by */
  const changeSpeed = (by) => {
    viewer.speed = SPEEDS[clamp(SPEEDS.indexOf(viewer.speed) + by, 0, SPEEDS.length - 1)];
  };
  /** @param {number} tick @param {number} offset */
  const eventTick = (tick, offset) => viewer.run.events[indexAtTick(viewer.run.events, tick) + offset]?.[0];
  /** @type {Command} */
  const byTen = {
    keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
    label: "Back or forward ten ticks",
    run: (key) => viewer.step(key.endsWith("Left") ? -10 : 10),
  };
  /** @param {string[]} keys A live play takes the first for the hero. */
  const free = (...keys) => (viewer.live ? keys.slice(1) : keys);
  return [
    {
      keys: free(" ", "p"),
      label: "Play or pause",
      button: $("play"),
      run: () => viewer.setPlaying(!viewer.playing),
    },
    { keys: free("ArrowLeft", ","), label: "Back a tick", button: $("back"), run: () => viewer.step(-1) },
    { keys: free("ArrowRight", "."), label: "Forward a tick", button: $("next"), run: () => viewer.step(1) },
    ...(viewer.live ? [] : [byTen]),
    {
      keys: ["["],
      label: "To the event before",
      run: () => viewer.pauseAt(eventTick(viewer.tick - 1, 0) ?? 0),
    },
    {
      keys: ["]"],
      label: "To the next event",
      run: () => viewer.pauseAt(eventTick(viewer.tick, 1) ?? viewer.end),
    },
    {
      keys: ["Home"],
      label: "To the start",
      button: $("to-start"),
      run: () => viewer.pauseAt(viewer.run.start),
    },
    { keys: ["End"], label: "To the end", button: $("to-end"), run: () => viewer.pauseAt(viewer.end) },
    { keys: ["<"], label: "Slower", run: () => changeSpeed(-1) },
    { keys: [">"], label: "Faster", run: () => changeSpeed(1) },
  ];
}

/** Returns the commands that move the camera and choose what is drawn. @param {Viewer} viewer @returns {Command[]} */
export function viewCommands(viewer) {
  const { camera, follower } = viewer;
  const toggleFollowing = () => {
    const body = follower.body === null ? viewer.followable : null;
    follower.stop();
    follower.body = body;
    if (body !== null) viewer.select({ body });
  };
  const panKeys = viewer.live
    ? ["Left", "Right", "Up", "Down"].map((way) => `Shift+Arrow${way}`)
    : ["a", "d", "w", "s"];
  /** @param {string} key */
  const pan = (key) => {
    const [dx, dy] = PAN_DIRECTIONS[panKeys.indexOf(key)];
    follower.stop();
    camera.pan(-dx * PAN_STEP, dy * PAN_STEP);
  };
  return [
    { keys: panKeys, label: "Pan left, right, up or down", run: pan },
    { keys: ["+", "="], label: "Zoom in", button: $("zoom-in"), run: () => camera.zoomBy(ZOOM_STEP) },
    { keys: ["-"], label: "Zoom out", button: $("zoom-out"), run: () => camera.zoomBy(1 / ZOOM_STEP) },
    { keys: ["0"], label: "Fit the level", button: $("fit"), run: () => viewer.fit() },
    {
      keys: ["f"],
      label: "Follow the selected body, or the hero",
      button: $("follow"),
      run: toggleFollowing,
    },
    { keys: ["Escape"], label: "Select nothing", run: () => viewer.select(null) },
    layerCommand(viewer, "trails", "t", "Trails"),
    layerCommand(viewer, "colliders", "c", "Collider outlines"),
    layerCommand(viewer, "paths", "b", "Paths and control points"),
    layerCommand(viewer, "art", "i", "The level's own art"),
  ];
}
