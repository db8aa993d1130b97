// Reads the scenes of Phaser 3 and 4.

/** @import { Engine, Look, Matrix, Put, Rect, Step } from "../types.js" */
/** @import { Stage } from "../stage.js" */

import { assetOf, colourOf, effects, imageLook, placing, textLook, times } from "../looks.js";
import { held, onAssign, page } from "../patch.js";
import { plainParts } from "../stage.js";
import { classOf } from "../state.js";

// What Phaser itself puts on a game object, besides what its prototype has.
const ENGINE_FIELDS = new Set(
  `scene displayList type parentContainer name tabIndex data renderFlags cameraFilter input body ignoreDestroy anims
  list localTransform tempTransformMatrix position renderer canvas context style padding splitRegExp dirty autoRound
  commandBuffer geom pathData pathIndexes layer tilemap tileset gidMap culledTiles fontData ops alive dead children
  font fromAtlas wordWrapCharCode charColors dropShadowX dropShadowY dropShadowColor dropShadowAlpha
  fillCanvas fillContext fillPattern filters filterCamera customRenderNodes defaultRenderNodes renderNodeData`.split(
    /\s+/,
  ),
);

/** For each class, which fields are the author's. @type {Map<object, Map<string, boolean>>} */
const ownFields = new Map();

/** @type {any} */ let game;
onAssign("domContainer", (holder) => {
  if ("renderer" in holder) game = holder;
});

/** @param {any} object */
const isNode = (object) => typeof object.willRender === "function" && "parentContainer" in object;
/** @returns {any[]} */
const scenes = () =>
  game.scene.scenes.filter(
    (/** @type {any} */ { sys }) =>
      sys.settings.isBooted && sys.settings.status >= 5 && sys.settings.status <= 7,
  );

/** @returns {Engine | undefined} */
export function findPhaser() {
  if (!game?.scene?.scenes || !game.canvas) return;
  return {
    library: `Phaser ${page.Phaser?.VERSION ?? ""}`.trim(),
    canvas: game.canvas,
    roots(put) {
      put("registry", game.registry.list);
      put(
        "scenes",
        scenes()
          .map(({ sys }) => sys.settings.key)
          .join(", "),
      );
      for (const scene of scenes()) put(scene.sys.settings.key, scene);
    },
    kindOf(object) {
      if (object.sys?.settings) return "Scene";
      if (isNode(object)) return kindOf(object);
      return object._events ||
        object.manager ||
        object.systems ||
        object.isParent ||
        object.tilesets ||
        object.tilemapLayer ||
        object.gameObject ||
        object.collideCallback !== undefined ||
        object.loop?.raf
        ? null
        : undefined;
    },
    read(node, put) {
      if (node.sys) {
        const injected = Object.values(node.sys.settings.map);
        for (const key of Object.keys(node))
          if (key !== "sys" && !injected.includes(key)) put(key, node[key]);
      } else readNode(node, put);
      for (const child of node.sys?.displayList.list ?? node.list ?? []) put(null, child, child.name);
    },
    walk(stage, screen) {
      stage.draw(
        ["fill", colourOf(game.config.backgroundColor.color), [], [], 0, 0],
        screen,
        [0, 0, game.canvas.width, game.canvas.height],
        [],
      );
      for (const scene of scenes()) stage.poses.set(scene, undefined);
      for (const [number, { sys }] of scenes().entries())
        for (const camera of sys.cameras.cameras) {
          const {
            x,
            y,
            width,
            height,
            zoomX = camera.zoom,
            zoomY = camera.zoom,
            rotation,
            scrollX,
            scrollY,
          } = camera;
          const [u, v] = [width * camera.originX, height * camera.originY];
          const lens = times(times(screen, placing(x + u, y + v, rotation, zoomX, zoomY)), [
            1,
            0,
            0,
            1,
            -u,
            -v,
          ]);
          const isMain = camera === sys.cameras.main;
          if (isMain && !number) stage.view = [lens[0] * scrollX - lens[4], lens[3] * scrollY - lens[5]];
          const shows = stage.lists && sys.settings.visible && camera.visible;
          const cover = (/** @type {number} */ rgb, /** @type {number} */ alpha) =>
            shows &&
            alpha > 0 &&
            stage.draw(["fill", colourOf(rgb, alpha), [], [], 0, 0], screen, [x, y, width, height], []);

          /** @param {any} node @param {Matrix} parent @param {Matrix} scrolled @param {number} alpha */
          const visit = (node, parent, scrolled, alpha) => {
            const own = placing(node.x ?? 0, node.y ?? 0, node.rotation, node.scaleX ?? 1, node.scaleY ?? 1);
            const [world, matrix] = [times(parent, own), times(scrolled, own)];
            /** @type {Rect} */ const rect = [
              -node.displayOriginX || 0,
              -node.displayOriginY || 0,
              node.width ?? 0,
              node.height ?? 0,
            ];
            if (isMain) stage.place(node, world, rect);
            alpha *= node.willRender(camera) ? (node.alpha ?? 1) : 0;
            if (alpha > 0) draw(stage, node, matrix, rect, alpha);
            for (const child of node.list ?? []) visit(child, world, matrix, alpha);
          };
          cover(camera.backgroundColor.color, camera.backgroundColor.alphaGL);
          for (const node of sys.displayList.list) {
            const scrolled = times(lens, [
              1,
              0,
              0,
              1,
              -scrollX * (node.scrollFactorX ?? 1),
              -scrollY * (node.scrollFactorY ?? 1),
            ]);
            visit(node, [lens[0], 0, 0, lens[3], 0, 0], scrolled, shows ? camera.alpha : 0);
          }
          for (const { isRunning, isComplete, red, green, blue, alpha } of [
            camera.flashEffect,
            camera.fadeEffect,
          ])
            if (isRunning || isComplete) cover((red << 16) | (green << 8) | blue, alpha);
        }
    },
  };
}

