// Gives the game a script's input as DOM events, and takes a player's real input for the script.

/** @import { InputEvent } from "./types.js" */

import { intercept, job, page, report, swallow, tell, wrap } from "./patch.js";

const REAL_INPUT =
  "keydown keypress keyup beforeinput wheel click dblclick auxclick contextmenu touchstart touchmove touchend " +
  "touchcancel mousedown mousemove mouseup mouseover mouseout mouseenter mouseleave " +
  "pointerdown pointermove pointerup pointercancel pointerover pointerout pointerenter pointerleave";
const OF_THE_WINDOW = "blur focus resize visibilitychange pageshow gamepadconnected gamepaddisconnected";
const TOUCH_TYPES = { down: "touchstart", move: "touchmove", up: "touchend" };

/** @type {Element | null} */ let pressed = null; // What the pointer went down on,
/** @type {Element | null} */ let hovered = null;
/** @type {Element | null} */ let captor = null; // and what has captured or locked it.
/** @type {Element | null} */ let locked = null;

/** @param {InputEvent} input */
export function deliver({ type, ...given }) {
  const init = { ...given, bubbles: true, cancelable: true, composed: true, view: window };
  if (type.startsWith("key")) deliverKey(type, init);
  else deliverPointer(type, init);
}

/** @param {string} type @param {any} init */
function deliverKey(type, init) {
  const target = document.activeElement ?? document.documentElement;
  const send = (/** @type {string} */ name, /** @type {number} */ keyCode) =>
    target.dispatchEvent(
      new KeyboardEvent(name, { ...init, keyCode, which: keyCode, charCode: name === type ? 0 : keyCode }),
    );
  if (!send(type, init.keyCode) || type === "keyup") return;
  if (init.text && !send("keypress", init.text.charCodeAt(0))) return;
  if (target.matches("button") && /^(Enter|Space)$/.test(init.code))
    /** @type {HTMLElement} */ (target).click();
  if (!target.matches(":read-write")) return;
  if (init.key === "Backspace") document.execCommand("delete");
  else if (init.text >= " ") document.execCommand("insertText", false, init.text);
  else if (init.key === "Enter")
    page.HTMLFormElement.prototype.requestSubmit.call(
      target.closest("form") ?? document.createElement("form"),
    );
}

/** @param {string} action `down`, `move`, `up` or `wheel`. @param {any} init */
function deliverPointer(action, init) {
  const under = document.elementFromPoint(init.clientX, init.clientY) ?? document.documentElement;
  const target = locked ?? captor ?? (job.touch && pressed ? pressed : under);
  const pointer = {
    ...init,
    pointerId: job.touch ? 2 : 1,
    pointerType: job.touch ? "touch" : "mouse",
    isPrimary: true,
  };
  const mouse = (/** @type {string} */ type, on = target, more = {}) =>
    on.dispatchEvent(new MouseEvent(type, { ...init, detail: 1, ...more }));
  if (action === "wheel") return void target.dispatchEvent(new WheelEvent("wheel", init));
  if (target !== hovered) {
    for (const [on, types] of /** @type {const} */ ([
      [hovered, ["out", "leave"]],
      [target, ["over", "enter"]],
    ]))
      for (const type of on ? types : []) {
        const bubbles = type === types[0];
        on?.dispatchEvent(new PointerEvent(`pointer${type}`, { ...pointer, bubbles }));
        if (!job.touch) mouse(`mouse${type}`, on ?? target, { bubbles });
      }
    hovered = target;
  }
  const more = { pressure: init.buttons ? 0.5 : 0, button: action === "move" ? -1 : init.button };
  target.dispatchEvent(new PointerEvent(`pointer${action}`, { ...pointer, ...more }));
  if (action === "down") pressed = target;
  let goesOn = true;
  if (job.touch) goesOn = touch(action, target, init);
  else if (mouse(`mouse${action}`) && action === "down") focus(target);
  if (action === "down" && init.button === 2) mouse("contextmenu");
  if (action !== "up") return;
  if (goesOn && !init.button && pressed?.contains(under)) {
    if (job.touch)
      for (const buttons of [1, 0]) mouse(buttons ? "mousedown" : "mouseup", target, { buttons });
    mouse("click", pressed);
  }
  [pressed, captor] = [null, null];
}

