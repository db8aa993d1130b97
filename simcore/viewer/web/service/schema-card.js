// Shows a JSON Schema as a list of fields.

/** @import { Schema } from "./types.js" */

import { element } from "../util/dom.js";

/** @typedef {(Node | string)[]} Words */

/** @param {string} name @param {Schema} schema */
export function schemaCard(name, schema) {
  const { properties = {}, required = [], description = "" } = schema;
  const rows = Object.entries(properties).map(([key, field]) => fieldRow(key, field, required.includes(key)));
  return element(
    "details",
    { className: "card", id: name },
    element("summary", {}, element("code", {}, name), prose(description)),
    schema.properties ? element("dl", { className: "fields" }, ...rows) : element("p", {}, ...typeOf(schema)),
  );
}

/** @param {string} name @param {Schema} schema @param {boolean} required @param {Words} more */
export function fieldRow(name, schema, required, ...more) {
  const hasDefault = schema.default !== undefined && schema.default !== null;
  const need = required ? "; required" : hasDefault ? `; by default ${JSON.stringify(schema.default)}` : "";
  return element(
    "div",
    {},
    element("dt", {}, element("code", {}, name)),
    element("dd", {}, ...typeOf(schema), `${need}. `, ...withCode(schema.description ?? ""), ...more),
  );
}

/** Returns a paragraph, with what is in backticks as code. @param {string} text */
export const prose = (text) => (text ? element("p", {}, ...withCode(text)) : "");

/** Names a type, with a link to each schema in it. @param {Schema} schema @returns {Words} */
export function typeOf(schema) {
  const { $ref, items, prefixItems, additionalProperties: values } = schema;
  const choices = schema.anyOf ?? schema.oneOf;
  const constants = "const" in schema ? [schema.const] : schema.enum;
  if ($ref) {
    const name = $ref.slice($ref.lastIndexOf("/") + 1);
    return [element("a", { href: `#${name}` }, name)];
  }
  if (choices) return joined(choices.map(typeOf), " or ");
  if (constants) return [constants.map((value) => JSON.stringify(value)).join(" or ")];
  if (prefixItems) return ["[", ...joined(prefixItems.map(typeOf), ", "), "]"];
  if (items) return ["list of ", ...typeOf(items)];
  if (typeof values === "object") return ["table of ", ...typeOf(values)];
  return [schema.format === "binary" ? "a file" : (schema.format ?? schema.type ?? "anything")];
}

/** @param {string} text */
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));

/** @param {Words[]} parts @param {string} separator */
const joined = (parts, separator) => parts.flatMap((part, n) => (n ? [separator, ...part] : part));
