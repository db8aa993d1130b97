// Packed poses, unpacked a chunk at a time as they are needed. simcore/replay/poses.py packs them.

/** @import { Point, Pose, PoseChunk } from "../types.js" */
/** @typedef {{ body: string, first: number, x: Float64Array, y: Float64Array, angle: Float64Array }} Track */

import { bisect } from "../util/maths.js";

const STEPS_PER_UNIT = 256;
const CACHE_SIZE = 4_000_000; // Numbers kept unpacked; the least recently used chunks go first.
const CHUNK_OVERHEAD = 200; // So that the many small chunks of a live play count too.

/** @param {string} base64 */
function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return bytes;
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function inflate(bytes) {
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {PoseChunk} chunk @returns {Promise<Track[]>} */
async function unpack({ tracks, planes, poses, isCompressed }) {
  const size = 3 * tracks.reduce((sum, [, , count]) => sum + count, 0);
  const bytes = isCompressed ? await inflate(decodeBase64(poses)) : decodeBase64(poses);
  if (bytes.length !== planes * size) throw new Error("the poses are of the wrong length");
  const values = new Float64Array(size);
  let at = 0;
  /** @param {number} count */
  const column = (count) => {
    let [slope, value] = [0, 0];
    for (const end = at + count; at < end; at++) {
      let zigzag = 0; // It may pass 32 bits, so no shifts.
      for (let plane = planes - 1; plane >= 0; plane--) zigzag = zigzag * 256 + bytes[plane * size + at];
      slope += bytes[at] & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
      value += slope;
      values[at] = value / STEPS_PER_UNIT;
    }
    return values.subarray(at - count, at);
  };
  return tracks.map(([body, first, n]) => ({ body, first, x: column(n), y: column(n), angle: column(n) }));
}

/** @param {Track[]} tracks */
const sizeOf = (tracks) => tracks.reduce((sum, track) => sum + 3 * track.x.length, CHUNK_OVERHEAD);

export class PoseStore {
  /** @type {PoseChunk[]} */ #chunks = [];
  /** @type {Map<PoseChunk, Promise<void>>} */ #loading = new Map();
  /** @type {Map<PoseChunk, Track[]>} */ #cache = new Map();
  #cached = 0;

  /** @param {PoseChunk[]} chunks */
  add(chunks) {
    for (const chunk of chunks) this.#chunks.push(chunk);
  }

  /**
   * Unpacks the poses between two ticks. Returns null if they are ready, or else a promise.
   * @param {number} first @param {number} last
   */
  load(first, last) {
    const pending = [];
    for (const chunk of this.#chunksBetween(first, last)) {
      const tracks = this.#cache.get(chunk);
      this.#cache.delete(chunk);
      if (tracks) this.#cache.set(chunk, tracks);
      else pending.push(this.#loading.get(chunk) ?? this.#loadChunk(chunk));
    }
    return pending.length ? Promise.all(pending) : null;
  }

  /** Returns each body's pose at a tick. @param {number} tick */
  at(tick) {
    /** @type {Map<string, Pose>} */
    const poses = new Map();
    for (const { body, first, x, y, angle } of this.#tracksBetween(tick, tick)) {
      const n = tick - first;
      if (n >= 0 && n < x.length) poses.set(body, { x: x[n], y: y[n], angle: angle[n] });
    }
    return poses;
  }

  /** Returns the points that each body passed between two ticks. @param {number} from @param {number} to */
  trails(from, to) {
    /** @type {Map<string, Point[]>} */
    const trails = new Map();
    for (const { body, first, x, y } of this.#tracksBetween(from, to)) {
      const trail = trails.get(body) ?? [];
      trails.set(body, trail);
      for (let n = Math.max(from - first, 0); n < x.length && first + n <= to; n++) trail.push([x[n], y[n]]);
    }
    return trails;
  }

  /** @param {number} first @param {number} last */
  #chunksBetween(first, last) {
    const [from, to] = [first, last].map((tick) => bisect(this.#chunks, tick, (chunk) => chunk.first));
    return this.#chunks.slice(Math.max(from, 0), to + 1);
  }

  /** @param {number} first @param {number} last */
  #tracksBetween(first, last) {
    return this.#chunksBetween(first, last).flatMap((chunk) => this.#cache.get(chunk) ?? []);
  }

  /** @param {PoseChunk} chunk */
  #loadChunk(chunk) {
    const loading = unpack(chunk).then(
      (tracks) => this.#store(chunk, tracks),
      () => {
        throw new Error(`The file is damaged: the poses from tick ${chunk.first} do not unpack.`);
      },
    );
    this.#loading.set(chunk, loading);
    return loading;
  }

  /** @param {PoseChunk} chunk @param {Track[]} tracks */
  #store(chunk, tracks) {
    this.#loading.delete(chunk);
    for (const [old, oldTracks] of this.#cache) {
      if (this.#cached <= CACHE_SIZE) break;
      this.#cache.delete(old);
      this.#cached -= sizeOf(oldTracks);
    }
    this.#cache.set(chunk, tracks);
    this.#cached += sizeOf(tracks);
  }
}
