// Shows one job of a batch: its run in the viewer if the page holds it, and its `rerun` command.

/** @import { Job } from "./types.js" */

import { $, element, setText } from "../util/dom.js";
import { copyText } from "../util/messages.js";

export class JobDialog {
  #dialog = /** @type {HTMLDialogElement} */ ($("job"));
  #viewerUrl;
  /** @type {HTMLIFrameElement | undefined} */ #viewer;

  /** @param {string | null} viewer The viewer's page. */
  constructor(viewer) {
    this.#viewerUrl = viewer && URL.createObjectURL(new Blob([viewer], { type: "text/html" }));
    this.#dialog.append($("toast")); // Else it would lie behind the dialog.
    this.#dialog.onclose = () => {
      if (this.#dialog.open) return;
      this.#viewer?.remove();
      if (history.state) history.back();
    };
    addEventListener("popstate", () => this.#show(history.state));
    addEventListener(
      "message",
      ({ source }) => source === this.#viewer?.contentWindow && this.#dialog.close(),
    );
    $("job-close").onclick = () => this.#dialog.close();
    $("job-copy").onclick = () => copyText($("job-command").textContent, "the command");
    this.#show(history.state);
  }

  /** Opens a job as a new entry of the browser's history, so that Back closes it. @param {Job} job */
  open(job) {
    history.pushState(job, "");
    this.#show(job);
  }

  /** @param {Job | null} job */
  #show(job) {
    if (!job) return this.#dialog.close();
    const { title, command, run } = job;
    setText($("job-title"), title);
    setText($("job-command"), command);
    $("job-note").hidden = run !== null;
    this.#viewer?.remove();
    this.#dialog.showModal();
    if (run === null) return;
    this.#viewer = element("iframe", { title: "Viewer", src: `${this.#viewerUrl}#case=${run}&play` });
    this.#dialog.append(this.#viewer);
    this.#viewer.focus(); // The keys are the viewer's. Else Space would press Close.
  }
}
