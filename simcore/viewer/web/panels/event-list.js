// The list of events.

/** @import { GameEvent, Timed } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { eventColour, eventDetail } from "../run/events.js";
import { $, buttonsIn, element, setText } from "../util/dom.js";
import { clamp, indexAtTick } from "../util/maths.js";

const PAGE = 40; // The list holds three times this many events, round the current one.

/** @param {Viewer} viewer */
export function mountEventList(viewer) {
  /** @type {{ events?: unknown, first?: number, count?: number }} */
  let listed = {};

  /** @param {Timed<GameEvent>} entry */
  function createRow([tick, event]) {
    const button = element(
      "button",
      { onclick: () => viewer.pauseAt(tick), title: JSON.stringify(event) },
      element("time", {}, String(tick)),
      element("i", { style: `background: ${eventColour(event)}` }),
      element("b", {}, event.type),
      element("span", {}, eventDetail(event)),
    );
    return element("li", {}, button);
  }

  viewer.onDraw.push(() => {
    const { events } = viewer.run;
    const latest = indexAtTick(events, viewer.tick);
    const first = clamp((Math.floor(latest / PAGE) - 1) * PAGE, 0, events.length);
    const rows = events.slice(first, first + 3 * PAGE);
    if (listed.events !== events || listed.first !== first || listed.count !== rows.length) {
      const none = element("li", { className: "dim", style: "padding: 0 6px" }, "None");
      $("events").replaceChildren(...(rows.length ? rows.map(createRow) : [none]));
      listed = { events, first, count: rows.length };
    }
    const range = rows.length < events.length ? `${first + 1} to ${first + rows.length} of ` : "";
    setText($("event-count"), `${range}${events.length || ""}`);
    for (const [n, button] of buttonsIn($("events")).entries()) {
      button.classList.toggle("ahead", rows[n][0] > viewer.tick);
      button.ariaCurrent = String(rows[n][0] === events[latest]?.[0]);
    }
  });
}
