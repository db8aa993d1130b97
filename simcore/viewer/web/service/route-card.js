// Shows a route, with a form that sends it and the `curl` command that does the same.

/** @import { Content, Operation, Parameter } from "./types.js" */

import { element, setText } from "../util/dom.js";
import { restore, storeOnLeaving } from "../util/storage.js";
import { messageOf, send, urlOf } from "./client.js";
import { fieldRow, prose, typeOf } from "./schema-card.js";

/** @param {string} method @param {string} path @param {Operation} operation */
export function routeCard(
  method,
  path,
  { operationId, description, parameters = [], requestBody, responses },
) {
  const badge = element("span", { className: "chip" }, method);
  const rows = parameters.map(({ name, schema, required }) =>
    fieldRow(name, schema, required, element("input", { name, required, ariaLabel: name })),
  );
  const body = requestBody && bodyField(requestBody.content);
  if (body instanceof HTMLTextAreaElement) {
    body.value = restore(operationId, body.value);
    storeOnLeaving(operationId, () => body.value);
  }
  if (body) rows.push(fieldRow("body", Object.values(requestBody.content)[0].schema, true));
  const [type, { schema }] = Object.entries(responses[200].content)[0];
  const command = element("pre", {});
  const answer = element("div", { role: "status" });
  const form = element(
    "form",
    {},
    element("dl", { className: "fields" }, ...rows),
    body ?? "",
    element("p", {}, "Answers with ", ...(type === "text/html" ? ["a page"] : typeOf(schema)), "."),
    command,
    element("button", { className: "primary" }, "Send"),
    answer,
  );

  const address = () => fillIn(path, parameters, new FormData(form));
  const showCommand = () => {
    const file = body instanceof HTMLInputElement ? "run.replay" : "level.sim.toml";
    setText(command, `curl ${body ? `--data-binary @${file} ` : ""}'${address()}'`);
  };
  form.oninput = showCommand;
  showCommand();
  form.onsubmit = async (event) => {
    event.preventDefault();
    setText(answer, "Sending...");
    try {
      const response = await send(address(), { method, body: new FormData(form).get("body") });
      answer.replaceChildren(...(await describeAnswer(response)));
    } catch (error) {
      answer.replaceChildren(element("p", { className: "other" }, messageOf(error)));
    }
  };
  const summary = element("summary", {}, badge, element("code", {}, path), prose(description));
  return element("details", { className: "card", id: operationId }, summary, form);
}

/** Returns a text area that holds the route's example, or else a file picker. @param {Content} content */
function bodyField(content) {
  const { example } = Object.values(content)[0];
  const common = { name: "body", ariaLabel: "body", required: true };
  if (!example) return element("input", { ...common, type: "file" });
  const lines = Object.entries(example).map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return element("textarea", { ...common, rows: 7, spellcheck: false, value: `{\n${lines.join(",\n")}\n}` });
}

/** Returns a route's address, with what the form has. @param {string} path @param {Parameter[]} parameters @param {FormData} form */
function fillIn(path, parameters, form) {
  /** @param {string} name */
  const typed = (name) => String(form.get(name)).trim();
  const given = parameters.filter((parameter) => parameter.in === "query" && typed(parameter.name));
  return urlOf(
    path.replace(
      /\{(\w+)\}/g,
      (_, name) => encodeURIComponent(typed(name)).replaceAll("'", "%27") || name.toUpperCase(),
    ),
    Object.fromEntries(given.map(({ name }) => [name, typed(name)])),
  );
}

/** @param {Response} response */
async function describeAnswer(response) {
  const status = element("h3", { className: response.ok ? "won" : "other" }, `Status ${response.status}`);
  if (response.headers.get("content-type") === "application/json") {
    return [status, element("pre", {}, JSON.stringify(await response.json(), null, 2))];
  }
  const { size } = await response.blob();
  return [status, element("a", { href: response.url, target: "_blank" }, `Open it (${size} bytes)`)];
}
