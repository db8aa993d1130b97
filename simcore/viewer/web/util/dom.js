// Helpers for the DOM. Text only ever enters the page as text nodes, never as markup.

/** @import { Elements } from "../types.js" */

/**
 * Returns the element with an id.
 * @template {string} Id
 * @param {Id} id
 */
export function $(id) {
  return /** @type {Id extends keyof Elements ? Elements[Id] : HTMLElement} */ (document.getElementById(id));
}

/**
 * Creates an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & { style?: string }} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = document.createElement(tag);
  Object.assign(created, properties);
  created.append(...children);
  return created;
}

/** Returns the buttons inside an element. @param {Element} parent */
export const buttonsIn = (parent) => [...parent.querySelectorAll("button")];

/** Sets a node's text, unless it has that text already. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Marks a toggle button as on or off. @param {Element} button @param {boolean} pressed */
export function setPressed(button, pressed) {
  if (button.ariaPressed !== String(pressed)) button.ariaPressed = String(pressed);
}

/** @param {Element} button @param {boolean} disabled */
export const setDisabled = (button, disabled) => button.toggleAttribute("disabled", disabled);

/** Shows a path. If there is no room for it all, its start is cut. @param {HTMLElement} node @param {string} path */
export function setPath(node, path) {
  node.classList.add("path");
  node.replaceChildren(element("bdi", {}, path));
}

/**
 * Shows a coloured label, or hides it if it has no text.
 * @param {HTMLElement} chip @param {string | undefined} text @param {string | undefined} tone
 */
export function setChip(chip, text, tone) {
  chip.hidden = !text;
  chip.dataset.tone = tone;
  setText(chip, text ?? "");
}

/**
 * Fills a <dl>. It keeps the nodes that are there, so that a text selection lasts.
 * @param {HTMLElement} list @param {[term: string, value: string][]} pairs
 */
export function setDefinitions(list, pairs) {
  if (list.children.length !== 2 * pairs.length) {
    list.replaceChildren(...pairs.flatMap(() => [element("dt"), element("dd")]));
  }
  for (const [n, text] of pairs.flat().entries()) setText(list.children[n], text);
}

/**
 * Shows text that was laid out for a terminal. A line that wraps goes on under its own words, not its label.
 * @param {HTMLElement} node @param {string} text
 */
export function setTerminalText(node, text) {
  const lines = text.split("\n").map((line) => {
    const indent = line.match(/^ +(\S+( \S+)? {2,})?/)?.[0].length ?? 0;
    return element("div", { style: `padding-left: ${indent}ch; text-indent: -${indent}ch` }, line || " ");
  });
  node.replaceChildren(...lines);
}

/**
 * Calls `start` when a button is pressed, by a pointer or the keyboard, and `stop` when it is let go.
 * @param {HTMLElement} button @param {() => void} start @param {() => void} stop
 */
export function onHold(button, start, stop) {
  button.onpointerdown = (event) => {
    event.preventDefault(); // So that it does not take the focus.
    button.setPointerCapture(event.pointerId);
    start();
  };
  button.addEventListener("keydown", ({ key }) => (key === "Enter" || key === " ") && start());
  button.oncontextmenu = (event) => event.preventDefault();
  for (const type of ["lostpointercapture", "pointerup", "keyup"]) button.addEventListener(type, stop);
}

/** Returns a canvas's 2D context. @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** Sizes a canvas to its box, and returns a blank context in CSS pixels. @param {HTMLCanvasElement} canvas */
export function clearCanvas(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = contextOf(canvas);
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** Returns how much a wheel event zooms in. @param {WheelEvent} event */
export function wheelZoom({ deltaY, deltaMode, ctrlKey }) {
  // A pinch on a trackpad comes as a wheel with the control key, in small steps.
  return Math.exp(-deltaY * (deltaMode ? 0.05 : ctrlKey ? 0.01 : 0.0015));
}

/** Tells whether an event's target matches a selector. @param {Event} event @param {string} selector */
export const targetIs = ({ target }, selector) => target instanceof Element && target.matches(selector);

/** Tells whether a key press goes into a text field. @param {KeyboardEvent} event */
export const isTyping = (event) => targetIs(event, "input:not([type=checkbox]), textarea");

/** Tells whether a key press is meant for a field, a dialog or the browser. @param {KeyboardEvent} event */
export function isForBrowser(event) {
  const chord = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  const worksControl = targetIs(event, "select, input") && /^(Arrow.*|Home|End|Enter| )$/.test(event.key);
  return chord || worksControl || isTyping(event) || $("shortcuts").open;
}
