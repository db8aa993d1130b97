// Freezes the clock while anything loads, and delivers what has loaded in the order that it was asked for.
// It reports each address as `asked`, so that simcore can tell at which tick a load failed.

import { guarded, realTimeout, turn } from "./clock.js";
import { held, intercept, onConstruct, page, swallow, tell, wrap } from "./patch.js";

const WORKER_PATIENCE = 3000; // Real ms, after which a worker is taken not to answer its messages.

/** The address that each buffer, blob or bitmap came from. @type {WeakMap<object, string>} */
export const origins = new WeakMap();

/** The address behind each `blob:` address. @type {Map<string, string | undefined>} */
export const blobOrigins = new Map();

/** @type {(() => unknown)[]} */ const queue = [];
let onQueued = () => {};

/** Does something between two ticks, after all that was put off before it. @param {() => unknown} work */
export function later(work) {
  queue.push(work);
  onQueued();
}

export async function settle() {
  for (let work = queue.shift(); work; work = queue.shift()) {
    await work();
    await turn();
  }
}

/** Returns a promise like this one, which settles only in its turn. @param {Promise<any>} promise */
export function inTurn(promise) {
  promise.catch(() => {});
  return new Promise((resolve, reject) => later(() => promise.then(resolve, reject)));
}

/** @param {any} from @param {any} to */
export function inherit(from, to) {
  const origin = from && (origins.get(from) ?? (from.url || from.currentSrc));
  if (origin && to && typeof to === "object") origins.set(to, origin);
  return to;
}

/** @param {EventTarget} target @param {string} types @returns {Promise<Event>} */
export const nextEvent = (target, types) =>
  new Promise((resolve) => {
    for (const type of types.split(" ")) target.addEventListener(type, resolve, { once: true });
  });

/** @param {string} url */
const absolute = (url) => URL.parse(url, document.baseURI)?.href ?? "";

/** For each request or image, what to call when the browser has finished with it. @type {WeakMap<object, (type: string) => void>} */
const loading = new WeakMap();

/** Waits for the event that ends a load, and then delivers it unless the load has been replaced.
 * @param {object} target @param {(type: string) => void} deliver */
function awaitLoad(target, deliver) {
  loading.get(target)?.("");
  const ended = new Promise((resolve) => loading.set(target, resolve));
  const own = loading.get(target);
  later(async () => {
    const type = await ended;
    if (loading.get(target) === own && loading.delete(target)) deliver(type);
  });
}

const { load } = FontFace.prototype;

/** Loads the style sheets' fonts now. The browser would do so once one is used, at a time of its own. */
export const loadFonts = () => Promise.allSettled([...document.fonts].map((font) => load.call(font)));

wrap(page, "fetch", (real, _, args) => {
  later(() => tell("asked", absolute(args[0]?.url ?? args[0])));
  return inTurn(real.apply(page, args));
});
for (const kind of [Response, Blob])
  wrap(kind.prototype, "arrayBuffer blob bytes json text", (real, self) =>
    inTurn(real.call(self).then((/** @type {any} */ result) => inherit(self, result))),
  );
wrap(page, "createImageBitmap", (real, _, args) =>
  inTurn(real.apply(page, args).then((/** @type {any} */ bitmap) => inherit(args[0], bitmap))),
);
for (const [owner, names] of [
  [WebAssembly, "compile compileStreaming instantiate instantiateStreaming"],
  [HTMLImageElement.prototype, "decode"],
  [FontFace.prototype, "load"],
  [FontFaceSet.prototype, "load"],
  [page.SubtleCrypto?.prototype, "digest"],
])
  wrap(owner, names, (real, self, args) => inTurn(real.apply(self, args)));
intercept(FontFaceSet.prototype, "ready", { get: (fonts, real) => inTurn(real.call(fonts)) });
wrap(ArrayBuffer.prototype, "slice", (real, self, args) => inherit(self, real.apply(self, args)));
onConstruct("Blob", (blob, [parts]) => inherit(parts?.[0], blob));
wrap(URL, "createObjectURL", (real, _, [blob]) => {
  const url = real.call(URL, blob);
  blobOrigins.set(url, origins.get(blob));
  return url;
});

/** @type {WeakMap<object, { url: string, waits: boolean }>} */ const requests = new WeakMap();
onConstruct("XMLHttpRequest", (request) => {
  for (const type of ["readystatechange", "progress", "load", "error", "timeout", "loadend"])
    request.addEventListener(type, (/** @type {Event} */ event) => {
      if (!event.isTrusted || !requests.get(request)?.waits) return;
      event.stopImmediatePropagation();
      if (/^(load|error|timeout)$/.test(type)) loading.get(request)?.(type);
    });
});
wrap(XMLHttpRequest.prototype, "open abort", (real, request, args, name) => {
  loading.get(request)?.("");
  loading.delete(request);
  requests.delete(request);
  const result = real.apply(request, args);
  if (name === "open") requests.set(request, { url: absolute(args[1]), waits: args.length < 3 || args[2] });
  return result;
});
wrap(XMLHttpRequest.prototype, "send", (real, request, args) => {
  real.apply(request, args);
  const { url = "", waits } = requests.get(request) ?? {};
  if (!waits) return;
  awaitLoad(request, (type) => {
    tell("asked", url);
    inherit({ url }, request.response);
    const size = { lengthComputable: true, loaded: 1, total: 1 };
    for (const name of ["readystatechange", ...(type === "load" ? ["progress"] : []), type, "loadend"])
      request.dispatchEvent(new ProgressEvent(name, size));
  });
});

