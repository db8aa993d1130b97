// Reports what Web Audio and media elements play, and ends each sound on the simulated clock.
// Only a person who plays hears anything.

/** @import { Asset } from "./types.js" */

import { clock } from "./clock.js";
import { inherit, inTurn, later, nextEvent, origins } from "./loading.js";
import { assetAt, digest } from "./looks.js";
import { held, intercept, job, onConstruct, page, swallow, tell, wrap } from "./patch.js";

const READY_EVENTS = ["durationchange", "loadedmetadata", "loadeddata", "canplay", "canplaythrough"];
const MEDIA_EVENTS = `${READY_EVENTS.join(" ")} loadstart progress suspend stalled play playing pause ended timeupdate seeked`;

/** A sound that is to start, or has. Its times are in simulated seconds. `loops` gives a round's length, or 0.
 * @typedef {{ id: number, starts: number, ends: number, stops: number, told?: string, paused?: boolean,
 *   describe: () => [...Asset, manner: string, times: number], volume: () => number,
 *   loops: () => number, onEnd: () => void }} Voice */
/** @type {Map<object, Voice>} */ const voices = new Map();
let lastId = 0;

const seconds = () => clock.now / 1000;
const round = (/** @type {number} */ value) => Math.round(value * 100) / 100;

/** @param {number} offset @param {number} rate */
const mannerOf = (offset, rate) =>
  (round(offset) ? ` from ${round(offset)} s` : "") + (rate === 1 ? "" : ` at speed ${round(rate)}`);

/** Ends the sounds that are over, and reports each change as its voice's id and a word. */
export function listen() {
  for (const [source, voice] of [...voices]) {
    const isOver = !voice.paused && seconds() >= Math.min(voice.ends, voice.stops);
    if (job.sound && seconds() >= voice.starts && voice.stops > voice.starts) {
      const state = [voice.volume(), Boolean(voice.paused)];
      if (!voice.told) tell("voices", [voice.id, "start", ...voice.describe()]);
      if (voice.told !== String(state)) tell("voices", [voice.id, "set", ...state]);
      voice.told = String(state);
    }
    if (!isOver) continue;
    if (voice.ends < voice.stops && voice.loops()) {
      voice.ends += Math.max(voice.loops(), 0.01);
      if (voice.told) tell("voices", [voice.id, "repeat"]);
      continue;
    }
    end(source, voice.stops < voice.ends ? "stop" : "over");
    voice.onEnd();
  }
}

/** @param {object} source @param {string} how */
function end(source, how) {
  const voice = voices.get(source);
  if (voice?.told) tell("voices", [voice.id, how]);
  voices.delete(source);
}

// Web Audio.

/** @type {WeakMap<object, Set<any>>} */ const outputs = new WeakMap();
/** Each parameter's values, with the time from which each holds. @type {WeakMap<object, number[][]>} */
const schedules = new WeakMap();
/** @type {WeakMap<object, string>} */ const states = new WeakMap();
let realTime = () => 0; // That of the game's audio context.

/** @param {number} when */
const toRealTime = (when) => realTime() + Math.max(when - seconds(), 0);

/** @param {any} node @param {number} [depth] @returns {number} */
function volumeOf(node, depth = 0) {
  if (node instanceof AudioDestinationNode) return 1;
  const after = depth < 12 ? [...(outputs.get(node) ?? [])].map((next) => volumeOf(next, depth + 1)) : [];
  return Math.max(0, ...after) * (node instanceof GainNode ? Math.abs(node.gain.value) : 1);
}

