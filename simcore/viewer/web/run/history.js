// The history of named values, by their owner: a body's id, or null for the world.

/** @import { EncodedSeries } from "../types.js" */
/** @typedef {{ ticks: number[], values: unknown[] }} Series The changes of one value. After null it is gone. */

import { bisect } from "../util/maths.js";

/** Returns the index of a series' last change at or before a tick, or -1. @param {Series} series @param {number} tick */
export const changeAt = ({ ticks }, tick) => bisect(ticks, tick, (when) => when);

export class History {
  /** @type {Map<string | null, Map<string, Series>>} */ owners = new Map();

  /** @param {EncodedSeries[]} encoded */
  extend(encoded) {
    for (const [owner, name, ticks, values] of encoded) {
      const table = this.owners.get(owner) ?? new Map();
      const series = table.get(name) ?? { ticks: [], values: [] };
      this.owners.set(owner, table.set(name, series));
      for (const tick of ticks) series.ticks.push(tick);
      for (const value of values) series.values.push(value);
    }
  }

  /** @param {string | null} owner @param {string} name */
  seriesOf(owner, name) {
    return this.owners.get(owner)?.get(name);
  }

  /** Returns a value at a tick, or null. @param {string | null} owner @param {string} name @param {number} tick */
  valueAt(owner, name, tick) {
    const series = this.seriesOf(owner, name);
    return series?.values[changeAt(series, tick)] ?? null;
  }

  /** Returns all that an owner has at a tick, by name. @param {string | null} owner @param {number} tick */
  tableAt(owner, tick) {
    /** @type {Map<string, unknown>} */
    const table = new Map();
    for (const [name, series] of this.owners.get(owner) ?? []) {
      const value = series.values[changeAt(series, tick)] ?? null;
      if (value !== null) table.set(name, value);
    }
    return table;
  }
}
