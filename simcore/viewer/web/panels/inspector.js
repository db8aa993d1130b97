// The inspector: the state and properties of the selected body.

/** @import { Run } from "../run/run.js" */
/** @import { Item, Scene } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { $, element, setDefinitions, setDisabled, setPressed } from "../util/dom.js";
import { formatValue } from "../util/format.js";

const UNITS = new Map([
  ["angle", "°"],
  ["≈ spin", "°/s"],
  ["≈ vx", " px/s"],
  ["≈ vy", " px/s"],
]);

/** @param {Viewer} viewer */
export function mountInspector(viewer) {
  const menu = $("bodies");
  /** @type {{ run?: Run, count?: number }} */
  let listed = {};

  /** @param {Run} run */
  function listBodies(run) {
    const count = run.bodies.size + run.drawablesOf.size;
    if (listed.run === run && listed.count === count) return;
    const names = [...new Set([...run.bodies.keys(), ...run.drawablesOf.keys()])];
    const options = names.map((name) => element("option", { value: name }, name));
    menu.replaceChildren(element("option", { value: "" }, "Click a body, or choose one"), ...options);
    listed = { run, count };
  }

  menu.onchange = () => {
    viewer.select(menu.value ? { body: menu.value } : null);
  };
  viewer.onDraw.push((scene) => {
    const { run, selection } = viewer;
    const body = selection?.body ?? "";
    listBodies(run);
    if (menu.value !== body) menu.value = body;
    const item =
      scene.selected.find(({ drawable }) => drawable?.label === selection?.label) ?? scene.selected.at(-1);
    const properties = item ? propertiesOf(item, scene) : selection ? { "in this frame": false } : {};
    const known = Object.entries(properties).filter(([, value]) => value !== null);
    setDefinitions($("properties"), known.map(formatProperty));
    $("estimate-note").hidden = !("≈ vx" in properties);
    setDisabled($("follow"), viewer.followable === null && viewer.follower.body === null);
    setPressed($("follow"), viewer.follower.body !== null);
  });
}

/** @param {[string, unknown]} property @returns {[string, string]} */
function formatProperty([key, value]) {
  if (typeof value === "number") return [key, formatValue(value) + (UNITS.get(key) ?? "")];
  if (typeof value === "boolean") return [key, value ? "yes" : "no"];
  return [key, Array.isArray(value) ? formatValue(value) || "nothing" : String(value)];
}

/** @param {Item} item @param {Scene} scene */
function propertiesOf({ body, drawable, pose }, { frame }) {
  /** @type {Record<string, unknown>} */
  const state = { ...pose };
  const previous = frame.run.poses.at(frame.tick - 1).get(body);
  if (pose && previous) {
    // Frames hold no velocities, so these are what the last tick's move comes to.
    /** @param {"x" | "y" | "angle"} key */
    const rate = (key) => Math.round((pose[key] - previous[key]) * frame.run.tickRate);
    Object.assign(state, { "≈ vx": rate("x"), "≈ vy": rate("y"), "≈ spin": rate("angle") });
  }
  return {
    ...state,
    ...Object.fromEntries(frame.run.fields.tableAt(body, frame.tick)),
    ...(drawable && { kind: drawable.kind, ...drawable.properties }),
  };
}