const { suspend } = AudioContext.prototype;
const realCurrentTime = Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, "currentTime")?.get;
onConstruct("AudioContext", (context) => {
  swallow(context, "statechange");
  realTime = () => realCurrentTime?.call(context);
  if (!job.play) suspend.call(context);
});
wrap(AudioContext.prototype, "resume suspend close", async (real, context, _, name) => {
  if (job.play) real.call(context).catch(() => {});
  states.set(context, { resume: "running", suspend: "suspended" }[name] ?? "closed");
});
intercept(BaseAudioContext.prototype, "state", { get: (context) => states.get(context) ?? "running" });
intercept(BaseAudioContext.prototype, "currentTime", { get: seconds });
page.AudioContext = new Proxy(page.AudioContext, {
  construct: (kind, [options], subclass) =>
    Reflect.construct(kind, [{ sampleRate: 44100, ...options }], subclass),
});
wrap(BaseAudioContext.prototype, "decodeAudioData", (real, context, [data, onDone, onError]) => {
  const decoded = inTurn(real.call(context, data).then((/** @type {any} */ buffer) => inherit(data, buffer)));
  if (onDone) decoded.then(onDone, onError ?? (() => {}));
  return decoded;
});
wrap(AudioNode.prototype, "connect disconnect", (real, node, args, name) => {
  const [result, next] = [real.apply(node, args), held(outputs, node, () => new Set())];
  name === "connect" ? next.add(args[0]) : typeof args[0] === "object" ? next.delete(args[0]) : next.clear();
  return result;
});
intercept(AudioParam.prototype, "value", {
  get: (param, real) =>
    schedules.get(param)?.findLast(([from]) => from <= seconds())?.[1] ?? real.call(param),
  set(param, value, real) {
    real.call(param, value);
    schedules.set(param, [[0, value]]);
  },
});
wrap(
  AudioParam.prototype,
  "setValueAtTime linearRampToValueAtTime exponentialRampToValueAtTime setTargetAtTime",
  (real, param, [value, when, ...rest]) => {
    const ahead = schedules.get(param)?.filter(([from]) => from > seconds()) ?? [];
    schedules.set(
      param,
      [[0, param.value], ...ahead, [when, value]].sort((a, b) => a[0] - b[0]),
    );
    return job.play ? real.call(param, value, toRealTime(when), ...rest) : param;
  },
);
wrap(AudioParam.prototype, "cancelScheduledValues cancelAndHoldAtTime", (real, param, [when]) => {
  schedules.set(param, [
    [0, param.value],
    ...(schedules.get(param) ?? []).filter(([from]) => from > seconds() && from < when),
  ]);
  return real.call(param, toRealTime(when));
});
for (const { prototype } of [AudioScheduledSourceNode, AudioBufferSourceNode])
  wrap(prototype, "start", (real, node, [when = 0, offset = 0, length]) => {
    swallow(node, "ended");
    if (job.play) real.call(node, toRealTime(when), offset, length);
    const [{ buffer, loop }, rate, starts] = [node, node.playbackRate?.value ?? 1, Math.max(when, seconds())];
    const lasts = length ?? (buffer ? ((loop && node.loopEnd) || buffer.duration) - offset : Infinity);
    voices.set(node, {
      id: ++lastId,
      starts,
      ends: starts + lasts / rate,
      stops: Infinity,
      describe: () => [...soundOf(node), mannerOf(offset, rate), loop ? -1 : 1],
      volume: () => (buffer?.length <= 1 ? 0 : volumeOf(node)), // Engines unlock audio with one sample.
      loops: () => (node.loop && !length ? ((node.loopEnd || buffer?.duration) - node.loopStart) / rate : 0),
      onEnd: () => node.dispatchEvent(new Event("ended")),
    });
  });
wrap(AudioScheduledSourceNode.prototype, "stop", (real, node, [when = 0]) => {
  if (job.play) real.call(node, toRealTime(when));
  const voice = voices.get(node);
  if (voice) voice.stops = Math.max(when, seconds());
});

/** @param {any} node @returns {Asset} */
function soundOf({ buffer, type, frequency }) {
  if (!buffer)
    return frequency
      ? [`a ${type} wave at ${Math.round(frequency.value)} Hz`, digest([type, Math.round(frequency.value)])]
      : ["", ""];
  const origin = origins.get(buffer);
  return origin
    ? assetAt(origin)
    : ["", digest(buffer.getChannelData(0).map((/** @type {number} */ level) => Math.round(level * 100)))];
}

// Media elements.

/** @typedef {{ url: string, duration: number, time: number, since?: number }} Media `since` is when it was at `time`, if it plays. */
/** @type {WeakMap<object, Media>} */ const media = new WeakMap();
/** @type {Map<string, Promise<number>>} */ const durations = new Map();
const RealAudio = Audio;
const realDuration = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "duration")?.get;

