// Reads the stage of PixiJS 4 to 8.

/** @import { Engine, Look, Matrix, Rect } from "../types.js" */
/** @import { Stage } from "../stage.js" */

import { assetOf, colourOf, effects, imageLook, textLook, times } from "../looks.js";
import { held, onAssign, page } from "../patch.js";
import { bonesOf, plainParts } from "../stage.js";
import { classOf } from "../state.js";

// What PixiJS itself puts on a container.
const ENGINE_FIELD = new RegExp(
  `^_|^(${`uid children parent name label transform tempDisplayObjectParent worldAlpha filterArea filters isSprite isMask
  vertexData vertexTrimmedData uvs indices pluginName canvas context dirty localStyleID sortDirty updateOrder batches
  batchDirty batchTint state shader currentPath effects did\\w+ \\w+Transform \\w*[rR]enderGroup\\w* (local|group|global)[A-Z]\\w+
  skeleton \\w*[aA]ttachment\\w* on[A-Z]\\w+ hitArea cursor interactiveChildren applyAnchorToTexture
  destroyed autoGarbageCollect updateAnchor updateTick renderPipeId canBundle batched includeInBuild measurable isSimple allowChildren parentRenderLayer \\w+Index`
    .split(/\s+/)
    .join("|")})$`,
);

/** @type {Map<string, boolean>} */ const ownFields = new Map();

/** The renderer, or the part of it that remembers what it last drew. @type {any} */
let holder;
for (const name of ["_lastObjectRendered", "lastObjectRendered"]) onAssign(name, (found) => (holder = found));

let version = "";
page.__PIXI_RENDERER_INIT__ = (/** @type {unknown} */ _, /** @type {string} */ given) => (version = given);

const root = () => holder._lastObjectRendered ?? holder.lastObjectRendered;
/** @param {any} object */
const isNode = (object) => Array.isArray(object.children) && "renderable" in object;
/** @param {any} node */
const labelOf = (node) => {
  const label = ("label" in node && "uid" in node ? node.label : node.name) ?? "";
  return typeof label !== "string" || /^(Sprite|Graphics|TilingSprite|NineSliceSprite|Mesh)$/.test(label)
    ? ""
    : label;
};

/** @returns {Engine | undefined} */
export function findPixi() {
  if (!holder || !root()?.children?.length) return;
  const renderer = holder.renderer ?? holder;
  const canvas = renderer.canvas ?? renderer.view;
  return {
    library: `PixiJS ${page.PIXI?.VERSION ?? version}`.trim(),
    canvas,
    roots: (put) => put("stage", root()),
    kindOf(object) {
      if (isNode(object))
        return classOf(object, "text" in object ? "Text" : object.texture ? "Sprite" : "Container");
      return object._events ||
        object.uid !== undefined ||
        object.renderer ||
        object._tickerFunction ||
        object._maxElapsedMS
        ? null
        : undefined;
    },
    read(node, put) {
      for (const key of Object.keys(node))
        if (held(ownFields, key, () => !ENGINE_FIELD.test(key) && key !== "visible")) put(key, node[key]);
      for (const key of ["x", "y", "visible"]) put(key, node[key]);
      if ("text" in node && !Object.hasOwn(node, "text")) put("text", node.text);
      for (const child of node.children) put(null, child, labelOf(child));
    },
    walk(stage, screen) {
      const background = renderer.background?.color ?? renderer.backgroundColor;
      const resolution = renderer.resolution;
      stage.draw(
        ["fill", colourOf(background?.toNumber?.() ?? background), [], [], 0, 0],
        screen,
        [0, 0, canvas.width, canvas.height],
        [],
      );

      /** @param {any} node @param {Matrix} parent @param {number} alpha */
      const visit = (node, parent, alpha) => {
        const world = times(parent, localMatrix(node));
        const rect = rectOf(node);
        stage.place(node, world, rect);
        alpha *= node.visible && node.renderable && node.includeInBuild !== false ? node.alpha : 0;
        if (stage.lists && alpha > 0)
          draw(stage, node, times([1, 0, 0, 1, screen[4], screen[5]], world), rect, alpha);
        for (const child of node.children) visit(child, world, alpha);
      };
      if (root()?.position) visit(root(), [screen[0] * resolution, 0, 0, screen[3] * resolution, 0, 0], 1);
    },
  };
}

