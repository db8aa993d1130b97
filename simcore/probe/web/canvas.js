// Lists what the game draws on each 2D canvas. On one that is in the page, the drawing itself is skipped.

/** @import { Item, Look, Matrix, Rect, Step } from "./types.js" */

import {
  assetOf,
  canvasContent,
  colourOf,
  digest,
  effects,
  IDENTITY,
  imageLook,
  mix,
  placed,
  textLook,
} from "./looks.js";
import { held, intercept, job, onConstruct, page, report, wrap } from "./patch.js";
import { withGivenInk } from "./sizes.js";

const MAX_COPIED = 500; // A canvas that is drawn on another gives it its items, if it has no more than this.
const ARC_POINTS = 8;
const PATH_CALLS = "moveTo lineTo bezierCurveTo quadraticCurveTo arcTo arc ellipse rect roundRect closePath";

/** Whether anyone will see the pixels. */
export const draws = job.play || job.pictures || job.reads_pixels;

/** Counts the ticks. `listing` is whether what is drawn in this one is wanted. */
export const drawing = { tick: 0, listing: true };

/** What is on a canvas: the items of the last tick that drew on it, and a hash of all that is under them. */
class Layer {
  /** @type {Item[]} */ items = [];
  under = 0;
  tick = -1;
  isStale = false; // Whether its pixels lack some of the items.
  /** @type {string | undefined} */ hash;
  /** @type {Matrix | undefined} */ matrix;
  /** @type {number[]} */ path = []; // Its points, on the canvas.
  shape = "";
  /** @type {string[]} */ clips = [""]; // A hash for each level of `save`.

  /** @param {boolean} isShown Then each tick's items have been compared already, and need no hash. */
  startDrawing(isShown) {
    if (this.tick === drawing.tick) return;
    this.clear(this.items.length && !isShown ? mix(0, this.content) : this.under);
  }

  clear(under = 0) {
    Object.assign(this, { under, items: [], tick: drawing.tick, hash: undefined });
  }

  get content() {
    this.hash ??= digest([
      this.under,
      ...this.items.map(({ look, x, y }) => [look.slice(+(look[0] === "image") * 2), x, y]),
    ]);
    return this.hash;
  }
}

/** @type {WeakMap<object, Layer>} */ export const layers = new WeakMap();
/** @param {object} canvas */
export const layerOf = (canvas) => held(layers, canvas, () => new Layer());
canvasContent.of = (canvas) => layerOf(canvas).content;

/** The run must start again, with real drawing, if the game reads pixels that were skipped. @param {any} canvas */
export function noteRead(canvas) {
  if (layers.get(canvas)?.isStale) report.frame.reads_pixels = true;
}

/** A hash of each gradient, pattern and `Path2D`. @type {WeakMap<object, string>} */
const made = new WeakMap();

/** @param {any} context @returns {Matrix} */
function matrixOf(context) {
  const layer = layerOf(context.canvas);
  if (!layer.matrix) {
    const { a, b, c, d, e, f } = context.getTransform();
    layer.matrix = [a, b, c, d, e, f];
  }
  return layer.matrix;
}

/** @param {any} style */
function paintOf(style) {
  if (typeof style !== "string") return `paint ${made.get(style)}`;
  const [red, green, blue, alpha] = style.startsWith("rgb") ? (style.match(/[\d.]+/g) ?? []).map(Number) : [];
  return red === undefined ? style : colourOf((red << 16) | (green << 8) | blue, alpha);
}

/** @param {any} context @returns {Step[]} */
function effectsOf(context) {
  const { globalCompositeOperation: blend, filter, shadowBlur, shadowOffsetX, shadowOffsetY } = context;
  const steps = effects(context.globalAlpha, "", blend !== "source-over" && blend);
  if (filter !== "none") steps.push(["filter", filter]);
  if (shadowBlur || shadowOffsetX || shadowOffsetY)
    steps.push(["shadow", context.shadowColor, shadowBlur, shadowOffsetX, shadowOffsetY]);
  const clip = layerOf(context.canvas).clips.at(-1);
  return clip ? [...steps, ["clip", clip]] : steps;
}

/** @param {Item | undefined} item @param {any} canvas */
const covers = (item, canvas) =>
  item &&
  !item.look[3].length &&
  item.x <= 0 &&
  item.y <= 0 &&
  item.x + item.look[4] >= canvas.width &&
  item.y + item.look[5] >= canvas.height;