/** @param {HTMLMediaElement} element @returns {Media} */
const mediaOf = (element) =>
  held(media, element, () => {
    swallow(element, `${MEDIA_EVENTS} error`);
    return { url: "", duration: NaN, time: 0 };
  });

/** @param {HTMLMediaElement} element */
const timeOf = (element) => {
  const { time, since, duration } = mediaOf(element);
  const now = time + (since === undefined ? 0 : (seconds() - since) * element.playbackRate);
  return element.loop && duration ? now % duration : now;
};

/** Finds how long an element's sound is, and tells it in its turn that it can play. @param {HTMLMediaElement} element */
export function loadMedia(element) {
  const state = mediaOf(element);
  const sources = [...element.querySelectorAll("source")].filter(
    ({ type }) => !type || element.canPlayType(type),
  );
  const urls = element.getAttribute("src") ? [element.src] : sources.map(({ src }) => src);
  state.url = urls[0] ?? "";
  if (!state.url) return;
  later(async () => {
    for (const url of urls) {
      Object.assign(state, { url, duration: await held(durations, url, () => durationOf(url)) });
      if (state.duration) break;
    }
    tell("asked", state.url);
    sound(element);
    for (const type of state.duration ? READY_EVENTS : ["error"]) element.dispatchEvent(new Event(type));
  });
}

/** @param {string} url */
async function durationOf(url) {
  const probe = new RealAudio(url);
  await nextEvent(probe, "loadedmetadata error");
  return realDuration?.call(probe);
}

/** Brings an element's voice up to date. @param {HTMLMediaElement} element */
function sound(element) {
  const [state, time] = [mediaOf(element), timeOf(element)];
  const paused = state.since === undefined;
  if (paused && !voices.has(element)) return;
  const voice = held(voices, element, () => ({
    id: ++lastId,
    starts: 0,
    ends: Infinity,
    stops: Infinity,
    describe: () => [...assetAt(state.url), mannerOf(time, element.playbackRate), element.loop ? -1 : 1],
    volume: () => (element.muted ? 0 : element.volume),
    loops: () => (element.loop ? state.duration / element.playbackRate : 0),
    onEnd() {
      Object.assign(state, { time: state.duration, since: undefined });
      element.dispatchEvent(new Event("ended"));
    },
  }));
  Object.assign(voice, {
    paused,
    ends: seconds() + (state.duration - time) / element.playbackRate || Infinity,
  });
}

const MEDIA = HTMLMediaElement.prototype;
swallow(window, MEDIA_EVENTS);
onConstruct("Audio", loadMedia);
wrap(MEDIA, "play pause", (real, element, _, name) => {
  if (job.play) real.call(element)?.catch(() => {});
  const [state, time] = [mediaOf(element), timeOf(element)];
  if (!state.url) loadMedia(element);
  if ((state.since === undefined) === (name === "play")) {
    Object.assign(
      state,
      name === "play"
        ? { time: time >= state.duration ? 0 : time, since: seconds() }
        : { time, since: undefined },
    );
    sound(element);
    for (const type of name === "play" ? ["play", "playing"] : ["pause"])
      later(() => element.dispatchEvent(new Event(type)));
  }
  return name === "play" ? Promise.resolve() : undefined;
});

/** @param {HTMLMediaElement} element */
function reload(element) {
  end(element, "stop");
  Object.assign(mediaOf(element), { time: 0, since: element.autoplay ? seconds() : undefined });
  loadMedia(element);
}
wrap(MEDIA, "load", (real, element) => real.call(element) ?? reload(element));
intercept(MEDIA, "src", { set: (element, url, real) => real.call(element, url) ?? reload(element) });
intercept(MEDIA, "currentTime", {
  get: timeOf,
  set(element, time, real) {
    if (job.play) real.call(element, time);
    const state = mediaOf(element);
    end(element, "stop");
    Object.assign(state, { time, since: state.since === undefined ? undefined : seconds() });
    sound(element);
  },
});
intercept(MEDIA, "paused", { get: (element) => mediaOf(element).since === undefined });
intercept(MEDIA, "ended", { get: (element) => timeOf(element) >= mediaOf(element).duration });
intercept(MEDIA, "duration", { get: (element) => mediaOf(element).duration });
intercept(MEDIA, "readyState", { get: (element) => (mediaOf(element).duration ? 4 : 0) });
