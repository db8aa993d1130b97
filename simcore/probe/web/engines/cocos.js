// Reads the scene of Cocos Creator 2 and 3.

/** @import { Engine, Look, Matrix, Put, Rect } from "../types.js" */
/** @import { Stage } from "../stage.js" */

import { assetOf, colourOf, effects, imageLook, textLook, times } from "../looks.js";
import { page } from "../patch.js";
import { bonesOf } from "../stage.js";

const ENGINE_CLASS = /^(cc|sp|dragonBones)\./;
const ENGINE_FIELD = /^(__|(node|_name|_objFlags|_enabled|_id|_sceneGetter|_iN\$t)$)/;
/** @type {Matrix} */ const FLIP = [1, 0, 0, -1, 0, 0];

/** @param {any} object @returns {string} */
const classOf = (object) => object.__classname__ ?? "";
/** @param {any} node @param {RegExp} name */
const componentOf = (node, name) =>
  node._components.find((/** @type {any} */ one) => name.test(classOf(one)));
/** @param {any} colour */
const rgbOf = ({ r, g, b }) => colourOf((r << 16) | (g << 8) | b);

/** @returns {Engine | undefined} */
export function findCocos() {
  const { cc } = page;
  if (!cc?.director?.getScene?.() || !cc.game?.canvas) return;
  const isOld = cc.ENGINE_VERSION < "3";
  return {
    library: `Cocos Creator ${cc.ENGINE_VERSION}`,
    canvas: cc.game.canvas,
    roots(put) {
      const scene = cc.director.getScene();
      put("scene", scene?.name);
      for (const node of scene?._children ?? []) put(null, node, node.name);
    },
    kindOf(object) {
      if (object instanceof cc.Node) return object.name || "Node";
      return ENGINE_CLASS.test(classOf(object)) ||
        object instanceof cc.Component ||
        object._callbackTable ||
        object.m_world ||
        object.originalTarget !== undefined ||
        object._finalAction !== undefined
        ? null
        : undefined;
    },
    read(node, put) {
      const { x, y } = isOld ? node : node._lpos;
      put("x", x);
      put("y", y);
      put("active", node.active);
      for (const component of node._components) readComponent(component, put, cc);
      for (const child of node._children) put(null, child, child.name);
    },
    walk(stage, screen) {
      const cameras = camerasOf(cc, isOld, screen);
      const [a, b, c, d, x, y] = cameras[0]?.matrix ?? FLIP;
      const bottom = screen[3] * cc.game.canvas.height;
      stage.view = [-x, bottom - y];
      stage.draw(
        ["fill", cameras[0]?.colour ?? "#000000", [], [], 0, 0],
        screen,
        [0, 0, cc.game.canvas.width, cc.game.canvas.height],
        [],
      );

      /** @param {any} node @param {Matrix} parent @param {number} alpha */
      const visit = (node, parent, alpha) => {
        const world = times(parent, localMatrix(node, isOld));
        const frame = isOld ? node : componentOf(node, /^cc\.UITransform/);
        const { width = 0, height = 0, anchorX = 0, anchorY = 0 } = frame ?? {};
        /** @type {Rect} */ const rect = [-anchorX * width, (anchorY - 1) * height, width, height];
        stage.place(node, times(times([a, b, c, d, 0, bottom], world), FLIP), rect);
        alpha *= node.active
          ? ((isOld ? node : componentOf(node, /^cc\.UIOpacity/))?.opacity ?? 255) / 255
          : 0;
        if (stage.lists && alpha > 0)
          for (const camera of cameras)
            if (camera.sees(node)) draw(stage, node, times(times(camera.matrix, world), FLIP), rect, alpha);
        for (const child of node._children) visit(child, world, alpha);
      };
      for (const node of cc.director.getScene()?._children ?? []) visit(node, [1, 0, 0, 1, 0, 0], 1);
    },
  };
}

/** @param {any} node @param {boolean} isOld @returns {Matrix} */
function localMatrix(node, isOld) {
  const [{ x, y }, across, down] = isOld
    ? [node, node.scaleX, node.scaleY]
    : [node._lpos, node._lscale.x, node._lscale.y];
  const turn = isOld
    ? ((node.angle ?? -node.rotation) * Math.PI) / 180
    : 2 * Math.atan2(node._lrot.z, node._lrot.w);
  const [cos, sin] = turn ? [Math.cos(turn), Math.sin(turn)] : [1, 0];
  return [cos * across, sin * across, -sin * down, cos * down, x, y];
}

/** Returns for each camera what leads from the world to the window, and which nodes it sees.
 * @param {any} cc @param {boolean} isOld @param {Matrix} screen */
