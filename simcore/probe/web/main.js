// The probe in a web page. It runs before the page's own scripts, and plays ticks when simcore asks.

/** @import { Batch, Engine } from "./types.js" */

import { stepAnimations } from "./animations.js";
import { drawing } from "./canvas.js";
import { clock, guarded, realNow, realTimeout, STEP, step, turn } from "./clock.js";
import { findCocos } from "./engines/cocos.js";
import { findPhaser } from "./engines/phaser.js";
import { findPixi } from "./engines/pixi.js";
import { deliver } from "./input.js";
import { loadFonts, nextEvent, observeSizes, settle } from "./loading.js";
import { fail, job, page, report, wrap } from "./patch.js";
import { leadsOf, listItems, reportItems } from "./picture.js";
import { screenOf } from "./sizes.js";
import { listen, loadMedia } from "./sound.js";
import { Stage } from "./stage.js";
import { capture, setLexicalNames } from "./state.js";
import { webgl } from "./webgl.js";

const MAX_BLANK_TICKS = 600; // Before the first frame.
const SHOWN_TICKS = 3; // WebGL really draws for so long before a screenshot, as a game may skip frames.
const CONSOLE_LINES = 20;

/** @type {Record<string, any>[]} */ const frames = []; // Not yet taken.
/** @type {string[]} */ const printed = [];
/** @type {Engine | undefined} */ let engine;
let view = [0, 0];
let dueAt = 0; // The real time of a player's next tick.

const lists = Boolean(job.pixels || job.drawn);
const hasEnded = () => report.frame.error || report.frame.navigate || report.frame.reads_pixels;

async function advance() {
  drawing.tick++;
  observeSizes();
  await stepAnimations();
  await step();
  guarded(listen);
  await settle();
  engine ??= findCocos() ?? findPhaser() ?? findPixi();
  webgl.hashes = lists && !engine;
}

/** Reads the page as it is now, and returns its items if `listing`. @param {boolean} captures */
function look(captures) {
  const stage = new Stage(drawing.listing);
  const canvas = engine?.canvas ?? document.querySelector("canvas");
  if (canvas && (job.pictures || (engine && (captures || drawing.listing)))) {
    const screen = screenOf(canvas);
    stage.view = [-screen[4], -screen[5]];
    engine?.walk(stage, screen);
  }
  const items = drawing.listing ? listItems(engine, stage) : [];
  if (captures) capture(engine, stage);
  view = stage.view;
  return items;
}

/** @param {boolean} isReported Whether a search has any use for this frame. */
function endFrame(isReported) {
  try {
    const items = report.frame.error ? [] : look(job.capture && isReported);
    if (lists) reportItems(items);
    if (job.scout && isReported) report.frame.leads = leadsOf(items);
  } catch (error) {
    report.frame.probe_error = /** @type {Error} */ (error).stack;
  }
  const goesOn = !hasEnded() && !report.frame.probe_error;
  frames.push(report.frame);
  report.frame = {};
  return goesOn;
}

const probe = {
  async load() {
    if (document.readyState !== "complete") await nextEvent(window, "load");
    await turn();
    await loadFonts();
    for (const element of document.querySelectorAll("audio, video"))
      loadMedia(/** @type {HTMLMediaElement} */ (element));
  },

  /** Plays until something is shown, which is the document's first frame. @param {string[]} lexicalNames */
  async start(lexicalNames) {
    setLexicalNames(lexicalNames);
    await settle();
    let isBlank = true;
    for (let ticks = 0; isBlank && ticks < MAX_BLANK_TICKS && !hasEnded(); ticks++) {
      await advance();
      guarded(() => (isBlank = !look(false).length));
    }
    if (isBlank && !hasEnded()) report.frame.blank = true;
    endFrame(true);
    return probe.take();
  },

  /** @param {Batch} batch */
  async play({ first, events, until }) {
    for (const [offset, inputs] of events.entries()) {
      const tick = first + offset;
      const isReported = !job.scout || tick % job.scout.stride === 0;
      drawing.listing = lists || (Boolean(job.scout) && isReported);
      webgl.shows = until - tick < SHOWN_TICKS;
      if (job.play) {
        dueAt = Math.max(dueAt + STEP, realNow() - STEP);
        await new Promise((resolve) => realTimeout(resolve, dueAt - realNow()));
      }
      for (const input of inputs) {
        deliver(input);
        await turn();
      }
      await advance();
      if (!endFrame(isReported)) break;
    }
    return probe.take();
  },

  take() {
    const facts = { view, now: clock.now, library: engine?.library };
    const text = JSON.stringify({ ...facts, frames: frames.splice(0), printed: printed.splice(0) });
    return text.replace(/\\ud[89a-f]../g, "\\ufffd"); // Half of a character, which no file can hold.
  },
};

Object.defineProperty(page, "__simcore", { value: probe });
addEventListener("error", ({ error, message, filename, lineno, colno }) =>
  fail(
    /:\d+:\d+/.test(error?.stack)
      ? error
      : { message: message.replace(/^Uncaught /, ""), stack: `    at ${filename}:${lineno}:${colno}` },
  ),
);
addEventListener("unhandledrejection", ({ reason }) => fail(reason));
wrap(console, "log info debug warn error", (_, __, args) => {
  const words = args.map((value) =>
    Object(value) === value && !(value instanceof Error) ? "[object]" : String(value),
  );
  if (printed.push(words.join(" ").slice(0, 300)) > CONSOLE_LINES) printed.shift();
});
