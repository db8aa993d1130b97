// Posts a scenario or a replay, and shows what came of it.

/** @import { Summary } from "./types.js" */

import { $, element } from "../util/dom.js";
import { call, messageOf, urlOf } from "./client.js";
import { chip, outcomeChip, replayLinks } from "./summary.js";

const REPLAY_MAGIC = "simcore-replay";
const MAX_NAME = 200;

/** @typedef {{ verdict: HTMLElement, notes: string[], stored: Summary | null }} Result */

/** @type {HTMLElement | undefined} The card of the pasted scenario, which its next run replaces. */
let pastedCard;

/** Returns whether a replay was stored. @param {Blob} body @param {string} [name] */
export async function post(body, name) {
  const title = element("b", { className: "grow" }, name ?? "Pasted scenario");
  const heading = element("div", { className: "row" }, title, chip("working..."));
  const card = element("article", { className: "card" }, heading);
  if (!name) {
    pastedCard?.remove();
    pastedCard = card;
  }
  $("results").prepend(card);
  const { verdict, notes, stored } = await runOrVerify(body, name).catch((error) => ({
    verdict: chip("error", "lost"),
    notes: [messageOf(error)],
    stored: null,
  }));
  heading.replaceChildren(title, verdict, ...(stored ? [outcomeChip(stored), replayLinks(stored)] : []));
  if (notes.length) card.append(element("pre", {}, notes.join("\n")));
  return stored !== null;
}

/** @param {Blob} body @param {string} [name] @returns {Promise<Result>} */
async function runOrVerify(body, name) {
  /** @type {Record<string, string>} */
  const query = name ? { name: name.slice(-MAX_NAME) } : {};
  const start = await body.slice(0, 32).text();
  if (start.includes(`magic\ufffd${REPLAY_MAGIC}`) || /\.replay$/i.test(name ?? "")) {
    const { ok, message, replay } = await call(urlOf("/v1/replays", query), { method: "POST", body });
    return ok
      ? { verdict: chip("verified", "won"), notes: [], stored: replay }
      : { verdict: chip("not verified", "lost"), notes: [message], stored: null };
  }
  const ran = await call(urlOf("/v1/runs", query), { method: "POST", body });
  const verdict = ran.failed.length ? chip("broke its expect", "lost") : chip("ran", "won");
  return { verdict, notes: ran.failed, stored: ran };
}
