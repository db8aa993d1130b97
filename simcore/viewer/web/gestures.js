// The pointer on the stage: pan, zoom, pinch and click, or whatever the current tool does with it.

import { $, decimal } from "./dom.js";

const CLICK_SLACK = 4; // px that a pointer may move and still click.

/** A tool has `down`, `move`, `up` and `abort`, and perhaps `doubleClick`, which take points of the world. */
export function watchPointer(viewer) {
  const { camera } = viewer;
  const { canvas } = camera;
  const pointers = new Map();
  let tool = null; // The one that has this gesture.
  let travel = 0;

  function spotOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  function drag(from, to, anchor) {
    travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (travel <= CLICK_SLACK) return;
    if (anchor) {
      const [before, after] = [from, to].map(([x, y]) => Math.hypot(x - anchor[0], y - anchor[1]) || 1);
      camera.zoomBy(after / before, [(to[0] + anchor[0]) / 2, (to[1] + anchor[1]) / 2]);
    } else viewer.following = false;
    camera.pan((to[0] - from[0]) / pointers.size, (to[1] - from[1]) / pointers.size);
    viewer.redraw();
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, spotOf(event));
    tool?.abort(); // A second finger makes it a pinch.
    const alone = pointers.size === 1 && event.button === 0;
    tool = alone ? viewer.tool : null;
    travel = alone ? 0 : Infinity;
    tool?.down(camera.toWorld(spotOf(event)));
  };

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), spotOf(event)];
    $("cursor").textContent = camera
      .toWorld(to)
      .map((value) => decimal(value, 1))
      .join(", ");
    if (!from) return;
    pointers.set(event.pointerId, to);
    if (tool) tool.move(camera.toWorld(to));
    else
      drag(
        from,
        to,
        [...pointers.values()].find((spot) => spot !== to),
      );
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const point = camera.toWorld(spotOf(event));
    if (event.type === "pointercancel") tool?.abort();
    else if (tool) tool.up(point);
    else if (travel <= CLICK_SLACK) viewer.selectAt(point);
    tool = null;
  };

  canvas.onpointerleave = () => ($("cursor").textContent = "");
  canvas.ondblclick = (event) => viewer.tool?.doubleClick?.(camera.toWorld(spotOf(event)));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoomBy(wheelFactor(event), spotOf(event));
    viewer.redraw();
  };
}

/** A pinch on a trackpad comes as a wheel with the control key, in small steps. */
export function wheelFactor({ deltaY, deltaMode, ctrlKey }) {
  return Math.exp(-deltaY * (deltaMode ? 0.05 : ctrlKey ? 0.01 : 0.0015));
}
