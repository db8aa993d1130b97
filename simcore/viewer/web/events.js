// The list of events, and how an event is worded and coloured.

import { $, clamp, element, palette, setText } from "./dom.js";
import { lastAtMost } from "./poses.js";

const PAGE = 40; // The list holds three times this many events, round the current one.

const { goal, hazard, pickup, zone } = palette.roles;
const COLOURS = new Map([
  ["won", goal],
  ["lost", hazard],
  ["crushed", hazard],
  ["out", hazard],
  ["stroke_refused", hazard],
  ["stroke_added", palette.ink],
  ["pickup", pickup],
  ["touch", zone],
  ["jump", palette.joint],
  ["land", palette.guide],
]);

export const eventColour = (event) => COLOURS.get(event.type) ?? palette.markers[3];

export function eventDetail({ body, bodies, reason }) {
  return [body, bodies, reason]
    .flat()
    .filter((word) => typeof word === "string")
    .join(", ");
}

export class EventList {
  #shown = {};

  constructor(seek) {
    this.seek = seek;
  }

  show({ events }, tick) {
    const latest = lastAtMost(events, tick);
    const first = clamp((Math.floor(latest / PAGE) - 1) * PAGE, 0, events.length);
    const rows = events.slice(first, first + 3 * PAGE);
    const old = this.#shown;
    if (old.events !== events || old.first !== first || old.count !== rows.length) {
      const none = element("li", { className: "dim", style: "padding: 0 6px" }, "None");
      $("events").replaceChildren(...(rows.length ? rows.map((row) => this.#row(...row)) : [none]));
      this.#shown = { events, first, count: rows.length };
    }
    const part = rows.length < events.length ? `${first + 1} to ${first + rows.length} of ` : "";
    setText($("event-count"), `${part}${events.length || ""}`);
    rows.forEach(([when], n) => {
      const button = $("events").children[n].firstChild;
      button.classList.toggle("ahead", when > tick);
      button.ariaCurrent = when === events[latest]?.[0];
    });
  }

  #row(tick, event) {
    const dot = element("i");
    dot.style.background = eventColour(event);
    const words = [element("b", {}, event.type), element("span", {}, eventDetail(event))];
    const properties = { onclick: () => this.seek(tick), title: JSON.stringify(event) };
    return element("li", {}, element("button", properties, element("time", {}, tick), dot, ...words));
  }
}
