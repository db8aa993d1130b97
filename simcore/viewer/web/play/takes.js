// The play in hand, and the unsaved ones that a restart or a rewind has put aside. They last through a reload.

/** @import { Input, Point } from "../types.js" */
/**
 * @typedef {object} Take All that is needed to play the same again.
 * @property {Input[]} script Each input has its tick.
 * @property {number} ticks
 * @property {Input[]} waiting Placements for when the clock next starts.
 * @property {Point | null} hero Where the player has put the hero, in a level that has none.
 * @property {boolean} isSaved
 */

import { restore, storeOnLeaving } from "../util/storage.js";

const MAX_DISCARDED = 100;

/** @param {Point | null} hero @returns {Take} */
const emptyTake = (hero) => ({ script: [], ticks: 0, waiting: [], hero, isSaved: false });

/** @param {Take} take */
const isWorthKeeping = ({ script, waiting, isSaved }) =>
  waiting.length > 0 || (script.length > 0 && !isSaved);

export class Takes {
  current = restore("play", emptyTake(null));
  /** @type {Take[]} The newest last. */ discarded = restore("discarded plays", []);

  constructor() {
    storeOnLeaving("play", () => this.current);
    storeOnLeaving("discarded plays", () => this.discarded);
  }

  /** Adds the inputs of one step. @param {number} tick @param {Input[]} inputs */
  record(tick, inputs) {
    this.current.script.push(...inputs.map((input) => ({ tick, ...input })));
    Object.assign(this.current, { ticks: tick + 1, isSaved: false });
  }

  /** Ends the play at a tick. The longer one is put aside. @param {number} ticks */
  truncate(ticks) {
    this.#putAside({ ...this.current, waiting: [] });
    const script = this.current.script.filter(({ tick = 0 }) => tick < ticks);
    Object.assign(this.current, { script, ticks });
  }

  /** Starts an empty play. Returns whether an unsaved one was put aside. @param {Point | null} hero */
  startNew(hero) {
    const kept = this.#putAside(this.current);
    this.current = emptyTake(hero);
    return kept;
  }

  /** Keeps a play for Recover, and tells whether it was worth that. @param {Take} take */
  #putAside(take) {
    if (isWorthKeeping(take)) this.discarded = [...this.discarded, take].slice(-MAX_DISCARDED);
    return isWorthKeeping(take);
  }

  /** Takes up the newest discarded play. The one in hand goes to the back of the list. */
  recover() {
    const take = this.discarded.pop();
    if (!take) return;
    if (isWorthKeeping(this.current)) this.discarded.unshift(this.current);
    this.current = take;
  }
}
