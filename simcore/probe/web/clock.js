// Frames, timers, dates and chance, which follow the fixed step and the seed.

import { fail, held, intercept, job, page, wrap } from "./patch.js";

export const STEP = 16.667; // ms. At exactly a 60th of a second, rounding makes Cocos 3.8 drop frames.
const EPOCH = Date.UTC(2025, 0, 1, 12);
const SHORTEST_REPEAT = 4; // ms, as in a browser, for a timer that another has set.
const READS_BEFORE_CREEP = 20_000; // After so many in one tick, the game is waiting for the time to pass.

export const clock = { now: job.now };
export const realNow = performance.now.bind(performance);
export const realTimeout = setTimeout.bind(window);

/** The objects whose methods run the game's loop. Their state may have no other way to it. @type {Set<object>} */
export const loopOwners = new Set();

/** @typedef {{ due: number, every: number, run: () => void }} Timer */
/** @type {Map<number, Timer>} */ const timers = new Map();
/** @type {Map<number, Function>} */ const frames = new Map();
/** @type {WeakMap<Function, object>} */ const owners = new WeakMap();
let [lastId, reads, inTimer] = [0, 0, false];

const channel = new MessageChannel();

/** Lets every promise that can settle do so. @returns {Promise<unknown>} */
export const turn = () =>
  new Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  });

/** Moves the clock on by a tick, and runs the timers that fall due and then the frame's callbacks. */
export async function step() {
  const end = clock.now + STEP;
  reads = 0;
  for (let next = firstDue(end); next; next = firstDue(end)) {
    const [id, timer] = next;
    clock.now = Math.max(clock.now, timer.due);
    if (timer.every) timer.due += timer.every;
    else timers.delete(id);
    inTimer = true;
    guarded(timer.run);
    await turn();
    inTimer = false;
  }
  clock.now = Math.max(clock.now, end);
  for (const [id, callback] of [...frames]) if (frames.delete(id)) guarded(() => callback(clock.now));
  await turn();
}

/** @param {() => void} run */
export function guarded(run) {
  try {
    run();
  } catch (error) {
    fail(error);
  }
}

/** @param {number} end */
function firstDue(end) {
  let first;
  for (const entry of timers)
    if (entry[1].due <= end && (!first || entry[1].due < first[1].due)) first = entry;
  return first;
}

function read() {
  if (++reads > READS_BEFORE_CREEP) clock.now += 0.1;
  return clock.now;
}

/** @param {Function} callback */
function noteOwner(callback) {
  const owner = owners.get(callback);
  if (owner) loopOwners.add(owner);
}

wrap(Function.prototype, "bind", (real, self, args) => {
  const bound = real.apply(self, args);
  if (args[0] && typeof args[0] === "object") owners.set(bound, args[0]);
  return bound;
});
wrap(page, "setTimeout setInterval", (_, __, [handler, ms, ...args], name) => {
  const repeats = name === "setInterval";
  const delay = Math.max(ms | 0, repeats || inTimer ? SHORTEST_REPEAT : 0);
  const callback = typeof handler === "function" ? handler : new Function(handler);
  if (repeats) noteOwner(callback);
  timers.set(++lastId, {
    due: clock.now + delay,
    every: repeats ? delay : 0,
    run: () => callback.apply(page, args),
  });
  return lastId;
});
wrap(page, "requestAnimationFrame webkitRequestAnimationFrame", (_, __, [callback]) => {
  noteOwner(callback);
  frames.set(++lastId, callback);
  return lastId;
});
wrap(page, "requestIdleCallback", (_, __, [callback]) =>
  page.setTimeout(callback, STEP, { didTimeout: false, timeRemaining: () => STEP }),
);
wrap(page, "clearTimeout clearInterval cancelIdleCallback", (_, __, [id]) => void timers.delete(Number(id)));
wrap(page, "cancelAnimationFrame webkitCancelAnimationFrame", (_, __, [id]) => void frames.delete(id));

Date.now = () => Math.floor(EPOCH + read());
page.Date = new Proxy(Date, {
  construct: (kind, args, subclass) => Reflect.construct(kind, args.length ? args : [Date.now()], subclass),
  apply: (kind) => new kind(Date.now()).toString(),
});
Performance.prototype.now = read;
intercept(Performance.prototype, "timeOrigin", { get: () => EPOCH });
intercept(Performance.prototype, "memory", { get: () => undefined });
intercept(AnimationTimeline.prototype, "currentTime", { get: read });
const stamps = new WeakMap();
intercept(Event.prototype, "timeStamp", { get: (event) => held(stamps, event, read) });

let [a, b, c, counter] = job.seed;

/** The generator sfc32. */
function randomWord() {
  const word = (a + b + counter++) | 0;
  [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + word) | 0];
  return word >>> 0;
}

Math.random = () => randomWord() / 2 ** 32;
wrap(Crypto.prototype, "getRandomValues", (_, __, [array]) => {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  bytes.set(bytes.map(randomWord));
  return array;
});
wrap(Crypto.prototype, "randomUUID", () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (randomWord() % 16).toString(16)),
);
