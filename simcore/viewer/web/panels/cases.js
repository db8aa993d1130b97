// Opens stored runs: one case for `simcore view`, or a list of them for a report. The URL names the place.

/** @import { Case } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { Run } from "../run/run.js";
import { $, buttonsIn, element, setChip, setTerminalText, setText } from "../util/dom.js";
import { copyText, showNotice } from "../util/messages.js";

const URL_DELAY = 300; // ms. Browsers limit how often the URL may change.

export class Cases {
  #current = -1;
  #urlTimer = 0;

  /** @param {Viewer} viewer @param {Case[]} cases @param {boolean} isReport */
  constructor(viewer, cases, isReport) {
    this.viewer = viewer;
    this.cases = cases;
    this.isReport = isReport;
    if (!cases.length) {
      $("link").hidden = true;
      showNotice("Nothing failed.");
      return;
    }
    if (isReport) this.#listFailures();
    viewer.onDraw.push(() => viewer.playing || this.#writeUrlSoon());
    addEventListener("hashchange", () => this.#readUrl());
    this.#readUrl();
  }

  copyLink() {
    copyText(new URL(this.#fragment(), location.href).href, "a link to this place");
  }

  /** @param {number} index */
  #open(index) {
    const { title, text, run, ghost, comparison } = this.cases[index];
    this.#current = index;
    setText($("title"), title);
    setTerminalText($("explanation"), text);
    setChip($("verdict"), comparison && `verdict: ${comparison.verdict}`, comparison?.verdict);
    setText($("comparison-title"), ghost ? "Comparison" : "Failure");
    showNotice(run ? null : text);
    for (const id of ["outcome", "first"]) $(id).hidden = true;
    for (const id of ["sides", "swap"]) $(id).hidden = !ghost;
    $("comparison").hidden = !text;
    for (const [n, button] of buttonsIn($("cases")).entries()) button.ariaCurrent = String(n === index);
    this.viewer.load({ run: new Run(run), ghost: ghost && new Run(ghost), comparison });
  }

  #listFailures() {
    const count = this.cases.length;
    const buttons = this.cases.map(({ title, comparison }, index) => {
      const chip = element("span", { className: "chip" });
      setChip(chip, comparison?.verdict, comparison?.verdict);
      const onclick = () => {
        this.#open(index);
        history.replaceState(null, "", this.#fragment());
      };
      return element("button", { onclick, title }, element("span", { className: "name" }, title), chip);
    });
    $("cases").hidden = false;
    $("cases").append(element("h2", {}, `${count} failure${count === 1 ? "" : "s"}`), ...buttons);
  }

  /** Returns the URL fragment that names what is shown. */
  #fragment() {
    const { run, tick, selection } = this.viewer;
    const place = new URLSearchParams(this.isReport ? { case: String(this.#current + 1) } : {});
    if (!run.isEmpty) place.set("tick", String(tick));
    if (selection) place.set("body", selection.body);
    return `#${place}`;
  }

  #writeUrlSoon() {
    const { hash } = location;
    const write = () => hash === location.hash && history.replaceState(null, "", this.#fragment());
    clearTimeout(this.#urlTimer);
    this.#urlTimer = setTimeout(write, URL_DELAY);
  }

  #readUrl() {
    const place = new URLSearchParams(location.hash.slice(1));
    const [asked, tick, body] = [Number(place.get("case")) - 1, place.get("tick") ?? "", place.get("body")];
    const index = this.cases[asked] ? asked : 0;
    if (index !== this.#current) this.#open(index);
    if (/^\d+$/.test(tick)) this.viewer.pauseAt(Number(tick));
    if (body !== null) this.viewer.select({ body }, this.viewer.following);
  }
}