/** @param {any} node @returns {Matrix} */
function localMatrix({ x, y, rotation, _scale, _pivot, _skew, transform }) {
  const { scale = _scale, pivot = _pivot, skew = _skew } = transform ?? {};
  const [u, v] = [rotation + (skew?.y ?? 0), rotation - (skew?.x ?? 0)];
  const [across, down] = [scale?.x ?? 1, scale?.y ?? 1];
  /** @type {Matrix} */
  const matrix = [Math.cos(u) * across, Math.sin(u) * across, -Math.sin(v) * down, Math.cos(v) * down, x, y];
  return pivot?.x || pivot?.y ? times(matrix, [1, 0, 0, 1, -pivot.x, -pivot.y]) : matrix;
}

/** @param {any} node @returns {Rect} */
function rectOf(node) {
  if (!node.anchor) return [0, 0, 0, 0];
  const { width = 0, height = 0 } =
    "tilePosition" in node ? node : (node._texture?.orig ?? node.bounds ?? {});
  return [-node.anchor.x * width, -node.anchor.y * height, width, height];
}

/** @param {any} texture @returns {Look} */
function textureLook({ frame, ...texture }) {
  const base = texture._source ?? texture.baseTexture;
  const { x, y, width, height } = frame;
  const asset = assetOf(
    base.resource?.source ?? base.resource ?? base.source,
    base._sourceOrigin ?? base.resource?.src ?? base.resource?.url,
  );
  const scale = base.resolution;
  return imageLook(
    asset,
    [x * scale, y * scale, width * scale, height * scale],
    base.width * scale,
    base.height * scale,
  );
}

/** @param {Stage} stage @param {any} node @param {Matrix} matrix @param {Rect} rect @param {number} alpha */
function draw(stage, node, matrix, rect, alpha) {
  const more = effects(
    alpha,
    colourOf(node._tintColor?.toNumber() ?? node.tint ?? 0xffffff),
    !/^(0|normal|inherit|undefined)$/.test(node.blendMode) && node.blendMode,
  );
  if (node.mask) more.push(["masked"]);
  if (node.filters?.length) stage.drawHashed("a filter", node.filters.length, matrix, []);
  const shapes = node._context?.instructions ?? node._geometry?.graphicsData ?? node.graphicsData;
  if ("text" in node && (node.style || node.fontName)) {
    const {
      fontFamily = node.fontName,
      fontSize = node.fontSize,
      fontWeight,
      fill = "#ffffff",
    } = node.style ?? {};
    const colour = typeof fill === "number" ? colourOf(fill) : String(fill.color ?? fill);
    stage.draw(
      textLook(node.text, fontFamily, fontSize, fontWeight === "bold" ? "b" : "", colour, rect),
      matrix,
      rect,
      more,
    );
  } else if (node.skeleton) stage.drawHashed(labelOf(node) || "Spine", bonesOf(node.skeleton), matrix, more);
  else if (shapes) {
    if (shapes.length) stage.drawHashed(labelOf(node) || "Graphics", plainParts(shapes), matrix, more);
  } else if (node.texture?.frame && (node.texture._source ?? node.texture.baseTexture)) {
    const { trim } = node.texture;
    if ("tilePosition" in node)
      more.push([
        "tiled from",
        Math.round(node.tilePosition.x),
        Math.round(node.tilePosition.y),
        node.tileScale.x,
      ]);
    else if (trim) rect = [rect[0] + trim.x, rect[1] + trim.y, trim.width, trim.height];
    const look = textureLook({ ...node.texture, frame: node.texture.frame });
    if (node.anchor) stage.draw(look, matrix, rect, more);
    else stage.drawHashed(look[1], [look.slice(2), node.width, node.height], matrix, more);
  }
}
