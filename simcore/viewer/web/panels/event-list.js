// The list of events. It holds only the rows in view, and scrolls with the tick unless the pointer is on it.

/** @import { GameEvent, Timed } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { eventColour, eventDetail } from "../run/events.js";
import { $, element, setText } from "../util/dom.js";
import { indexAtTick } from "../util/maths.js";

const SPARE_ROWS = 10; // Above and below those in view.

export class EventList {
  #scroller = $("event-scroller");
  /** @type {Map<number, HTMLElement>} By the event's index. */ #rows = new Map();
  /** @type {unknown} */ #events = null;
  #isHovered = false;
  #followed = NaN; // The index of the event that was last scrolled to.

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.#scroller.onscroll = () => this.#update();
    for (const type of ["pointerenter", "pointerleave"]) {
      this.#scroller.addEventListener(type, () => {
        this.#isHovered = type === "pointerenter";
      });
    }
    viewer.onDraw.push(() => this.#update());
  }

  #update() {
    const { run, tick } = this.viewer;
    const [{ events }, scroller] = [run, this.#scroller];
    const rowHeight = Number.parseFloat(getComputedStyle(scroller).getPropertyValue("--row"));
    if (this.#events !== events) this.#keepRows(0, 0);
    this.#events = events;
    setText($("event-count"), String(events.length || "none"));
    $("events").style.height = `${events.length * rowHeight}px`;
    const latest = indexAtTick(events, tick);
    if (latest !== this.#followed && !this.#isHovered) {
      scroller.scrollTop = (latest + 0.5) * rowHeight - scroller.clientHeight / 2;
    }
    this.#followed = latest;
    const first = Math.max(Math.floor(scroller.scrollTop / rowHeight) - SPARE_ROWS, 0);
    const end = Math.min(
      first + Math.ceil(scroller.clientHeight / rowHeight) + 2 * SPARE_ROWS,
      events.length,
    );
    this.#keepRows(first, end);
    for (let index = end - 1; index >= first; index--) {
      const row = this.#rows.get(index) ?? this.#addRow(index, events[index]);
      row.classList.toggle("ahead", events[index][0] > tick);
      row.ariaCurrent = String(events[index][0] === events[latest]?.[0]);
    }
  }

  /** @param {number} first @param {number} end */
  #keepRows(first, end) {
    for (const [index, row] of this.#rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#rows.delete(index);
    }
  }

  /** Adds a row before the next one, so that Tab takes them in order. @param {number} index @param {Timed<GameEvent>} entry */
  #addRow(index, [tick, event]) {
    const button = element(
      "button",
      { onclick: () => this.viewer.pauseAt(tick), title: JSON.stringify(event) },
      element("time", {}, String(tick)),
      element("i", { style: `background: ${eventColour(event)}` }),
      element("b", {}, event.type),
      element("span", {}, eventDetail(event)),
    );
    const row = element("li", { style: `top: calc(${index} * var(--row))` }, button);
    $("events").insertBefore(row, this.#rows.get(index + 1) ?? null);
    this.#rows.set(index, row);
    return row;
  }
}
