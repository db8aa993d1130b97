// Opens stored runs: one case for `simcore view`, or a list of them for a report. The URL names the place.

/** @import { Case } from "../types.js" */
/** @import { Viewer } from "../viewer.js" */

import { Run } from "../run/run.js";
import { $, setChip, setPath, setTerminalText, setText } from "../util/dom.js";
import { copyText, showNotice } from "../util/messages.js";
import { goToFirstDifference } from "./comparison.js";
import { listFailures, markCurrentFailure } from "./failure-list.js";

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
    $("link").hidden = location.protocol === "blob:"; // Inside a batch report, it has no lasting address.
    document.body.classList.toggle(
      "pictured",
      cases.some(({ run }) => run?.screens),
    );
    if (isReport) listFailures(cases, (index) => this.#navigateTo(index));
    viewer.onDraw.push(() => viewer.playing || this.#writeUrlSoon());
    addEventListener("hashchange", () => this.#readUrl());
    this.#readUrl();
  }

  copyLink() {
    copyText(new URL(this.#fragment(), location.href).href, "a link to this place");
  }

  /** @param {number} index */
  #open(index) {
    const { title, text, cause, kinds, run, ghost, comparison } = this.cases[index];
    this.#current = index;
    setPath($("title"), title);
    setText($("cause"), cause ?? "");
    $("cause").hidden = !cause;
    setTerminalText($("explanation"), text);
    setChip(
      $("verdict"),
      comparison ? `verdict: ${comparison.verdict}` : kinds?.[0],
      comparison?.verdict ?? kinds?.[0],
    );
    setText($("comparison-title"), ghost ? "Comparison" : "Failure");
    showNotice(run ? null : text);
    for (const id of ["outcome", "first"]) $(id).hidden = true;
    for (const id of ["sides", "swap"]) $(id).hidden = !ghost;
    $("comparison").hidden = !text;
    markCurrentFailure(index);
    this.viewer.selection = null;
    this.viewer.load({ run: new Run(run), ghost: ghost && new Run(ghost), comparison });
  }

  /** Opens a failure as a new entry of the browser's history, so that Back returns to the last. @param {number} index */
  #navigateTo(index) {
    if (index === this.#current) return;
    history.replaceState(null, "", this.#fragment());
    this.#open(index);
    goToFirstDifference(this.viewer);
    history.pushState(null, "", this.#fragment());
  }

  /** Returns the URL fragment that names what is shown. */
  #fragment() {
    const { run, tick, selection, isSwapped } = this.viewer;
    const place = new URLSearchParams(this.isReport ? { case: String(this.#current + 1) } : {});
    if (!run.isEmpty) place.set("tick", String(tick));
    if (selection) place.set("body", selection.body);
    if (isSwapped) place.set("swap", "1");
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
    else if (!place.has("play")) goToFirstDifference(this.viewer);
    if (body !== null) this.viewer.select({ body });
    if (place.has("swap") !== this.viewer.isSwapped) this.viewer.swap();
    if (place.has("play")) this.viewer.setPlaying(true);
  }
}
