// The inspector and the comparison, beside the stage.

import { $, decimal, element, setPairs } from "./dom.js";
import { GHOST } from "./painter.js";
import { ending } from "./run.js";

const UNITS = new Map([
  ["angle", "°"],
  ["spin", "°/s"],
  ["vx", " px/s"],
  ["vy", " px/s"],
  ["from ghost", " px"],
]);

let listed = {};

function worded([key, value]) {
  if (typeof value === "number") return [key, decimal(value, 3) + (UNITS.get(key) ?? "")];
  if (typeof value === "boolean") return [key, value ? "yes" : "no"];
  return [key, Array.isArray(value) ? value.join(", ") || "nothing" : String(value)];
}

const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function listBodies(run, selected) {
  const count = run.bodies.size + run.figuresOf.size;
  if (listed.run !== run || listed.count !== count) {
    const names = [...new Set([...run.bodies.keys(), ...run.figuresOf.keys()])];
    const options = names.map((name) => element("option", { value: name }, name));
    $("bodies").replaceChildren(element("option", { value: "" }, "Click a body, or choose one"), ...options);
    listed = { run, count };
  }
  if ($("bodies").value !== (selected ?? "")) $("bodies").value = selected ?? "";
}

function factsOf({ body, figure, pose }, frame, ghost) {
  const facts = { ...pose };
  const before = pose && frame.run.poses.at(frame.tick - 1).get(body);
  if (before) {
    // Frames hold no velocities, so these are what the last tick's move comes to.
    const rate = (key) => Math.round((pose[key] - before[key]) * frame.run.rate);
    Object.assign(facts, { vx: rate("x"), vy: rate("y"), spin: rate("angle") });
  }
  if (pose && ghost?.poses.has(body)) facts["from ghost"] = gap(pose, ghost.poses.get(body));
  return { ...facts, ...(body === "hero" && frame.stance), ...figure?.facts };
}

export function showInspector({ selected, following }, { frame, ghost, chosen }) {
  listBodies(frame.run, selected?.body);
  const item = chosen.find(({ figure }) => figure === selected.figure) ?? chosen.at(-1);
  const facts = item ? factsOf(item, frame, ghost) : selected ? { "in this frame": false } : {};
  setPairs(
    $("facts"),
    Object.entries(facts)
      .filter(([, value]) => value !== null)
      .map(worded),
  );
  Object.assign($("follow"), { disabled: !frame.run.bodies.has(selected?.body), ariaPressed: following });
}

export function showComparison({ frame, ghost }) {
  let [farthest, most] = [null, 0];
  for (const [body, pose] of frame.poses) {
    const apart = ghost.poses.has(body) ? gap(pose, ghost.poses.get(body)) : 0;
    if (apart > most) [farthest, most] = [body, apart];
  }
  setPairs($("sides"), [
    ["solid", `${frame.run.name}: ${ending(frame.run)}`],
    ["ghost", `${ghost.run.name}: ${ending(ghost.run)}`],
    ["apart now", farthest === null ? "0 px" : `${decimal(most, 3)} px (${farthest})`],
  ]);
  $("sides").children[2].style.color = GHOST;
}
