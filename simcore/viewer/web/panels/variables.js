// The variables of the selected body and of the world. A click on one gives it a row on the timeline.

/** @import { Scene } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */
/** @typedef {{ owner: string | null, name: string, text: string, differs: boolean }} Entry */

import { $, element, setPressed, setText } from "../util/dom.js";
import { formatValue, variableName } from "../util/format.js";

const MAX_LISTED = 60;
const MIN_FOR_FILTER = 12;
const PLOTTED_AT_FIRST = 3;

/** @param {Viewer} viewer */
export function mountVariables(viewer) {
  const list = $("variable-list");
  /** @type {Entry[]} */
  let entries = [];

  /** @param {number} index */
  function togglePlot(index) {
    const { owner, name } = entries[index];
    const key = variableName(owner, name);
    if (!viewer.plotted.delete(key)) viewer.plotted.set(key, [owner, name]);
    viewer.redraw();
  }

  /** @param {number} index */
  function createRow(index) {
    const properties = { onclick: () => togglePlot(index), title: "Show it on the timeline" };
    return element("button", properties, element("span"), element("b"));
  }

  $("variable-filter").oninput = () => viewer.redraw();
  viewer.onLoad.push((isSameLevel) => isSameLevel || choosePlots(viewer));
  viewer.onDraw.push((scene) => {
    const filter = $("variable-filter").value.toLowerCase();
    const all = [...(viewer.selection ? [viewer.selection.body] : []), null].flatMap((owner) =>
      entriesOf(owner, scene),
    );
    const matching = all.filter(({ name }) => name.toLowerCase().includes(filter));
    entries = matching.sort((a, b) => Number(b.differs) - Number(a.differs)).slice(0, MAX_LISTED);
    $("variables").hidden = !viewer.run.variables.owners.size;
    $("variable-filter").hidden = !filter && all.length < MIN_FOR_FILTER;
    setText($("variable-count"), entries.length < all.length ? `${entries.length} of ${all.length}` : "");
    while (list.children.length > entries.length) list.lastElementChild?.remove();
    for (const [index, { owner, name, text, differs }] of entries.entries()) {
      const row = list.children[index] ?? list.appendChild(createRow(index));
      setText(row.children[0], variableName(owner, name));
      setText(row.children[1], text);
      setPressed(row, viewer.plotted.has(variableName(owner, name)));
      row.classList.toggle("differs", differs);
    }
  });
}

/** @param {string | null} owner @param {Scene} scene @returns {Entry[]} */
function entriesOf(owner, { frame, ghost }) {
  const others = ghost?.run.variables.tableAt(owner, ghost.tick);
  return [...frame.run.variables.tableAt(owner, frame.tick)].map(([name, value]) => {
    const [own, other] = [formatValue(value), formatValue(others?.get(name) ?? value)];
    return {
      owner,
      name,
      text: own === other ? own : `${own} (${ghost?.run.name}: ${other})`,
      differs: own !== other,
    };
  });
}

/** Plots the variable that differs first, and those of the world that change most rarely. @param {Viewer} viewer */
function choosePlots({ run, live, comparison, plotted, panes }) {
  const { body = null, field = "" } = comparison?.first ?? {};
  plotted.clear();
  if (field.startsWith("vars.")) plotted.set(variableName(body, field.slice(5)), [body, field.slice(5)]);
  if (panes.isPaired) return; // Two pictures need the room.
  const changing = [...(run.variables.owners.get(null) ?? [])].filter(
    ([, { ticks }]) => live || ticks.length > 1,
  );
  changing.sort(([, a], [, b]) => a.ticks.length - b.ticks.length);
  for (const [name] of changing.slice(0, PLOTTED_AT_FIRST)) plotted.set(name, [null, name]);
}
