// Lists the stored replays, newest first, and compares the two that are selected.

/** @import { Summary } from "./types.js" */

import { $, element, setText } from "../util/dom.js";
import { call, messageOf, urlOf } from "./client.js";
import { outcomeChip, replayLinks, titleOf } from "./summary.js";

const PAGE_SIZE = 50;

export class ReplayList {
  /** @type {Summary[]} At most two, in the order that they were selected. */
  #chosen = [];
  #next = "";
  #latestRequest = 0;

  constructor() {
    $("refresh").onclick = () => this.refresh();
    $("more").onclick = () => this.#load(this.#next);
    $("compare").onclick = () => {
      const [first, second] = this.#chosen;
      open(urlOf(`/v1/replays/${first.id}/view`, { other: second.id }));
    };
    this.#showChosen();
  }

  refresh() {
    return this.#load("");
  }

  /** @param {string} after Where to go on from, or nothing to start again. */
  async #load(after) {
    const request = ++this.#latestRequest;
    try {
      const [{ replays, next }, usage] = await Promise.all([
        call(urlOf("/v1/replays", { order: "newest", limit: String(PAGE_SIZE), after })),
        call(urlOf("/v1/store")),
      ]);
      if (request !== this.#latestRequest) return;
      if (!after) $("replays").replaceChildren();
      $("replays").append(...replays.map((/** @type {Summary} */ summary) => this.#row(summary)));
      this.#next = next;
      $("more").hidden = !next;
      const isEmpty = !$("replays").children.length;
      setText($("usage"), `${isEmpty ? "None yet. " : ""}${describeUsage(usage)}`);
      $("usage").className = "";
      this.#showChosen();
    } catch (error) {
      setText($("usage"), messageOf(error));
      $("usage").className = "other";
    }
  }

  /** @param {Summary} summary */
  #row(summary) {
    const { id, name, level, stored } = summary;
    const box = element("input", { type: "checkbox", value: id });
    box.onchange = () => {
      const others = this.#chosen.filter((other) => other.id !== id);
      this.#chosen = box.checked ? [...others, summary].slice(-2) : others;
      this.#showChosen();
    };
    const facts = [new Date(stored).toLocaleString(), `level\u00a0${level.slice(0, 8)}`];
    if (name) facts.push(`id\u00a0${id.slice(0, 8)}`);
    const words = element("span", {}, titleOf(summary), element("small", {}, facts.join(" \u00b7 ")));
    const label = element("label", {}, box, words);
    return element("li", { className: "row" }, label, outcomeChip(summary), replayLinks(summary));
  }

  #showChosen() {
    for (const box of $("replays").querySelectorAll("input")) {
      box.checked = this.#chosen.some(({ id }) => id === box.value);
    }
    const [first, second] = this.#chosen.map(titleOf);
    $("compare").toggleAttribute("disabled", !second);
    setText($("chosen"), first ? `${first} and ${second ?? "one more"}` : "Select two replays");
  }
}

/** @param {{ used: number, quota: number | null }} usage */
function describeUsage({ used, quota }) {
  return `The store holds ${formatSize(used)}${quota ? ` of its ${formatSize(quota)}` : ""}.`;
}

/** @param {number} bytes */
function formatSize(bytes) {
  const [size, unit] = bytes < 2 ** 20 ? [bytes / 2 ** 10, "kB"] : [bytes / 2 ** 20, "MB"];
  return `${size.toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}
