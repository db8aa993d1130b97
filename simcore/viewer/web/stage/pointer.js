// The pointer on the stage: pan, zoom, pinch and click, or whatever the current tool does with it.

/** @import { Point, Tool } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { $, setText, wheelZoom } from "../util/dom.js";
import { distance, lerp, roundPoint } from "../util/maths.js";

const DRAG_THRESHOLD = 4; // px that a pointer may move and still click.

/** @param {Viewer} viewer @param {HTMLCanvasElement} canvas The stage, or a pane of its size. */
export function mountPointer(viewer, canvas) {
  const { camera } = viewer;
  /** @type {Map<number, Point>} */ const pointers = new Map();
  /** @type {Tool | null} The tool that has this gesture. */ let tool = null;
  let travelled = 0;

  /** @param {MouseEvent} event @returns {Point} */
  function canvasPoint(event) {
    const { left, top } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** @param {Point} from @param {Point} to @param {Point | undefined} otherFinger */
  function drag(from, to, otherFinger) {
    travelled += distance(from, to);
    if (travelled <= DRAG_THRESHOLD) return;
    if (otherFinger) {
      const [before, after] = [from, to].map((point) => distance(point, otherFinger) || 1);
      camera.zoomBy(after / before, lerp(to, otherFinger, 0.5));
    } else viewer.follower.stop();
    camera.pan((to[0] - from[0]) / pointers.size, (to[1] - from[1]) / pointers.size);
    viewer.redraw();
  }

  /** @param {PointerEvent} event */
  function endGesture(event) {
    if (!pointers.delete(event.pointerId)) return;
    const point = camera.toWorld(canvasPoint(event));
    if (event.type === "pointercancel") tool?.abort?.();
    else if (tool) tool.up?.(point);
    else if (travelled <= DRAG_THRESHOLD && viewer.tool?.click) viewer.tool.click(point);
    else if (travelled <= DRAG_THRESHOLD) viewer.selectAt(point);
    tool = null;
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, canvasPoint(event));
    tool?.abort?.(); // A second finger makes it a pinch.
    const alone = pointers.size === 1 && event.button === 0;
    tool = alone && viewer.tool?.down ? viewer.tool : null;
    travelled = alone ? 0 : Infinity;
    tool?.down?.(camera.toWorld(canvasPoint(event)), event.pointerType === "touch");
  };
  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), canvasPoint(event)];
    setText($("cursor"), roundPoint(camera.toWorld(to), 1).join(", "));
    if (!from) return viewer.tool?.hover?.(camera.toWorld(to));
    pointers.set(event.pointerId, to);
    const otherFinger = [...pointers.values()].find((point) => point !== to);
    if (tool) tool.move?.(camera.toWorld(to));
    else drag(from, to, otherFinger);
  };
  canvas.onpointerup = endGesture;
  canvas.onpointercancel = endGesture;
  canvas.onpointerleave = () => {
    setText($("cursor"), "");
    if (viewer.tool?.hover) viewer.tool.abort?.();
  };
  canvas.ondblclick = (event) => viewer.tool?.doubleClick?.(camera.toWorld(canvasPoint(event)));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoomBy(wheelZoom(event), canvasPoint(event));
    viewer.redraw();
  };
}
