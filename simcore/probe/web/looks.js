// Describes what is drawn in the terms of `probe/picture/messages.py`, whatever draws it.

/** @import { Asset, Item, Look, Matrix, Rect, Step } from "./types.js" */

import { blobOrigins, origins } from "./loading.js";
import { held } from "./patch.js";

/** @type {Matrix} */ export const IDENTITY = [1, 0, 0, 1, 0, 0];
const LIMIT = 1e6; // px. Anything further away, or not a number, is not drawn.

const bits = new Float32Array(1);
const word = new Int32Array(bits.buffer);

/** Adds to a hash: a number, a text, or an array of such things. @param {number} hash @param {any} value @returns {number} */
export function mix(hash, value) {
  if (typeof value === "string") {
    for (let n = 0; n < value.length; n++) hash = stir(hash, value.charCodeAt(n));
  } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = /** @type {any} */ (value);
    for (let n = 0; n < items.length; n++) hash = mix(hash, items[n]);
  } else {
    bits[0] = Number(value) || 0;
    return stir(hash, word[0]);
  }
  return stir(hash, -1);
}

/** @param {number} hash @param {number} number */
function stir(hash, number) {
  const product = Math.imul(hash ^ number, 0x5bd1e995) + 1;
  return product ^ (product >>> 15);
}

/** @param {unknown} value */
export const digest = (value) => (mix(1, value) >>> 0).toString(16).padStart(8, "0");

/** @type {Map<string, Asset>} */ const assets = new Map();
const { open, send } = XMLHttpRequest.prototype;

/** Asks simcore what it served at an address. @param {string} url @returns {Asset} */
export const assetAt = (url) =>
  held(assets, url, () => {
    const origin = blobOrigins.get(url) ?? url;
    if (!origin.startsWith("http")) return ["", origin.startsWith("data:") ? digest(origin) : ""];
    const request = new XMLHttpRequest();
    /** @type {Function} */ (open).call(request, "POST", `${location.origin}/.simcore`, false);
    send.call(request, origin);
    return JSON.parse(request.responseText);
  });

/** A hash of what has been drawn on each canvas. @type {{ of: (canvas: any) => string }} */
export const canvasContent = { of: () => "" };

/** Identifies an image, a bitmap, a video or a canvas. @param {any} source @param {string} [url] @returns {Asset} */
export function assetOf(source, url) {
  if (source?.getContext) return ["", canvasContent.of(source)];
  const found = source && (origins.get(source) ?? (source.currentSrc || source.src));
  return found || url ? assetAt(found || new URL(String(url), document.baseURI).href) : ["", ""];
}

/** Returns a matrix that does `inner`, and then `outer`. @param {Matrix} outer @param {Matrix} inner @returns {Matrix} */
export function times(outer, inner) {
  const [a, b, c, d] = [outer[0], outer[1], outer[2], outer[3]];
  return [
    a * inner[0] + c * inner[1],
    b * inner[0] + d * inner[1],
    a * inner[2] + c * inner[3],
    b * inner[2] + d * inner[3],
    a * inner[4] + c * inner[5] + outer[4],
    b * inner[4] + d * inner[5] + outer[5],
  ];
}

/** @param {number} x @param {number} y @param {number} radians @param {number} across @param {number} down @returns {Matrix} */
export function placing(x, y, radians, across, down) {
  const [cos, sin] = radians ? [Math.cos(radians), Math.sin(radians)] : [1, 0];
  return [cos * across, sin * across, -sin * down, cos * down, x, y];
}

/** @param {number} rgb @param {number} [alpha] From 0 to 1. */
export function colourOf(rgb, alpha = 1) {
  const hex = (/** @type {number} */ value, /** @type {number} */ digits) =>
    value.toString(16).padStart(digits, "0");
  return `#${hex(rgb & 0xffffff, 6)}${alpha < 1 ? hex(Math.round(255 * Math.max(alpha, 0)), 2) : ""}`;
}

/** Returns the steps for what is not as usual. @param {number} alpha @param {string} [tint] @param {unknown} [blend] @returns {Step[]} */
export function effects(alpha, tint, blend) {
  const steps = [];
  if (tint && tint !== "#ffffff") steps.push(["tint", tint]);
  if (alpha < 1) steps.push(["alpha", Math.round(255 * alpha)]);
  if (blend) steps.push(["blend", String(blend)]);
  return steps;
}

/** Returns an item whose source, after some steps, is stretched over a rectangle and then moved by a matrix.
 * @param {Look} look With the size that it has so far. @param {Matrix} matrix @param {Rect} rect @param {Step[]} more
 * @returns {Item | undefined} */
export function placed(
  [kind, name, source, steps, ownWidth, ownHeight],
  [a, b, c, d, x, y],
  [left, top, w, h],
  more,
) {
  const [ax, ay, bx, by] = [a * w, b * w, c * h, d * h];
  const [width, height] = [Math.round(Math.hypot(ax, ay)), Math.round(Math.hypot(bx, by))];
  x += a * left + c * top + Math.min(ax, 0) + Math.min(bx, 0);
  y += b * left + d * top + Math.min(ay, 0) + Math.min(by, 0);
  if (!(Math.abs(x) + Math.abs(y) + width + height < LIMIT)) return;
  steps = [...steps];
  if (steps.at(-1)?.[0] === "scale") [ownWidth, steps] = [NaN, steps.slice(0, -1)];
  if (kind !== "fill" && (width !== ownWidth || height !== ownHeight)) steps.push(["scale", width, height]);
  const mirrors = ax * by < ay * bx;
  const across = mirrors && ax < 0 ? -1 : 1;
  if (mirrors) steps.push(across < 0 ? ["flip", 1, 0] : ["flip", 0, 1]);
  const degrees =
    ay || across * ax < 0 ? Math.round((Math.atan2(-ay * across, ax * across) * 180) / Math.PI) : 0;
  if (degrees) steps.push(["rotate", degrees]);
  const size = [Math.abs(ax) + Math.abs(bx), Math.abs(ay) + Math.abs(by)].map(Math.round);
  return {
    look: [kind, name, source, steps.concat(more), size[0], size[1]],
    x: Math.round(x),
    y: Math.round(y),
  };
}

/** @param {Asset} asset @param {Rect} crop @param {number} width Of the whole image. @param {number} height @returns {Look} */
export function imageLook([name, content], crop, width, height) {
  const [left, top, w, h] = crop.map(Math.round);
  const steps = left || top || w !== width || h !== height ? [["crop", left, top, w, h]] : [];
  return ["image", name, [content], steps, w, h];
}

/** @param {unknown} text @param {unknown} font @param {unknown} size @param {unknown} style @param {string} colour @param {Rect} rect @returns {Look} */
export function textLook(text, font, size, style, colour, rect) {
  const [width, height] = [Math.round(rect[2]), Math.round(rect[3])];
  const source = [
    String(font),
    Number.parseFloat(String(size)) || 0,
    String(style),
    colour,
    "",
    width,
    height,
  ];
  return ["text", String(text), source, [], width, height];
}

/** The look of something that can only be told from another by a hash. @param {string} name @param {unknown} content @returns {Look} */
export const hashedLook = (name, content) => ["image", name, [digest(content)], [], 0, 0];
