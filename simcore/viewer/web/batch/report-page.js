// Starts the batch report: a click on a stroke, a placed object or a winner's button opens that job.

import { $ } from "../util/dom.js";
import { JobDialog } from "./job-dialog.js";
import { mountStrokePicker } from "./stroke-picker.js";

/** @type {import("./types.js").ReportData} */
const { jobs, viewer } = JSON.parse($("data").textContent ?? "");
const dialog = new JobDialog(viewer);

for (const figure of document.querySelectorAll("figure")) {
  const drawn = Object.values(jobs).filter((job) => job.picture === Number(figure.dataset.picture));
  mountStrokePicker(/** @type {SVGSVGElement} */ (figure.firstElementChild), drawn, (job) =>
    dialog.open(job),
  );
}
for (const button of document.querySelectorAll("button")) {
  const job = jobs[button.value];
  if (job) button.onclick = () => dialog.open(job);
}
