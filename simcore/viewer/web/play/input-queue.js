// Collects the input for the next tick, and keeps the script's keys in step with the player's fingers.

/** @import { GameKey, Input } from "../types.js" */

/** @param {GameKey} key */
const idOf = ({ key, who }) => JSON.stringify([key.toLowerCase(), who ?? null]);

/** @param {"press" | "release"} action @param {GameKey} key @returns {Input} */
const keyInput = (action, { key, who }) => ({ [action]: key, ...(who && { who }) });

export class InputQueue {
  /** @type {Map<string, GameKey>} The keys that the player holds. */ #down = new Map();
  /** @type {Map<string, GameKey>} Those that the script holds. */ #scripted = new Map();
  /** @type {Input[]} */ queued = [];
  #hasAbandonedStroke = false;

  get isAnyKeyDown() {
    return this.#down.size > 0;
  }

  /** Notes that a key is down. Returns its input, or null if it was down already. @param {GameKey} key */
  press(key) {
    if (this.#down.has(idOf(key))) return null;
    this.#down.set(idOf(key), key);
    return keyInput("press", key);
  }

  /** @param {GameKey} key */
  release(key) {
    if (this.#down.delete(idOf(key))) this.push(keyInput("release", key));
  }

  releaseAll() {
    for (const key of this.#down.values()) this.release(key);
  }

  /** @param {Input} input */
  push(input) {
    this.queued.push(input);
  }

  clear() {
    this.queued = [];
  }

  /** Takes up a script where it ends, perhaps with keys held or in the middle of a stroke. @param {Input[]} script */
  continueFrom(script) {
    this.#scripted.clear();
    for (const input of script) this.#track(input);
    this.#hasAbandonedStroke = script.findLast(({ pen }) => pen && pen !== "move")?.pen === "down";
  }

  /** Returns the input for the next tick. */
  take() {
    /** @type {Input[]} */
    const inputs = this.#hasAbandonedStroke ? [{ pen: "abort" }] : [];
    this.#hasAbandonedStroke = false;
    for (const input of this.queued.splice(0)) inputs.push(...this.#track(input));
    for (const [id, key] of this.#scripted) {
      if (!this.#down.has(id)) inputs.push(...this.#track(keyInput("release", key)));
    }
    for (const [id, key] of this.#down) {
      if (!this.#scripted.has(id)) inputs.push(...this.#track(keyInput("press", key)));
    }
    return inputs;
  }

  /** Notes what an input does to the script's keys, and returns the inputs that have its effect. @param {Input} input */
  #track(input) {
    const name = input.press ?? input.release;
    if (name === undefined) return [input];
    const key = { key: name, who: input.who };
    const wasHeld = this.#scripted.delete(idOf(key));
    if (input.release) return wasHeld ? [input] : [];
    this.#scripted.set(idOf(key), key);
    return wasHeld ? [keyInput("release", key), input] : [input];
  }
}
