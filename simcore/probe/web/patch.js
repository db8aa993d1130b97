// The job, the report on the tick in progress, and ways to replace parts of the browser.

/** @import { Job } from "./types.js" */

/** The page's global object, with the properties that no type describes. @type {any} */
export const page = window;

/** @type {Job} */
export const job = page.__simcoreJob;

/** @type {{ frame: Record<string, any> }} */
export const report = { frame: {} };

/** Adds to a list in the report. @param {string} key @param {...unknown} items */
export function tell(key, ...items) {
  report.frame[key] ??= [];
  report.frame[key].push(...items);
}

/** Replaces methods. Their names are joined by spaces, and one that the browser lacks is passed over.
 * @param {any} owner @param {string} names
 * @param {(real: Function, self: any, args: any[], name: string) => unknown} standIn */
export function wrap(owner, names, standIn) {
  for (const name of names.split(" ")) {
    const real = owner?.[name];
    if (typeof real !== "function") continue;
    owner[name] = function (/** @type {any[]} */ ...args) {
      return standIn(real, this, args, name);
    };
  }
}

/** Replaces a property's getter, its setter, or both. Each is given the real one.
 * @param {any} owner @param {string} name
 * @param {{ get?: (self: any, real: Function) => unknown, set?: (self: any, value: any, real: Function) => void }} standIns */
export function intercept(owner, name, { get, set }) {
  /** @type {any} */
  const real = Object.getOwnPropertyDescriptor(owner, name) ?? { configurable: true };
  Object.defineProperty(owner, name, {
    ...real,
    get() {
      return get ? get(this, real.get) : real.get.call(this);
    },
    set(value) {
      set ? set(this, value, real.set) : real.set?.call(this, value);
    },
  });
}

/** Sees each object that a global class makes. @param {string} name @param {(made: any, args: any[]) => void} see */
export function onConstruct(name, see) {
  if (!page[name]) return;
  page[name] = new Proxy(page[name], {
    construct(kind, args, subclass) {
      const made = Reflect.construct(kind, args, subclass);
      see(made, args);
      return made;
    },
  });
}

/** Sees the first assignment of a property to any object, which finds an engine that a bundle hides.
 * @param {string} name @param {(holder: any) => void} see */
export function onAssign(name, see) {
  Object.defineProperty(Object.prototype, name, {
    configurable: true,
    set(value) {
      Reflect.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      see(this);
    },
  });
}

/** Keeps the browser's own events of these types from the game, which gets its own at a fixed time.
 * @param {EventTarget} target @param {string} types @param {(event: any) => void} [see] */
export function swallow(target, types, see) {
  const listener = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    see?.(event);
  };
  for (const type of types.split(" "))
    target.addEventListener(type, listener, { capture: true, passive: false });
}

/** Returns a map's value, which is made when it is first needed.
 * @template K, V @param {{ get(key: K): V | undefined, set(key: K, value: V): unknown }} map @param {K} key @param {() => V} make */
export function held(map, key, make) {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** Ends the run at this tick, as an uncaught error does. @param {any} error */
export function fail(error) {
  const stack = String(error?.stack ?? "");
  const text =
    typeof error === "object" && !(error instanceof Error) ? (error?.message ?? error?.type) : error;
  report.frame.error ??= [String(text ?? error), stack];
}
