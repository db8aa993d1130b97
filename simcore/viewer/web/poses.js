// Packed poses, unpacked a chunk at a time as they are needed. simcore/replay/poses.py packs them.

const STEPS = 256;
const BUDGET = 4_000_000; // Numbers kept unpacked; the chunks least lately used go first.
const CHUNK_COST = 200; // So that the many small chunks of a live play count too.

/** The index of the last item whose key is at most `value`, or -1. */
export function lastAtMost(items, value, key = (item) => item[0]) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpack({ tracks, planes, poses }) {
  const size = 3 * tracks.reduce((sum, [, , count]) => sum + count, 0);
  const bytes = await inflate(poses);
  if (bytes.length !== planes * size) throw new Error("the poses are of the wrong length");
  const values = new Float64Array(size);
  let at = 0;
  const column = (count) => {
    let [slope, value] = [0, 0];
    for (const end = at + count; at < end; at++) {
      let zigzag = 0; // It may pass 32 bits, so no shifts.
      for (let plane = planes - 1; plane >= 0; plane--) zigzag = zigzag * 256 + bytes[plane * size + at];
      slope += bytes[at] & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
      value += slope;
      values[at] = value / STEPS;
    }
    return values.subarray(at - count, at);
  };
  return tracks.map(([body, first, n]) => ({ body, first, x: column(n), y: column(n), angle: column(n) }));
}

const cost = (tracks) => tracks.reduce((sum, track) => sum + 3 * track.x.length, CHUNK_COST);

export class Poses {
  #chunks = [];
  #pending = new Map();
  #unpacked = new Map();
  #held = 0;

  add(chunks) {
    for (const chunk of chunks) this.#chunks.push(chunk);
  }

  /** Null if the poses between two ticks are at hand; or else a promise that they will be. */
  need(first, last) {
    const waits = [];
    for (const chunk of this.#between(first, last)) {
      const tracks = this.#unpacked.get(chunk);
      if (this.#unpacked.delete(chunk)) this.#unpacked.set(chunk, tracks);
      else waits.push(this.#pending.get(chunk) ?? this.#load(chunk));
    }
    return waits.length ? Promise.all(waits) : null;
  }

  /** From each body to its {x, y, angle}. */
  at(tick) {
    const poses = new Map();
    for (const { body, first, x, y, angle } of this.#tracks(tick, tick)) {
      const n = tick - first;
      if (n >= 0 && n < x.length) poses.set(body, { x: x[n], y: y[n], angle: angle[n] });
    }
    return poses;
  }

  /** From each body to the points that it passed. */
  trails(from, to) {
    const trails = new Map();
    for (const { body, first, x, y } of this.#tracks(from, to)) {
      if (!trails.has(body)) trails.set(body, []);
      const trail = trails.get(body);
      for (let n = Math.max(from - first, 0); n < x.length && first + n <= to; n++) trail.push([x[n], y[n]]);
    }
    return trails;
  }

  #between(first, last) {
    const [from, to] = [first, last].map((tick) => lastAtMost(this.#chunks, tick, (chunk) => chunk.first));
    return this.#chunks.slice(Math.max(from, 0), to + 1);
  }

  #tracks(first, last) {
    return this.#between(first, last).flatMap((chunk) => this.#unpacked.get(chunk) ?? []);
  }

  #load(chunk) {
    const keep = (tracks) => {
      this.#pending.delete(chunk);
      for (const [old, oldTracks] of this.#unpacked) {
        if (this.#held <= BUDGET) break;
        this.#unpacked.delete(old);
        this.#held -= cost(oldTracks);
      }
      this.#unpacked.set(chunk, tracks);
      this.#held += cost(tracks);
    };
    const refuse = () => {
      throw new Error(`The file is damaged: the poses from tick ${chunk.first} do not unpack.`);
    };
    this.#pending.set(chunk, unpack(chunk).then(keep, refuse));
    return this.#pending.get(chunk);
  }
}
