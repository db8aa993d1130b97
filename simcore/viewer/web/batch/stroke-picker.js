// Finds the drawing under the pointer in a picture of many, and highlights it.

/** @import { Point } from "../types.js" */
/** @import { Job } from "./types.js" */

import { clamp, distance, lerp } from "../util/maths.js";

const REACH = 12; // CSS px.

/** @param {SVGSVGElement} picture @param {Job[]} jobs @param {(job: Job) => void} open */
export function mountStrokePicker(picture, jobs, open) {
  const highlight = picture.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
  highlight.classList.add("highlight");

  /** Returns the nearest winner within reach, or else the nearest of the rest. @param {MouseEvent} event */
  function pick({ clientX, clientY }) {
    const toPicture = /** @type {DOMMatrix} */ (picture.getScreenCTM()).inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPicture);
    const near = jobs
      .map((job) => ({ job, gap: distanceToStrokes([x, y], job.strokes) }))
      .filter(({ gap }) => gap <= REACH * toPicture.a)
      .sort((a, b) => Number(b.job.won) - Number(a.job.won) || a.gap - b.gap);
    const job = near.at(0)?.job;
    highlight.setAttribute("d", job?.strokes.map((line) => `M${line[0]}L${line.join(" ")}`).join("") ?? "");
    picture.style.cursor = job ? "pointer" : "";
    return job;
  }

  picture.onpointermove = pick;
  picture.onclick = (event) => {
    const job = pick(event);
    if (job) open(job);
  };
}

/** @param {Point} point @param {Point[][]} strokes */
function distanceToStrokes(point, strokes) {
  let least = Infinity;
  for (const line of strokes) {
    for (const [n, b] of line.entries()) {
      const a = line[Math.max(n - 1, 0)];
      const along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
      least = Math.min(least, distance(point, lerp(a, b, clamp(along / distance(a, b) ** 2 || 0, 0, 1))));
    }
  }
  return least;
}
