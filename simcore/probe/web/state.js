// Follows the game's objects, and reports what changed in them. simcore gives them their names.
//
//   born    [id, its holder's id, key or null, label or "", kind, whether it is a body, and an engine's node]
//   died    ids
//   values  id, key and value, over and over. An array of plain values is one value, as [its JSON]
//   poses   [id, ...pose]

/** @import { Engine, Pose, Put } from "./types.js" */
/** @import { Stage } from "./stage.js" */

import { drawing } from "./canvas.js";
import { loopOwners } from "./clock.js";
import { page, tell } from "./patch.js";

const MAX_OBJECTS = 2000; // Besides an engine's nodes.
const MAX_MEMBERS = 500; // Of one array, set or map of objects.
const MAX_PLAIN = 10_000; // Values in one array of plain values.
const MAX_DEPTH = 8;
const LARGEST = 2 ** 62; // A larger number is text, as is NaN.
const GLOBALS_TICKS = 10; // Between two looks for new globals, which are slow to list.
const LIBRARY_SIZE = 12; // A global with so many classes in it is a library's namespace.
const NOT_THE_GAMES =
  /^(_|CC_|\d|webpack)|^(cc|CocosEngine|Phaser|PIXI|Howler|Matter|createjs|gsap\w*|sp|System)$/;

/** An object that is followed. It keeps its id for as long as the same entry of its holder leads to it. */
class Thing {
  /** @type {Map<string, unknown>} */ values = new Map();
  /** @type {Set<string>} */ getters = new Set();
  /** @type {Pose | undefined} */ pose;
  id = ++lastId;
  seen = 0;
  depth = 0;

  /** @param {Thing | undefined} holder @param {string | null} key @param {boolean} isNode */
  constructor(holder, key, isNode) {
    this.holder = holder;
    this.key = key;
    this.isNode = isNode;
    this.depth = isNode || key === null ? 1 : (holder?.depth ?? 0) + 1;
  }
}

/** @typedef {[object: any, holder: Thing, key: string | null, label: string | undefined]} Link */
let [lastId, tick] = [-1, 0];
const root = new Thing(undefined, "", false);
/** @type {Map<object, Thing>} */ const things = new Map();
/** @type {Set<string>} */ const noted = new Set();
/** @type {WeakSet<object>} */ const foreign = new WeakSet();
const globals = { names: /** @type {string[]} */ ([]), until: 0 };
/** @type {[string, Function][]} */ let lexical = [];
/** @type {Set<string>} */ const builtIn = new Set(Object.keys(window));

/** Takes the names that scripts declare with `let` or `const`, which are not on `window`. @param {string[]} names */
export function setLexicalNames(names) {
  lexical = names.sort().map((name) => [name, new Function(`try { return ${name} } catch {}`)]);
}