function camerasOf(cc, isOld, screen) {
  const { width, height } = cc.game.canvas;
  /** @type {any[]} */
  const cameras = isOld ? (cc.Camera.cameras ?? []) : (cc.director.getScene()?.renderScene?.cameras ?? []);
  return cameras
    .filter((camera) => camera.enabled && !camera.targetTexture)
    .map((camera) => {
      const matrix = isOld ? oldView(cc, camera) : clipView(camera.matViewProj, width, height);
      const colour = isOld
        ? camera.backgroundColor
        : { r: camera.clearColor.x * 255, g: camera.clearColor.y * 255, b: camera.clearColor.z * 255 };
      return {
        matrix: times(screen, matrix),
        colour: rgbOf(colour),
        sees: (/** @type {any} */ node) =>
          isOld ? camera.cullingMask & node._cullingMask : camera.visibility & node.layer,
      };
    });
}

/** @param {any} matrix To clip space. @param {number} width @param {number} height @returns {Matrix} */
const clipView = ({ m00, m01, m04, m05, m12, m13, m15 }, width, height) =>
  times([width / 2 / m15, 0, 0, -height / 2 / m15, width / 2, height / 2], [m00, m01, m04, m05, m12, m13]);

/** @param {any} cc @param {any} camera @returns {Matrix} */
function oldView(cc, { node, zoomRatio }) {
  const { width, height } = cc.game.canvas;
  const [scale, { x, y }] = [cc.view.getScaleY() * zoomRatio, node.convertToWorldSpaceAR(cc.v2())];
  return [scale, 0, 0, -scale, width / 2 - scale * x, height / 2 + scale * y];
}

/** Takes the fields of the author's components as the node's own. @param {any} component @param {Put} put @param {any} cc */
function readComponent(component, put, cc) {
  const name = classOf(component);
  if (/^cc\.RigidBody(2D)?$/.test(name) && component.enabledInHierarchy) {
    const { x, y } = component.linearVelocity;
    put("velocity", [x, y]);
    put("spin", component.angularVelocity);
  } else if (/^cc\.(Label|RichText|EditBox)/.test(name)) put("text", String(component.string));
  if (ENGINE_CLASS.test(name)) return;
  for (const key of Object.keys(component))
    if (!ENGINE_FIELD.test(key) && !(component[key] instanceof cc.Node))
      put(`${name}.${key}`, component[key]);
}

/** @param {Stage} stage @param {any} node @param {Matrix} matrix @param {Rect} rect @param {number} alpha */
function draw(stage, node, matrix, rect, alpha) {
  for (const one of node._components) {
    const name = classOf(one);
    if (
      !one.enabled ||
      !/Sprite$|Label$|Graphics|Particle|Skeleton|Armature|TiledLayer|Mask|Streak/.test(name) ||
      !ENGINE_CLASS.test(name)
    )
      continue;
    const colour = one.color ?? node.color ?? { r: 255, g: 255, b: 255, a: 255 };
    const opacity = alpha * (one.color ? colour.a / 255 : 1);
    const more = effects(opacity, rgbOf(colour));
    if (name.endsWith("Label")) {
      const style = (one.isBold || one.enableBold ? "b" : "") + (one.isItalic || one.enableItalic ? "i" : "");
      stage.draw(
        textLook(one.string, one.font?.name || one.fontFamily, one.fontSize, style, rgbOf(colour), rect),
        matrix,
        rect,
        effects(opacity),
      );
    } else if (name.endsWith("Sprite")) {
      if (one.type)
        more.push([
          "type",
          one.type,
          ...(one.type === 3 ? [one.fillType, one.fillStart, one.fillRange] : []),
        ]);
      if (one.spriteFrame) stage.draw(frameLook(one.spriteFrame), matrix, rect, more);
    } else stage.drawHashed(`the ${name.replace(/.*\./, "")} of ${node.name}`, meshOf(one), matrix, more);
  }
}

/** A frame that the engine has packed into an atlas remembers where it came from. @param {any} frame @returns {Look} */
function frameLook(frame) {
  const [original, rect] = [frame._original, frame._rect ?? frame.rect];
  const texture = original?._texture ?? frame._texture;
  const image = texture?.image ?? texture;
  const [width, height] = frame._rotated ? [rect.height, rect.width] : [rect.width, rect.height];
  const asset = assetOf(image?._image ?? image?._nativeData, image?.nativeUrl);
  const look = imageLook(
    asset,
    [original?._x ?? rect.x, original?._y ?? rect.y, width, height],
    texture?.width,
    texture?.height,
  );
  return frame._rotated ? [look[0], look[1], look[2], [...look[3], ["rotate", 90]], look[5], look[4]] : look;
}

/** Returns what tells one look of a component from another. @param {any} one */
function meshOf(one) {
  const graphics = one._impl ?? one.impl;
  const parts = [...(graphics?._renderDatas ?? []), ...(graphics?._renderDataList ?? [])].map((data) => {
    const floats = data.vData ?? data.meshbuffer._vData;
    return Array.from(
      new Int32Array(floats.buffer, 0, Math.min(floats.length, data.vertexStart * (data.vData ? 8 : 4))),
      String,
    );
  });
  const points = (one._simulator?.particles ?? []).flatMap((/** @type {any} */ { pos }) => [pos.x, pos.y]);
  return [
    parts,
    bonesOf(one._skeleton),
    points.map(Math.round),
    one.animation ?? one.animationName,
    one._tiles ?? one.tiles,
  ];
}
