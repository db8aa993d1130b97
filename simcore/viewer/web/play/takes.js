// The play in hand, and the unsaved ones that Restart has put aside. They last through a reload.

/** @import { Input, Point } from "../types.js" */
/**
 * @typedef {object} Take All that is needed to play the same again.
 * @property {Input[]} script Each input has its tick.
 * @property {number} ticks
 * @property {Point | null} hero Where the player has put the hero, in a level that has none.
 * @property {boolean} isSaved
 */

import { restore, storeOnLeaving } from "../util/storage.js";

const MAX_DISCARDED = 10;

/** @param {Point | null} hero @returns {Take} */
const emptyTake = (hero) => ({ script: [], ticks: 0, hero, isSaved: false });

/** @param {Take} take */
const isWorthKeeping = ({ script, isSaved }) => script.length > 0 && !isSaved;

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

  /** Drops all that comes after a tick. @param {number} ticks */
  truncate(ticks) {
    const script = this.current.script.filter(({ tick = 0 }) => tick < ticks);
    Object.assign(this.current, { script, ticks });
  }

  /** Starts an empty play. Returns whether an unsaved one was put aside. @param {Point | null} hero */
  startNew(hero) {
    const kept = isWorthKeeping(this.current);
    if (kept) this.discarded = [...this.discarded, this.current].slice(-MAX_DISCARDED);
    this.current = emptyTake(hero);
    return kept;
  }

  /** Takes up the newest discarded play. The one in hand goes to the back of the list. */
  recover() {
    const take = this.discarded.pop();
    if (!take) return;
    if (isWorthKeeping(this.current)) this.discarded.unshift(this.current);
    this.current = take;
  }
}
