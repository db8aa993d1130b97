// Treats what depends on this machine's fonts as input: the size of a text, and where the layout puts things.
// A golden holds these numbers, and a test is given them again.

/** @import { Matrix, Rect } from "./types.js" */

import { held, intercept, job, page, tell, wrap } from "./patch.js";

const METRICS = [
  "width",
  "actualBoundingBoxLeft",
  "actualBoundingBoxRight",
  "actualBoundingBoxAscent",
  "actualBoundingBoxDescent",
  "fontBoundingBoxAscent",
  "fontBoundingBoxDescent",
];

/** @type {Map<string, number[][]>} */ const golden = new Map();
/** @type {Map<string, number[]>} */ const known = new Map();
for (const [font, text, ...numbers] of job.text_sizes)
  held(golden, `${font}\n${text}`, () => []).push(numbers);

/** Returns the numbers that the game gets, which are measured only once.
 * @param {string} font Names the kind of measure too. @param {string} text @param {() => number[]} measure */
export function given(font, text, measure) {
  return held(known, `${font}\n${text}`, () => {
    const numbers = golden.get(`${font}\n${text}`)?.[0] ?? measure();
    tell("text_sizes", [font, text, ...numbers]);
    return numbers;
  });
}

for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D])
  wrap(kind.prototype, "measureText", (real, context, [text]) => {
    const font = [context.font, context.textAlign, context.textBaseline, context.letterSpacing].join(" ");
    const numbers = given(font, String(text), () => {
      const metrics = real.call(context, text);
      return METRICS.map((name) => metrics[name]);
    });
    return Object.fromEntries(METRICS.map((name, n) => [name, numbers[n]]));
  });

/** Some engines find a font's height by drawing letters and looking for the rows that have ink.
 * @param {ImageData} image @param {string} font @param {string} text */
export function withGivenInk(image, font, text) {
  const [pixels, { width }] = [new Uint32Array(image.data.buffer), image];
  const paper = pixels[pixels.length - 1];
  const hasInk = (/** @type {number} */ pixel) => pixel !== paper;
  const own = [pixels.findIndex(hasInk), pixels.findLastIndex(hasInk)].map((at) => Math.floor(at / width));
  const rows = given(`${font} ink in ${width} × ${image.height}`, text, () => own);
  if (String(rows) === String(own)) return image;
  pixels.fill(paper, 0, rows[0] * width).fill(paper, (rows[1] + 1) * width);
  for (const row of rows) pixels[row * width] = 0xff000000;
  return image;
}

const realBox = Element.prototype.getBoundingClientRect;

/** Returns a canvas's box in the window. A heading above it may be taller in another font. @param {HTMLCanvasElement} canvas @returns {Rect} */
function boxOf(canvas) {
  const { x, y, width, height } = realBox.call(canvas);
  if (!width || !height) return [x, y, width, height];
  const key = `${canvas.id} ${canvas.style.cssText} ${Math.round(x)} ${canvas.width} × ${canvas.height}`;
  const place = held(places, canvas, () => new Map());
  const number = held(
    place,
    `${key} ${y}`,
    () => [...place.keys()].filter((one) => one.startsWith(key)).length,
  );
  return [x, given("the top of a canvas", `${key} #${number}`, () => [y])[0], width, height];
}
/** @type {WeakMap<object, Map<string, number>>} */ const places = new WeakMap();

/** Returns what leads from a canvas's pixels to the window's. @param {HTMLCanvasElement} canvas @returns {Matrix} */
export function screenOf(canvas) {
  const [x, y, width, height] = boxOf(canvas);
  return [width / (canvas.width || 1), 0, 0, height / (canvas.height || 1), x, y];
}

HTMLCanvasElement.prototype.getBoundingClientRect = function () {
  return new DOMRect(...boxOf(this));
};
for (const [name, client, side] of [
  ["offsetX", "clientX", "left"],
  ["offsetY", "clientY", "top"],
])
  intercept(page.MouseEvent.prototype, name, {
    get: (event, real) =>
      event.target instanceof HTMLCanvasElement
        ? event[client] -
          event.target.getBoundingClientRect()[side] -
          event.target[side === "top" ? "clientTop" : "clientLeft"]
        : real.call(event),
  });