const watched = new WeakMap();
intercept(HTMLImageElement.prototype, "src", {
  set(image, url, real) {
    held(
      watched,
      image,
      () => swallow(image, "load error", ({ type }) => loading.get(image)?.(type)) ?? true,
    );
    if (image.loading === "lazy") image.loading = "eager";
    real.call(image, url);
    awaitLoad(image, (type) => {
      tell("asked", image.src);
      image.dispatchEvent(new Event(type));
    });
  },
});
intercept(HTMLImageElement.prototype, "complete", {
  get: (image, real) => !loading.has(image) && real.call(image),
});

// A script runs as soon as it has loaded, so it is given its address only in its turn.
/** @type {WeakMap<object, string>} */ const scripts = new WeakMap();
intercept(HTMLScriptElement.prototype, "src", {
  get: (script, real) => scripts.get(script) ?? real.call(script),
  set(script, url, real) {
    scripts.set(script, absolute(url));
    later(() => {
      real.call(script, url);
      tell("asked", absolute(url));
      const runs = script.isConnected && !script.noModule && /^$|script$|^module$/.test(script.type);
      return runs && nextEvent(script, "load error");
    });
  },
});
wrap(Element.prototype, "setAttribute", (real, element, args) => {
  if (args[0] !== "src" || !/^(IMG|SCRIPT|AUDIO|VIDEO)$/.test(element.tagName)) real.apply(element, args);
  else element.src = args[1];
});

/** simcore serves scripts with this name in place of `import`. @param {string} name @param {any} [options] */
function importInTurn(name, options) {
  const caller = new Error().stack?.split("\n")[2]?.match(/(https?:.*):\d+:\d+/)?.[1] ?? document.baseURI;
  const url = /^\.{0,2}\//.test(name) ? new URL(name, caller).href : name;
  tell("asked", url);
  return new Promise((resolve, reject) =>
    later(() => awaitModule(import(url, options).then(resolve, reject))),
  );
}

/** A module may await a load of its own, which must then go first. @param {Promise<unknown>} done @param {boolean} [runs] */
async function awaitModule(done, runs) {
  const loads = runs && queue.length ? true : new Promise((resolve) => (onQueued = () => resolve(true)));
  if (await Promise.race([done, loads])) queue.push(() => awaitModule(done, true));
}
Object.defineProperty(page, "$impor", { value: importInTurn });

/** For each worker, the messages that it has sent and the game has not had. @type {WeakMap<object, { inbox: any[], wake: () => void, answers: boolean }>} */
const workers = new WeakMap();

/** @param {Worker} worker @param {number} patience */
function awaitAnswer(worker, patience) {
  const state = workers.get(worker);
  later(async () => {
    if (!state?.inbox.length && state?.answers)
      await new Promise((resolve) => {
        state.wake = () => resolve(0);
        realTimeout(resolve, patience);
      });
    if (state && !state.inbox.length && patience === WORKER_PATIENCE) state.answers = false;
    if (state?.inbox.length) worker.dispatchEvent(new MessageEvent("message", { data: state.inbox.shift() }));
  });
}
onConstruct("Worker", (worker) => {
  const state = { inbox: /** @type {any[]} */ ([]), wake() {}, answers: true, asked: false };
  workers.set(worker, state);
  swallow(worker, "message", ({ data }) => {
    state.inbox.push(data);
    state.wake();
    if (!state.answers) awaitAnswer(worker, 0);
  });
  later(() => state.asked || awaitAnswer(worker, WORKER_PATIENCE));
  wrap(worker, "postMessage", (real, _, args) => {
    real.apply(worker, args);
    state.asked = true;
    awaitAnswer(worker, WORKER_PATIENCE);
  });
});

// A database keeps its own order, and needs its own events. So these only hold the clock.
wrap(IDBFactory.prototype, "open deleteDatabase", (real, self, args) =>
  hold(real.apply(self, args), "success error blocked"),
);
wrap(IDBDatabase.prototype, "transaction", (real, self, args) =>
  hold(real.apply(self, args), "complete abort"),
);
wrap(FileReader.prototype, "readAsArrayBuffer readAsDataURL readAsText", (real, self, args) =>
  real.apply(hold(self, "loadend"), args),
);

/** @param {EventTarget} target @param {string} types */
function hold(target, types) {
  const ended = nextEvent(target, types);
  later(() => ended);
  return target;
}

// A dev server's socket would reload the page at each edit, so it never opens.
onConstruct("WebSocket", (socket) => {
  if (new URL(socket.url).host === location.host) return swallow(socket, "open message error close");
  hold(socket, "open close");
});

/** @type {Map<object, { callback: Function, sizes: Map<HTMLElement, string> }>} */ const observers =
  new Map();
onConstruct("ResizeObserver", (observer, [callback]) =>
  observers.set(observer, { callback, sizes: new Map() }),
);
wrap(ResizeObserver.prototype, "observe unobserve disconnect", (_, observer, [element], name) => {
  const sizes = observers.get(observer)?.sizes;
  name === "observe" ? sizes?.set(element, "") : element ? sizes?.delete(element) : sizes?.clear();
});

/** Tells each `ResizeObserver` what has changed, which the browser would do at a real frame. */
export function observeSizes() {
  for (const [observer, { callback, sizes }] of observers)
    for (const [target, was] of sizes) {
      const { clientWidth: inlineSize, clientHeight: blockSize } = target;
      if (was === `${inlineSize} ${blockSize}`) continue;
      sizes.set(target, `${inlineSize} ${blockSize}`);
      const [contentRect, box] = [
        new DOMRectReadOnly(0, 0, inlineSize, blockSize),
        [{ inlineSize, blockSize }],
      ];
      guarded(() => callback([{ target, contentRect, contentBoxSize: box, borderBoxSize: box }], observer));
    }
}
