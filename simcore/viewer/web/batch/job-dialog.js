// Shows one job of a batch: its run in the viewer if the page holds it, and its `rerun` command.

/** @import { Job } from "./types.js" */

import { $, element, setText } from "../util/dom.js";
import { copyText } from "../util/messages.js";

export class JobDialog {
  #dialog = /** @type {HTMLDialogElement} */ ($("job"));
  #viewerUrl;

  /** @param {string | null} viewer The viewer's page. */
  constructor(viewer) {
    this.#viewerUrl = viewer && URL.createObjectURL(new Blob([viewer], { type: "text/html" }));
    this.#dialog.append($("toast")); // Else it would lie behind the dialog.
    this.#dialog.onclose = () => this.#dialog.open || this.#removeViewer();
    $("job-close").onclick = () => this.#dialog.close();
    $("job-copy").onclick = () => copyText($("job-command").textContent, "the command");
  }

  /** @param {Job} job */
  open({ title, command, run }) {
    setText($("job-title"), title);
    setText($("job-command"), command);
    $("job-note").hidden = run !== null;
    this.#removeViewer();
    if (run !== null) {
      this.#dialog.append(element("iframe", { title: "Viewer", src: `${this.#viewerUrl}#case=${run}&play` }));
    }
    this.#dialog.showModal();
  }

  #removeViewer() {
    this.#dialog.querySelector("iframe")?.remove();
  }
}
