// Every command, with its button and its keys; and keeping the controls in step with the viewer.

import { $, clamp, element, setChip, setText } from "./dom.js";
import { lastAtMost } from "./poses.js";
import { ending } from "./run.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const GAME_KEYS = [" ", "ArrowLeft", "ArrowRight"]; // A live play takes these for the hero.

const layerButtons = [...document.querySelectorAll("[data-layer]")];

/** Each is [keys, what it does, its button, the deed]. A deed is told whether Shift is down. */
function commandsOf(viewer) {
  const press = (id) => () => $(id).hidden || $(id).click();
  const layer = (name) => {
    const button = layerButtons.find((one) => one.dataset.layer === name);
    return [button, () => (viewer.layers[name] = !viewer.layers[name])];
  };
  const shift = (by) => () => {
    viewer.speed = SPEEDS[clamp(SPEEDS.indexOf(viewer.speed) + by, 0, SPEEDS.length - 1)];
  };
  const events = () => viewer.run.events;
  const earlier = () => viewer.goTo(events()[lastAtMost(events(), viewer.tick - 1)]?.[0] ?? 0);
  const later = () => viewer.goTo(events()[lastAtMost(events(), viewer.tick) + 1]?.[0] ?? viewer.end);
  const follow = () => {
    const selected = viewer.selected ?? { body: "hero" };
    if (viewer.run.bodies.has(selected.body)) viewer.select(selected, !viewer.following);
  };
  const toFirst = () => {
    const first = viewer.comparison?.first;
    if (first) viewer.goTo(first.tick);
    if (viewer.run.bodies.has(first?.body)) viewer.select({ body: first.body }, viewer.following);
  };
  const swap = () => viewer.ghost && Object.assign(viewer, { run: viewer.ghost, ghost: viewer.run });
  const always = [
    [[" ", "p"], "Play or pause", $("play"), () => viewer.play(!viewer.playing)],
    [
      ["ArrowLeft", ","],
      "Back a tick; with Shift and the arrow, ten",
      $("back"),
      (far) => viewer.step(far ? -10 : -1),
    ],
    [
      ["ArrowRight", "."],
      "On a tick; with Shift and the arrow, ten",
      $("next"),
      (far) => viewer.step(far ? 10 : 1),
    ],
    [["["], "To the event before", null, earlier],
    [["]"], "To the next event", null, later],
    [["Home"], "To the start", $("to-start"), () => viewer.goTo(viewer.run.start)],
    [["End"], "To the end", $("to-end"), () => viewer.goTo(viewer.end)],
    [["<"], "Slower", null, shift(-1)],
    [[">"], "Faster", null, shift(1)],
    [["+", "="], "Zoom in", $("zoom-in"), () => viewer.camera.zoomBy(1.4)],
    [["-"], "Zoom out", $("zoom-out"), () => viewer.camera.zoomBy(1 / 1.4)],
    [["0"], "Fit the level", $("fit"), () => viewer.fit()],
    [["f"], "Follow the selected body, or the hero", $("follow"), follow],
    [["Escape"], "Select nothing", null, () => viewer.select(null)],
    [["t"], "Trails", ...layer("trails")],
    [["c"], "Collider outlines", ...layer("colliders")],
    [["b"], "Paths and control points", ...layer("paths")],
    [["?"], "This list", $("help"), () => $("shortcuts").showModal()],
  ];
  if (viewer.live) {
    const others = always.map(([keys, words, ...rest]) => [
      keys.filter((key) => !GAME_KEYS.includes(key)),
      words.split(";")[0],
      ...rest,
    ]);
    return [[["r"], "Restart", null, press("restart")], ...others];
  }
  return [
    ...always,
    [["l"], "Copy a link to this tick", null, press("link")],
    [["j"], "To the first difference", $("first"), toFirst],
    [["g"], "The ghost", ...layer("ghost")],
    [["x"], "Swap the two runs", $("swap"), swap],
  ];
}

/** Whether a key press is meant for a field or for the browser. */
export function isTaken(event) {
  const chord = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  return chord || $("shortcuts").open || event.target.matches?.("input, select, textarea");
}

export function wireControls(viewer) {
  const byKey = new Map();
  for (const [keys, words, button, deed] of commandsOf(viewer)) {
    const act = (event) => {
      if (viewer.run) deed(event.shiftKey);
      viewer.redraw();
    };
    if (button) button.onclick = act;
    for (const key of keys) byKey.set(key.toLowerCase(), act);
    const caps = keys.map((key) => element("kbd", {}, KEY_NAMES[key] ?? key[0].toUpperCase() + key.slice(1)));
    $("shortcuts").lastElementChild.append(element("dt", {}, ...caps), element("dd", {}, words));
  }
  addEventListener("keydown", (event) => {
    const act = byKey.get(event.key.toLowerCase());
    const pressesButton = event.key === " " && event.target.matches?.("button");
    if (!act || event.defaultPrevented || isTaken(event) || pressesButton) return;
    if (event.altKey && event.key.startsWith("Arrow")) return; // The browser's back and forward.
    event.preventDefault();
    act(event);
  });
  // A control that was worked by the pointer gives the keyboard back.
  addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  const onChange = (id, deed) => {
    $(id).onchange = () => {
      deed($(id).value);
      if (id === "tick" || $(id).matches(":hover")) $(id).blur();
      viewer.redraw();
    };
  };
  $("speed").append(...SPEEDS.map((speed) => element("option", { value: speed }, `${speed}×`)));
  onChange("speed", (value) => (viewer.speed = Number(value)));
  onChange("tick", (value) => viewer.goTo(Math.round(Number(value))));
  onChange("bodies", (body) => viewer.select(body ? { body } : null));
  $("tick").onfocus = () => viewer.play(false);
}

function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export function showControls({ run, ghost, comparison, live, tick, end, playing, speed, layers }) {
  const label = playing ? "Pause" : "Play";
  if ($("play").ariaLabel !== label) {
    $("play").ariaLabel = label;
    $("play").querySelector("use").setAttribute("href", `#i-${label.toLowerCase()}`);
  }
  if (document.activeElement !== $("tick")) $("tick").value = tick;
  if ($("speed").value !== String(speed)) $("speed").value = speed;
  setText($("length"), `/ ${end}`);
  setText($("clock"), clock(tick / run.rate));
  setChip($("outcome"), live && run.outcome === "undecided" ? "live" : ending(run), run.outcome);
  for (const button of layerButtons) {
    button.ariaPressed = layers[button.dataset.layer];
    button.hidden = button.dataset.layer === "ghost" && !ghost;
  }
  $("first").hidden = !comparison?.first;
  live?.show();
}
