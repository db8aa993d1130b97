// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export const data = JSON.parse($("data").textContent);
export const palette = data.palette;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setChip(node, text, tone) {
  node.hidden = !text;
  node.dataset.tone = tone;
  setText(node, text ?? "");
}

/** Fills a <dl> from [term, value] pairs, keeping the nodes that are there so that a selection lasts. */
export function setPairs(list, pairs) {
  if (list.children.length !== 2 * pairs.length) {
    list.replaceChildren(...pairs.flatMap(() => [element("dt"), element("dd")]));
  }
  pairs.flat().forEach((text, n) => setText(list.children[n], text));
}

/** Shows terminal text. A line that wraps goes on under its own words, not under its label. */
export function setLines(node, text) {
  const lines = text.split("\n").map((line) => {
    const hang = line.match(/^( +(\S+( \S+)? {2,})?)?/)[0].length;
    return element("div", { style: `padding-left: ${hang}ch; text-indent: -${hang}ch` }, line || " ");
  });
  node.replaceChildren(...lines);
}

let toastTimer;

export function toast(text, tone = "note") {
  Object.assign($("toast"), { textContent: text, hidden: false }).dataset.tone = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 2500 + 60 * text.length);
}

/** Shows a text in place of the viewer, or with null the viewer again. */
export function notice(text) {
  setLines($("notice"), text ?? "");
  $("notice").hidden = text === null;
}

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch {
    prompt("Copy this:", text);
  }
}

/** Sizes a canvas to its box, and gives a blank context that counts in CSS pixels. */
export function blankContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) =>
    Math.round(n * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const decimal = (value, places = 2) => String(Number(value.toFixed(places)));

/** The least of 1, 2, 5, 10, 20 and so on that is at least `value`. */
export function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= value);
}