/** @param {Engine | undefined} engine @param {Stage} stage */
export function capture(engine, stage) {
  tick++;
  // An attribute names an object before a collection does, and an old name comes before both.
  /** @type {Link[][]} */ const [named, members, known] = [[], [], []];
  let count = 0;

  /** @param {Thing} thing @param {(put: Put) => void} read */
  function follow(thing, read) {
    const { values, id } = thing;
    /** @type {string[]} */ const keys = [];
    read((key, value, label) => {
      let isJson = false;
      if (typeof value === "object" && value) {
        if (foreign.has(value)) return;
        const json = key === null ? undefined : plainText(value, thing, key);
        if (json === undefined) (key === null ? members : named).push([value, thing, key, label]);
        if (!json) return;
        [value, isJson] = [json, true];
      } else if (typeof value === "bigint" || (typeof value === "number" && !(Math.abs(value) < LARGEST))) {
        value = String(value);
      } else if (typeof value !== "number" && typeof value !== "string" && typeof value !== "boolean") return;
      if (key === null) return;
      keys.push(key);
      if (values.get(key) === value) return;
      values.set(key, value);
      tell("values", id, key, isJson ? [value] : value);
    });
    if (keys.length < values.size)
      for (const key of values.keys())
        if (!keys.includes(key) && values.delete(key)) tell("values", id, key, null);
  }

  /** @param {Link} link @param {boolean} mayRename */
  function visit(link, mayRename) {
    const [object, holder, key, label] = link;
    let thing = things.get(object);
    if (thing?.seen === tick || (thing?.isNode && !stage.poses.has(object))) return;
    const isNumbered = thing?.key === null && !label;
    const stays = thing?.key === key && (thing.holder === holder || isNumbered);
    if (thing && !stays && !mayRename) return void known.push(link);
    if (!thing || !(stays || isNumbered)) {
      const kind = engine?.kindOf(object);
      if (kind === null || (!kind && isForeign(object))) return void foreign.add(object);
      if (kind && !stage.poses.has(object)) return;
      if (!kind && holder.depth >= MAX_DEPTH) return note(`objects more than ${MAX_DEPTH} deep`, holder, key);
      if (!kind && count >= MAX_OBJECTS) return note(`objects past the first ${MAX_OBJECTS}`, holder, key);
      if (thing) tell("died", thing.id);
      thing = new Thing(holder, key, Boolean(kind));
      for (const [name, { get }] of Object.entries(
        Array.isArray(object) ? {} : Object.getOwnPropertyDescriptors(object),
      ))
        if (get) thing.getters.add(name);
      things.set(object, thing);
      const isBody = Boolean(kind ? stage.poses.get(object) : poseOf(object));
      tell("born", [thing.id, holder.id, key, label ?? "", kind ?? classOf(object), isBody, thing.isNode]);
      thing.pose = isBody ? [NaN, 0, 0, 0, 0] : undefined;
    }
    const { isNode, getters, pose: was } = thing;
    const own = thing;
    thing.seen = tick;
    count += isNode ? 0 : 1;
    follow(thing, (put) => (isNode ? engine?.read(object, put) : readEntries(object, put, own, getters)));
    const pose = was && (isNode ? stage.poses.get(object) : poseOf(object));
    if (pose?.every(Number.isFinite) && pose.some((value, n) => value !== was?.[n])) {
      thing.pose = pose;
      tell("poses", [thing.id, ...pose]);
    }
  }

  follow(root, (put) => readRoots(engine, put));
  for (let [a, b, c] = [0, 0, 0]; a < named.length || b < members.length || c < known.length; )
    if (a < named.length) visit(named[a++], false);
    else if (b < members.length) visit(members[b++], false);
    else visit(known[c++], true);
  for (const [object, thing] of things)
    if (thing.seen !== tick && things.delete(object)) tell("died", thing.id);
}

/** @param {Engine | undefined} engine @param {Put} put */
function readRoots(engine, put) {
  engine?.roots(put);
  if (drawing.tick >= globals.until) {
    globals.names = Object.keys(window).filter((name) => !builtIn.has(name) && !NOT_THE_GAMES.test(name));
    globals.until = drawing.tick + GLOBALS_TICKS;
  }
  for (const name of globals.names) put(name, page[name]);
  for (const [name, read] of lexical) put(name, read());
  for (const owner of engine ? [] : loopOwners) {
    const name = classOf(owner);
    put(null, owner, name[0].toLowerCase() + name.slice(1));
  }
}

/** @param {any} object @param {Put} put @param {Thing} thing @param {Set<string>} getters */
function readEntries(object, put, thing, getters) {
  if (!(Array.isArray(object) || object instanceof Set || object instanceof Map)) {
    const keys = Object.keys(object);
    if (keys.length > MAX_MEMBERS) return note(`collections of more than ${MAX_MEMBERS}`, thing, null);
    for (const key of keys) if (!getters.has(key)) put(key, object[key]);
    return;
  }
  const size = Array.isArray(object) ? object.length : object.size;
  put("length", size);
  if (size > MAX_MEMBERS) return note(`collections of more than ${MAX_MEMBERS}`, thing, null);
  let index = 0;
  for (const [key, item] of /** @type {any} */ (object).entries()) {
    const isMember = item && typeof item === "object" && !Array.isArray(item) && typeof key !== "string";
    put(isMember ? null : typeof key === "string" ? key : `[${typeof key === "number" ? key : index}]`, item);
    index++;
  }
}