let touchIsHandled = false;

/** Returns whether the touch may still become a click. @param {string} action @param {Element} target @param {any} init */
function touch(action, target, init) {
  const place = { ...init, pageX: init.clientX + scrollX, pageY: init.clientY + scrollY };
  const changedTouches = [new Touch({ ...place, identifier: 0, target, force: 1 })];
  const touches = action === "up" ? [] : changedTouches;
  const type = TOUCH_TYPES[/** @type {"down"} */ (action)];
  const goesOn = target.dispatchEvent(
    new TouchEvent(type, { ...init, changedTouches, touches, targetTouches: touches }),
  );
  touchIsHandled = !goesOn || (action !== "down" && touchIsHandled);
  return !touchIsHandled;
}

/** @param {Element} target */
function focus(target) {
  /** @type {HTMLElement | null} */
  const next = target.closest("input, textarea, select, button, a[href], [tabindex], [contenteditable]");
  if (next) next.focus({ preventScroll: true });
  else page.document.activeElement?.blur();
}

/** @param {any} event */
function record(event) {
  const { type, code, key, button, deltaX, deltaY, clientX, clientY, buttons } = event;
  if (/^(key|beforeinput|wheel|click|aux|context|mousedown|touch)/.test(type) && event.cancelable)
    event.preventDefault();
  if (/^key(down|up)/.test(type) && !event.repeat) tell("played", { type, code, key });
  else if (type === "wheel" || (/^pointer(down|move|up|cancel)/.test(type) && event.isPrimary))
    tell("played", { type, button, buttons, deltaX, deltaY, at: [clientX, clientY] });
}

swallow(window, REAL_INPUT, record);
for (const type of OF_THE_WINDOW.split(" "))
  addEventListener(
    type,
    (event) => {
      if (!event.isTrusted || event.target instanceof Element) return;
      event.stopImmediatePropagation();
      if (type === "blur") tell("played", { type });
    },
    true,
  );

// What a real window would refuse, or do at a time of its own.
wrap(Element.prototype, "setPointerCapture releasePointerCapture", (_, element, __, name) => {
  captor = name === "setPointerCapture" ? element : null;
});
for (const [owner, name] of [
  [Element.prototype, "requestPointerLock"],
  [Document.prototype, "exitPointerLock"],
])
  wrap(owner, String(name), async (_, self) => {
    locked = self === document ? null : self;
    setTimeout(() => document.dispatchEvent(new Event("pointerlockchange")));
  });
intercept(Document.prototype, "pointerLockElement", { get: () => locked });
intercept(Document.prototype, "hidden", { get: () => false });
intercept(Document.prototype, "visibilityState", { get: () => "visible" });
wrap(Document.prototype, "hasFocus", () => true);
wrap(Element.prototype, "requestFullscreen webkitRequestFullscreen webkitRequestFullScreen", async () => {});
wrap(Navigator.prototype, "getGamepads", () => []);
wrap(PointerEvent.prototype, "getCoalescedEvents", (_, event) => [event]);
wrap(page, "open print", () => null);
for (const [name, value] of Object.entries({
  hardwareConcurrency: 4,
  deviceMemory: 8,
  platform: "Linux x86_64",
  gpu: undefined,
}))
  intercept(Navigator.prototype, name, { get: () => value });

// Another document needs another probe, so simcore loads it once this tick has been reported.
page.navigation.addEventListener("navigate", (/** @type {any} */ event) => {
  if (event.destination.sameDocument) return;
  event.preventDefault();
  if (new URL(event.destination.url).origin === location.origin)
    report.frame.navigate = event.destination.url;
});