/** Each gives the items of one call. @type {Record<string, (context: any, args: any[], name: string) => (Item | undefined)[]>} */
const DESCRIBE = {
  drawImage(context, [source, ...numbers]) {
    const [width, height] = [source.naturalWidth ?? source.width, source.naturalHeight ?? source.height];
    const crop = /** @type {Rect} */ (numbers.length > 4 ? numbers.splice(0, 4) : [0, 0, width, height]);
    const [x, y, w = width, h = height] = numbers;
    const look = imageLook(assetOf(source), crop, width, height);
    const [matrix, more, layer] = [matrixOf(context), effectsOf(context), layers.get(source)];
    if (!layer || look[3].length || layer.items.length > MAX_COPIED)
      return [placed(look, matrix, [x, y, w, h], more)];
    const under =
      layer.under &&
      placed(["pixels", "", [digest(layer.under)], [], width, height], matrix, [x, y, w, h], more);
    const moved = (/** @type {Item} */ { look, ...at }) =>
      placed(
        look,
        matrix,
        [x + (at.x * w) / width, y + (at.y * h) / height, (look[4] * w) / width, (look[5] * h) / height],
        more,
      );
    return [under || undefined, ...layer.items.map(moved)];
  },
  "fillRect clearRect strokeRect"(context, [x, y, w, h], name) {
    const paint =
      name === "clearRect"
        ? "#00000000"
        : paintOf(name === "fillRect" ? context.fillStyle : context.strokeStyle);
    /** @type {Look} */
    const look =
      name === "strokeRect"
        ? [
            "shape",
            "rect",
            [paint, context.lineWidth, Math.round(w), Math.round(h)],
            [],
            Math.round(w),
            Math.round(h),
          ]
        : ["fill", paint, [], [], 0, 0];
    const item = placed(
      look,
      matrixOf(context),
      [Math.min(x, x + w), Math.min(y, y + h), Math.abs(w), Math.abs(h)],
      effectsOf(context),
    );
    const isOpaque = name === "clearRect" || (name === "fillRect" && paint.length === 7);
    if (!isOpaque || !covers(item, context.canvas)) return [item];
    layerOf(context.canvas).clear();
    return name === "clearRect" ? [] : [item];
  },
  "fillText strokeText"(context, [text, x, y], name) {
    const [, style = "", size = 10, font = context.font] =
      context.font.match(/^(.*?) ?([\d.]+)px (.*)$/) ?? [];
    const { width } = context.measureText(text);
    const across = { center: 0.5, right: 1, end: 1 }[/** @type {"end"} */ (context.textAlign)] ?? 0;
    const down =
      { top: 0, hanging: 0, middle: 0.5, bottom: 1 }[/** @type {"top"} */ (context.textBaseline)] ?? 0.8;
    /** @type {Rect} */ const rect = [x - across * width, y - down * size, width, +size];
    const [paint, outline] =
      name === "fillText" ? [context.fillStyle, ""] : [context.strokeStyle, ` outline ${context.lineWidth}`];
    const look = textLook(text, font, size, style + outline, paintOf(paint), rect);
    return String(text).trim() ? [placed(look, matrixOf(context), rect, effectsOf(context))] : [];
  },
  "fill stroke"(context, [own], name) {
    const paint = paintOf(name === "fill" ? context.fillStyle : context.strokeStyle);
    const line =
      name === "fill"
        ? 0
        : Math.max(Math.round(context.lineWidth * Math.hypot(...matrixOf(context).slice(0, 2))), 1);
    if (typeof own === "object")
      return [
        placed(
          ["shape", "path", [paint, line, made.get(own) ?? ""], [], 1, 1],
          matrixOf(context),
          [0, 0, 1, 1],
          effectsOf(context),
        ),
      ];
    const { path, shape } = layerOf(context.canvas);
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let n = 0; n < path.length; n += 2) {
      [left, right] = [Math.min(left, path[n]), Math.max(right, path[n])];
      [top, bottom] = [Math.min(top, path[n + 1]), Math.max(bottom, path[n + 1])];
    }
    const [width, height] = [right - left + 1, bottom - top + 1];
    const numbers =
      shape === "circle" ? [width, height] : path.map((value, n) => value - (n % 2 ? top : left));
    /** @type {Look} */
    const look = [
      "shape",
      shape === "lines" && !line ? "polygon" : shape,
      [paint, line, ...numbers],
      [],
      width,
      height,
    ];
    return [placed(look, IDENTITY, [left, top, width, height], effectsOf(context))];
  },
  putImageData: (_, [{ data, width, height }, x, y, ...dirty]) => [
    placed(
      [
        "pixels",
        "",
        [
          digest([
            new Int32Array(data.buffer).reduce((hash, pixel) => Math.imul(hash, 31) ^ pixel, 0).toString(),
            dirty,
          ]),
        ],
        [],
        width,
        height,
      ],
      IDENTITY,
      [x, y, width, height],
      [],
    ),
  ],
};