/** Returns the JSON of a point, or of an array of plain values; "" for one that is too large.
 * @param {any} value @param {Thing} holder @param {string} key */
function plainText(value, holder, key) {
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) {
    if (things.has(value) || !isPoint(value)) return;
    return JSON.stringify(value.z ? [value.x, value.y, value.z] : [value.x, value.y]);
  }
  const size = plainSize(value, 3);
  if (Number.isNaN(size) || (!size && Array.isArray(value) && !value.length)) return;
  if (size <= MAX_PLAIN)
    return JSON.stringify(Array.isArray(value) ? value : Array.from(/** @type {any} */ (value), Number));
  note(`arrays of more than ${MAX_PLAIN} values`, holder, key);
  return "";
}

/** @param {any} value */
const isPoint = (value) =>
  Object.hasOwn(value, "x") && typeof value.y === "number" && /^x,y(,z)?$/.test(Object.keys(value).join());

/** Counts the values in nested arrays. It is NaN if there is any other object. @param {any} array @param {number} depth @returns {number} */
function plainSize(array, depth) {
  if (ArrayBuffer.isView(array)) return /** @type {any} */ (array).length;
  let size = 0;
  for (const item of array) {
    if (Array.isArray(item)) size += depth ? plainSize(item, depth - 1) : NaN;
    else size += Object(item) === item || typeof item === "bigint" ? NaN : 1;
    if (!(size <= MAX_PLAIN)) break;
  }
  return size;
}

/** Whether an object is the browser's or a library's. @param {any} object */
function isForeign(object) {
  if (Array.isArray(object)) return false;
  if (!/ (Object|Map|Set)]/.test(Object.prototype.toString.call(object))) return true;
  const classes = Object.entries(Object.getOwnPropertyDescriptors(object)).filter(
    ([key, { value, get }]) => /^[A-Z][a-z]/.test(key) && (get || typeof value === "function"),
  );
  return classes.length >= LIBRARY_SIZE || "_tTime" in object || "_sounds" in object; // GSAP's, and Howler's.
}

/** A name of one or two letters is a minifier's. @param {any} object */
export function classOf(object, otherwise = "Object") {
  const name = String(Object.getPrototypeOf(object)?.constructor?.name ?? "").replace(
    /^_|(?<=[a-z])\d$/g,
    "",
  );
  return name.length > 2 ? name : otherwise;
}

/** As on a canvas, x and y are a corner. @param {any} object @returns {Pose | undefined} */
function poseOf(object) {
  const own = (/** @type {string} */ key) => Object.getOwnPropertyDescriptor(object, key)?.value;
  const { x, y } = own("x") === undefined ? (own("pos") ?? own("position") ?? {}) : object;
  if (typeof x !== "number" || typeof y !== "number") return;
  const number = (/** @type {unknown} */ value) => (typeof value === "number" ? Math.abs(value) : 0);
  const [radius, width, height] = [own("radius"), own("width") ?? own("w"), own("height") ?? own("h")].map(
    number,
  );
  return radius ? [x, y, 0, 2 * radius, 2 * radius] : [x + width / 2, y + height / 2, 0, width, height];
}

/** Says once why something is left out. @param {string} why @param {Thing} holder @param {string | null} key */
function note(why, holder, key) {
  if (!noted.has(`${holder.id} ${key}`) && noted.size < 100) tell("left_out", [why, holder.id, key]);
  noted.add(`${holder.id} ${key}`);
}