/** The author's class, or else its image's key, as in `coin`. @param {any} node */
function kindOf(node) {
  const [own, key] = [classOf(node, ""), node.texture?.key];
  if (own && own !== "initialize" && !own.endsWith(node.type)) return own;
  return /^(Sprite|Image)$/.test(node.type) && key ? key : node.type;
}

/** @param {any} node @param {Put} put */
function readNode(node, put) {
  const inherited = Object.getPrototypeOf(node);
  const isOwn = held(ownFields, inherited, () => new Map());
  for (const key of Object.keys(node))
    if (held(isOwn, key, () => key[0] !== "_" && !(key in inherited) && !ENGINE_FIELDS.has(key)))
      put(key, node[key]);
  for (const key of ["x", "y", "visible"]) if (key in inherited) put(key, node[key]);
  if (typeof node.text === "string") put("text", node.text);
  if (node.data?.list) put("data", node.data.list);
  if (node.body?.velocity) put("velocity", [node.body.velocity.x, node.body.velocity.y]);
}

/** @param {any} frame @returns {Look} */
const frameLook = ({ source, cutX, cutY, cutWidth, cutHeight }) =>
  imageLook(assetOf(source.image), [cutX, cutY, cutWidth, cutHeight], source.width, source.height);

/** @param {Stage} stage @param {any} node @param {Matrix} matrix @param {Rect} rect @param {number} alpha */
function draw(stage, node, matrix, rect, alpha) {
  const more = effects(alpha, colourOf(node.tintTopLeft ?? 0xffffff), node.blendMode > 0 && node.blendMode);
  if (node.mask) more.push(["masked"]);
  if (typeof node.text === "string") {
    const {
      fontFamily = node.font,
      fontSize = node.fontSize,
      fontStyle = "",
      color = "#ffffff",
      strokeThickness,
      stroke,
      backgroundColor,
    } = node.style ?? {};
    const style = [fontStyle, strokeThickness && `outline ${stroke}`, backgroundColor]
      .filter(Boolean)
      .join(" ");
    stage.draw(textLook(node.text, fontFamily, fontSize, style, String(color), rect), matrix, rect, more);
  } else if (node.culledTiles) drawTiles(stage, node, matrix, more);
  else if (node.commandBuffer)
    stage.drawHashed(node.name || "Graphics", plainParts(node.commandBuffer), matrix, more);
  else if (node.geom) {
    const source = [
      colourOf(
        node.isFilled ? node.fillColor : node.strokeColor,
        node.isFilled ? node.fillAlpha : node.strokeAlpha,
      ),
      node.isFilled ? 0 : node.lineWidth,
    ];
    const name = { Rectangle: "rect", Arc: "circle", Ellipse: "ellipse" }[/** @type {"Arc"} */ (node.type)];
    const numbers = name ? rect.slice(2) : node.pathData;
    if (node.isFilled && node.isStroked) more.push(["outline", colourOf(node.strokeColor), node.lineWidth]);
    if (node.isFilled || node.isStroked)
      stage.draw(
        [
          "shape",
          name ?? "polygon",
          [...source, ...numbers.map(Math.round)],
          [],
          Math.round(rect[2]),
          Math.round(rect[3]),
        ],
        matrix,
        rect,
        more,
      );
  } else if (node.alive || node.emitters) {
    const particles = (node.emitters?.list ?? [node]).flatMap((/** @type {any} */ { alive }) => alive);
    if (particles.length)
      stage.drawHashed(
        "particles",
        particles.map((/** @type {any} */ { x, y, tint }) => [Math.round(x), Math.round(y), tint]),
        matrix,
        more,
      );
  } else if (node.frame?.source) {
    const frame = node.displayFrame ?? node.frame;
    if (node.type === "TileSprite")
      more.push([
        "tiled from",
        Math.round(node.tilePositionX),
        Math.round(node.tilePositionY),
        node.tileScaleX,
      ]);
    else if (frame.trimmed) rect = [rect[0] + frame.x, rect[1] + frame.y, frame.cutWidth, frame.cutHeight];
    if (node.isCropped)
      more.push(["cropped", ...["x", "y", "width", "height"].map((key) => node._crop[key])]);
    stage.draw(frameLook(frame), matrix, flipped(rect, node), more);
  }
}

/** @param {Rect} rect @param {any} node @returns {Rect} */
const flipped = ([x, y, width, height], { flipX, flipY }) => [
  flipX ? x + width : x,
  flipY ? y + height : y,
  flipX ? -width : width,
  flipY ? -height : height,
];

/** @param {Stage} stage @param {any} layer @param {Matrix} matrix @param {Step[]} more */
function drawTiles(stage, layer, matrix, more) {
  for (const tile of layer.culledTiles) {
    const set = layer.gidMap[tile.index];
    const { x, y } = set?.getTileTextureCoordinates(tile.index) ?? {};
    if (!set?.image || x === undefined) continue;
    const look = frameLook({
      source: set.image.source[0],
      cutX: x,
      cutY: y,
      cutWidth: set.tileWidth,
      cutHeight: set.tileHeight,
    });
    stage.draw(look, matrix, flipped([tile.pixelX, tile.pixelY, set.tileWidth, set.tileHeight], tile), more);
  }
}
