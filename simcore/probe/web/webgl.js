// Skips WebGL's drawing where nobody will see it. With no engine to read, a hash of its calls is the picture.

import { drawing, draws, layerOf, noteRead } from "./canvas.js";
import { assetOf, digest, mix } from "./looks.js";
import { held, job, wrap } from "./patch.js";

const DRAWS = "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced";
const ONLY_FOR_DRAWS = "bindSampler bindBufferRange bindBufferBase vertexAttribPointer flush";

/** `hashes` is off once an engine is found. `shows` is whether a screenshot may soon be taken. */
export const webgl = { hashes: true, shows: true };

/** @typedef {{ hash: number, tick: number, offScreen: boolean, bound: Record<number, object> }} Calls */
/** For each canvas, the calls so far, and the last tick that drew. @type {WeakMap<object, Calls>} */
export const glCalls = new WeakMap();

/** A hash of what each texture, buffer and shader holds. @type {WeakMap<object, number>} */
const contents = new WeakMap();
const isReal = job.play || job.reads_pixels;

/** @param {any} gl @returns {Calls} */
const callsOf = (gl) => held(glCalls, gl.canvas, () => ({ hash: 0, tick: -1, offScreen: false, bound: {} }));

/** @param {any} value */
const contentOf = (value) =>
  value instanceof ArrayBuffer
    ? new Uint8Array(value)
    : value?.width
      ? assetOf(value)[1]
      : (contents.get(value) ?? value);

for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
  const uniforms = Object.keys(prototype).filter(
    (name) => name.startsWith("uniform") && !name.includes("Block"),
  );
  wrap(
    prototype,
    `${uniforms.join(" ")} bufferSubData clearColor blendFunc blendFuncSeparate scissor useProgram`,
    (real, gl, args, name) => {
      if (webgl.hashes) callsOf(gl).hash = mix(callsOf(gl).hash, args.map(contentOf));
      if (draws || !/^(uniform|buffer)/.test(name)) real.apply(gl, args);
    },
  );
  wrap(prototype, "bindTexture bindBuffer bindFramebuffer", (real, gl, [target, object], name) => {
    real.call(gl, target, object);
    const calls = callsOf(gl);
    if (name === "bindFramebuffer") calls.offScreen = Boolean(object);
    calls.bound[target] = object;
    if (webgl.hashes) calls.hash = mix(calls.hash, contents.get(object));
  });
  wrap(prototype, "bufferData texImage2D texSubImage2D", (real, gl, args, name) => {
    if (draws || name !== "texSubImage2D") real.apply(gl, args);
    const [calls, object] = [callsOf(gl), callsOf(gl).bound[args[0]]];
    if (!webgl.hashes || !object) return;
    contents.set(
      object,
      mix(name === "texSubImage2D" ? (contents.get(object) ?? 0) : 0, digest(args.map(contentOf))) >>> 8,
    );
    calls.hash = mix(calls.hash, contents.get(object));
  });
  wrap(prototype, "shaderSource attachShader", (real, gl, [object, part]) => {
    real.call(gl, object, part);
    contents.set(object, mix(contents.get(object) ?? 0, contentOf(part)) >>> 8);
  });
  wrap(prototype, DRAWS, (real, gl, args) => {
    const [calls, layer] = [callsOf(gl), layerOf(gl.canvas)];
    if (isReal || (job.pictures && (webgl.shows || calls.offScreen))) real.apply(gl, args);
    else layer.isStale = true;
    calls.tick = drawing.tick;
    if (webgl.hashes) calls.hash = mix(calls.hash, args);
  });
  if (!draws) wrap(prototype, ONLY_FOR_DRAWS, () => {});
  wrap(prototype, "readPixels", (real, gl, args) => noteRead(gl.canvas) ?? real.apply(gl, args));
}
wrap(HTMLCanvasElement.prototype, "getContext", (real, canvas, [kind, options]) =>
  real.call(
    canvas,
    kind,
    job.pictures && kind.includes("webgl") ? { ...options, preserveDrawingBuffer: true } : options,
  ),
);
