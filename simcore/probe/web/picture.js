// Makes a tick's list of what the page shows: each canvas's items, and then the page's own text.

/** @import { Engine, Item, Matrix } from "./types.js" */
/** @import { Stage } from "./stage.js" */

import { drawing, layers } from "./canvas.js";
import { hashedLook, placed, textLook } from "./looks.js";
import { held, page, report, tell, wrap } from "./patch.js";
import { given, screenOf } from "./sizes.js";
import { glCalls } from "./webgl.js";

const MAX_SHAPES = 100; // In one canvas. Of more, each run between two images or texts is one hash.
const MAX_TEXTS = 200; // Of the page's own.
const LEADS = 24;
const CONTROLS = "button, a[href], input, [onclick]";

/** The number of each look that simcore has been told of. @type {Map<string, number>} */
const numbers = new Map();
/** What each WebGL canvas last showed. @type {WeakMap<object, Item[]>} */
const lastShown = new WeakMap();
/** @type {Item[] | undefined} */ let texts; // Until the document changes.
let lastRows = "";

const observer = new MutationObserver(() => (texts = undefined));
observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

// A dialog is accepted at once. Its text is in the picture for that tick.
/** @type {Item[]} */ const dialogs = [];
wrap(page, "alert confirm prompt", (_, __, [text, answer = ""], name) => {
  if (drawing.listing)
    dialogs.push({ look: textLook(text, name, 16, "", "#808080", [0, 0, 200, 16]), x: 0, y: 0 });
  return name === "prompt" ? answer : name === "confirm" || undefined;
});

/** @param {Element} element */
const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });

/** Returns the items that the window shows, bottom first. @param {Engine | undefined} engine @param {Stage} stage */
export function listItems(engine, stage) {
  /** @type {Item[]} */ const items = [];
  for (const canvas of document.getElementsByTagName("canvas")) {
    const [calls, layer] = [glCalls.get(canvas), layers.get(canvas)];
    if (!(calls || layer?.items.length) || !isVisible(canvas) || getComputedStyle(canvas).opacity === "0")
      continue;
    const screen = screenOf(canvas);
    if (calls?.tick === drawing.tick) {
      /** @type {Item} */
      const whole = { look: hashedLook("the WebGL canvas", String(calls.hash)), x: 0, y: 0 };
      lastShown.set(canvas, canvas === engine?.canvas ? stage.items : [whole]);
      calls.hash = 0;
    }
    const [left, top] = [Math.round(screen[4]), Math.round(screen[5])];
    const [right, bottom] = [left + canvas.width * screen[0], top + canvas.height * screen[3]];
    for (const item of calls ? (lastShown.get(canvas) ?? []) : onScreen(layer?.items ?? [], screen)) {
      const { look, x, y } = item;
      if (!look[4] || (x < right && y < bottom && x + look[4] > left && y + look[5] > top)) items.push(item);
    }
  }
  texts ??= listTexts();
  return items.concat(texts, dialogs.splice(0));
}

/** @param {Item[]} items @param {Matrix} screen @returns {Item[]} */
function onScreen(items, screen) {
  const isShape = (/** @type {Item} */ { look }) => look[0] === "shape" || look[0] === "fill";
  if (items.filter(isShape).length > MAX_SHAPES) {
    /** @type {Item[][]} */ const runs = [];
    for (const item of items)
      if (runs.length && isShape(item) && isShape(runs[runs.length - 1][0])) runs[runs.length - 1].push(item);
      else runs.push([item]);
    const hashed = (/** @type {Item[]} */ run) =>
      hashedLook(
        "a run of shapes",
        run.map(({ look, x, y }) => [look, x, y]),
      );
    items = runs.map((run) => (run.length > 1 ? { look: hashed(run), x: 0, y: 0 } : run[0]));
  }
  if (screen[0] === 1 && screen[3] === 1)
    return items.map(({ look, x, y }) => ({
      look,
      x: x + Math.round(screen[4]),
      y: y + Math.round(screen[5]),
    }));
  return items.flatMap(({ look, x, y }) => placed(look, screen, [x, y, look[4], look[5]], []) ?? []);
}

/** Their places depend on fonts, so they are given and never compared. @returns {Item[]} */
function listTexts() {
  const [found, range] = [/** @type {Item[]} */ ([]), new Range()];
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && found.length < MAX_TEXTS; node = walker.nextNode()) {
    const [text, parent] = [node.nodeValue?.trim().replace(/\s+/g, " "), node.parentElement];
    if (!text || !parent || parent.matches("canvas, script, style") || !isVisible(parent)) continue;
    range.selectNode(node);
    const [x, y, width, height] = given(`in the page, in ${parent.id || parent.localName}`, text, () => {
      const { x, y, width, height } = range.getBoundingClientRect();
      return [x, y, width, height].map(Math.round);
    });
    found.push({
      look: textLook(text, "default", height, "", "#808080", [x, y, width, height]),
      x,
      y,
    });
  }
  return found;
}

/** Reports the items as a look's number, x and y, unless they are as before. @param {Item[]} items */
export function reportItems(items) {
  const rows = [];
  for (const { look, x, y } of items) {
    const number = held(numbers, JSON.stringify(look), () => {
      tell("looks", look);
      return numbers.size;
    });
    rows.push(number, x, y);
  }
  const text = rows.join();
  if (text !== lastRows) report.frame.rows = rows;
  lastRows = text;
}

/** Returns the middles of the page's controls and of the topmost items, where a click may do something. @param {Item[]} items */
export function leadsOf(items) {
  const controls = [...document.querySelectorAll(CONTROLS)]
    .filter(isVisible)
    .map((one) => one.getBoundingClientRect());
  const boxes = items
    .filter(({ look }) => look[4])
    .map(({ look, x, y }) => ({ x, y, width: look[4], height: look[5] }));
  const some = [...controls.slice(0, LEADS), ...boxes.slice(-LEADS)];
  return some.map(({ x, y, width, height }) => [x + width / 2, y + height / 2].map(Math.round));
}
