// Stored runs: one case for `simcore view`, or a list of them for a report. The address names the place.

import { $, copy, element, notice, setChip, setLines, setText } from "./dom.js";
import { Run } from "./run.js";

export function showCases(viewer, cases, isReport) {
  let current = null;

  function open(number) {
    current = number;
    const { title, text, run, ghost, comparison } = cases[number];
    setText($("title"), title);
    setLines($("explanation"), text);
    setChip($("verdict"), comparison && `verdict: ${comparison.verdict}`, comparison?.verdict);
    notice(run ? null : text);
    $("outcome").hidden = $("first").hidden = true;
    $("comparison").hidden = !text;
    $("comparison").querySelector("h2").firstChild.textContent = ghost ? "Comparison" : "Failure";
    $("sides").hidden = $("swap").hidden = !ghost;
    $("cases")
      .querySelectorAll("button")
      .forEach((button, n) => (button.ariaCurrent = n === number));
    viewer.load({ run: run && new Run(run), ghost: ghost && new Run(ghost), comparison });
  }

  function address() {
    const place = new URLSearchParams(isReport ? { case: current + 1 } : {});
    if (viewer.run) place.set("tick", viewer.tick);
    if (viewer.run && viewer.selected) place.set("body", viewer.selected.body);
    return `#${place}`;
  }

  function followAddress() {
    const place = new URLSearchParams(location.hash.slice(1));
    const number = cases[place.get("case") - 1] ? place.get("case") - 1 : 0;
    if (number !== current) open(number);
    if (!viewer.run) return;
    if (/^\d+$/.test(place.get("tick"))) viewer.goTo(Number(place.get("tick")));
    if (place.has("body")) viewer.select({ body: place.get("body") }, viewer.following);
  }

  if (!cases.length) {
    $("link").hidden = true;
    return notice("Nothing failed.");
  }
  if (isReport) {
    $("cases").hidden = false;
    $("cases").append(element("h2", {}, `${cases.length} failure${cases.length === 1 ? "" : "s"}`));
    cases.forEach(({ title, comparison }, number) => {
      const chip = element("span", { className: "chip" });
      setChip(chip, comparison?.verdict, comparison?.verdict);
      const onclick = () => {
        open(number);
        history.replaceState(null, "", address());
      };
      $("cases").append(
        element("button", { onclick, title }, element("span", { className: "name" }, title), chip),
      );
    });
  }

  let timer; // Browsers limit how often the address may change.
  viewer.onsettle = () => {
    clearTimeout(timer);
    const seen = location.hash;
    timer = setTimeout(() => seen === location.hash && history.replaceState(null, "", address()), 300);
  };
  $("link").onclick = () => copy(new URL(address(), location.href).href, "a link to this place");
  addEventListener("hashchange", followAddress);
  followAddress();
}