/** Returns the points that a call adds to a path, roughly. @param {string} name @param {number[]} args */
function pointsOf(name, args) {
  const [x, y, w, h] = args;
  if (name.endsWith("ect")) return [x, y, x + w, y, x + w, y + h, x, y + h];
  if (name !== "arc" && name !== "ellipse") return name === "arcTo" ? args.slice(0, 4) : args;
  const [start, end, backwards] = args.slice(name === "arc" ? 3 : 5);
  const full = 2 * Math.PI;
  const sweep =
    Math.abs(end - start) >= full ? full : ((((end - start) % full) + full) % full) - (backwards ? full : 0);
  const angles = Array.from({ length: ARC_POINTS + 1 }, (_, n) => start + (sweep * n) / ARC_POINTS);
  return angles.flatMap((angle) => [x + w * Math.cos(angle), y + (name === "arc" ? w : h) * Math.sin(angle)]);
}

/** A canvas that is not in the page is always listed, since it may be shown at any later tick. @param {any} context */
const isListed = (context) => drawing.listing || !context.canvas.isConnected;

for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
  for (const [names, describe] of Object.entries(DESCRIBE))
    wrap(prototype, names, (real, context, args, name) => {
      const layer = layerOf(context.canvas);
      const skips = !draws && context.canvas.isConnected && (name !== "drawImage" || args[0]?.width >= 0);
      if (skips) layer.isStale = true;
      else real.apply(context, args);
      if (name === "drawImage" && !skips) noteRead(args[0]);
      if (!isListed(context) || (!context.globalAlpha && name !== "clearRect")) return;
      if (name === "drawImage" && args[0].complete === false) return;
      layer.startDrawing(context.canvas.isConnected);
      for (const item of describe(context, args, name)) if (item) layer.items.push(item);
      layer.hash = undefined;
    });
  wrap(prototype, `beginPath ${PATH_CALLS}`, (real, context, args, name) => {
    real.apply(context, args);
    if (!isListed(context)) return;
    const layer = layerOf(context.canvas);
    if (name === "beginPath") return void Object.assign(layer, { path: [], shape: "" });
    const [[a, b, c, d, x, y], points] = [matrixOf(context), pointsOf(name, args)];
    const isCircle = name === "arc" && !layer.path.length && Math.abs(args[4] - args[3]) >= 2 * Math.PI;
    if (name === "closePath") layer.shape = layer.shape === "circle" ? "circle" : "polygon";
    else layer.shape = isCircle ? "circle" : name.endsWith("ect") ? "polygon" : "lines";
    for (let n = 0; n < points.length; n += 2)
      layer.path.push(
        Math.round(a * points[n] + c * points[n + 1] + x),
        Math.round(b * points[n] + d * points[n + 1] + y),
      );
  });
  wrap(
    prototype,
    "save restore clip translate rotate scale transform setTransform resetTransform reset",
    (real, context, args, name) => {
      real.apply(context, args);
      const layer = layerOf(context.canvas);
      if (name === "save") layer.clips.push(layer.clips.at(-1) ?? "");
      else if (name === "clip")
        layer.clips.push(digest([layer.clips.pop(), made.get(args[0]) ?? layer.path]));
      else layer.matrix = undefined;
      if (name === "restore" && layer.clips.length > 1) layer.clips.pop();
      if (name === "reset") layers.delete(context.canvas);
    },
  );
  wrap(
    prototype,
    "createLinearGradient createRadialGradient createConicGradient createPattern",
    (real, context, args) => {
      const paint = real.apply(context, args);
      if (paint) made.set(paint, digest(args.map((value) => (value?.width ? assetOf(value)[1] : value))));
      return paint;
    },
  );
  wrap(prototype, "getImageData", (real, context, args) => {
    noteRead(context.canvas);
    const [image, items] = [real.apply(context, args), layerOf(context.canvas).items];
    const texts = items.filter(({ look }) => look[0] !== "fill");
    return texts.length === 1 && texts[0].look[0] === "text"
      ? withGivenInk(image, context.font, texts[0].look[1])
      : image;
  });
}
onConstruct("Path2D", (path, [from]) => made.set(path, made.get(from) ?? digest(from)));
for (const [kind, names] of [
  [Path2D, `addPath ${PATH_CALLS}`],
  [CanvasGradient, "addColorStop"],
])
  wrap(/** @type {any} */ (kind).prototype, String(names), (real, self, args, name) => {
    real.apply(self, args);
    made.set(self, digest([made.get(self), name, made.get(args[0]) ?? args]));
  });
for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
  for (const side of ["width", "height"])
    intercept(prototype, side, {
      set(canvas, value, real) {
        real.call(canvas, value);
        layers.delete(canvas);
      },
    });
  wrap(prototype, "toDataURL toBlob", (real, canvas, args) => noteRead(canvas) ?? real.apply(canvas, args));
}
wrap(page, "createImageBitmap", (real, _, args) => noteRead(args[0]) ?? real.apply(page, args));
