// Starts the API page, which shows the OpenAPI document.

/** @import { OpenApi } from "./types.js" */

import { $, element } from "../util/dom.js";
import { call, messageOf, urlOf } from "./client.js";
import { routeCard } from "./route-card.js";
import { schemaCard } from "./schema-card.js";

/** Opens the card that a fragment names. @param {string} fragment */
function reveal(fragment) {
  const card = document.getElementById(fragment.slice(1));
  card?.setAttribute("open", "");
  card?.scrollIntoView();
}

try {
  /** @type {OpenApi} */
  const { paths, components } = await call(urlOf("/v1/openapi.json"));
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      $("routes").append(routeCard(method.toUpperCase(), path, operation));
    }
  }
  const names = Object.keys(components.schemas).sort();
  $("schemas").append(...names.map((name) => schemaCard(name, components.schemas[name])));
  addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && reveal(target.hash));
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
} catch (error) {
  $("routes").append(element("p", { className: "other" }, messageOf(error)));
}
