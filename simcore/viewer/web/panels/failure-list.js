// A test report's list of failures, grouped by cause.

/** @import { Case } from "../types.js" */

import { $, buttonsIn, element, setChip, setPath } from "../util/dom.js";

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Case[]} cases Those with one cause are next to each other. @param {(index: number) => void} open */
export function listFailures(cases, open) {
  const list = $("cases");
  list.hidden = false;
  list.append(element("h2", {}, counted(cases.length, "failure")));
  for (const [index, { title, cause, kinds = [] }] of cases.entries()) {
    if (cause && cause !== cases[index - 1]?.cause) {
      const count = cases.filter((other) => other.cause === cause).length;
      list.append(element("h3", { title: cause }, element("span", {}, `${counted(count, "test")}: `), cause));
    }
    const name = element("span", { className: "name" });
    setPath(name, title);
    const chips = kinds.map((kind) => {
      const chip = element("span", { className: "chip" });
      setChip(chip, kind, kind);
      return chip;
    });
    list.append(
      element(
        "button",
        { onclick: () => open(index), title },
        name,
        element("span", { className: "row" }, ...chips),
      ),
    );
  }
}

/** @param {number} index */
export function markCurrentFailure(index) {
  const buttons = buttonsIn($("cases"));
  for (const [n, button] of buttons.entries()) button.ariaCurrent = String(n === index);
  buttons[index]?.scrollIntoView({ block: "nearest" });
}
