// Moves CSS animations, transitions and `element.animate` on by the fixed step. simcore stops their own timeline.

import { STEP, turn } from "./clock.js";
import { held, intercept, onConstruct, swallow, wrap } from "./patch.js";

const CSS_EVENTS = "animationstart animationiteration animationend animationcancel";
const PREFIXED = /^webkit(Animation|Transition)(Start|Iteration|End)$/;

/** The animations under way, each with its iteration, which is -1 during its delay. @type {Map<Animation, number>} */
const playing = new Map();
/** @type {WeakMap<Animation, Animation>} */ const watched = new WeakMap();

/** @param {Animation} animation */
const watch = (animation) => held(watched, animation, () => swallow(animation, "finish cancel") ?? animation);

/** Sends the event that the browser would, at a real frame. @param {any} animation @param {string} moment @param {number} [ms] */
function announce(animation, moment, ms = 0) {
  const { target, pseudoElement } = animation.effect ?? {};
  const { animationName, transitionProperty: propertyName } = animation;
  const details = { bubbles: true, elapsedTime: ms / 1000, pseudoElement: pseudoElement ?? "" };
  if (propertyName && moment !== "iteration")
    target?.dispatchEvent(new TransitionEvent(`transition${moment}`, { ...details, propertyName }));
  else if (animationName && moment !== "run")
    target?.dispatchEvent(new AnimationEvent(`animation${moment}`, { ...details, animationName }));
  if (moment === "end" || moment === "cancel")
    animation.dispatchEvent(new AnimationPlaybackEvent(moment === "end" ? "finish" : moment));
}

/** An animation starts in the tick that first sees it, and moves from the next. */
export async function stepAnimations() {
  for (const animation of playing.keys())
    if (animation.playState === "running")
      animation.currentTime = Number(animation.currentTime) + STEP * animation.playbackRate;
  for (const animation of document.getAnimations())
    if (!playing.has(animation) && animation.playState !== "finished") {
      playing.set(watch(animation), -1);
      announce(animation, "run");
    }
  for (const [animation, was] of [...playing]) {
    const {
      delay = 0,
      duration,
      activeDuration,
      currentIteration,
    } = animation.effect?.getComputedTiming() ?? {};
    const { playState, currentTime } = animation;
    if (playState !== "idle" && Number(currentTime) >= delay) {
      const iteration = currentIteration ?? Math.max(was, 0);
      playing.set(animation, iteration);
      if (was < 0) announce(animation, "start");
      else if (iteration !== was && playState !== "finished")
        announce(animation, "iteration", iteration * Number(duration));
    }
    if (playState === "idle" && playing.delete(animation)) announce(animation, "cancel");
    if (playState === "finished" && playing.delete(animation)) {
      animation.finish(); // Else its promise would wait for a real frame.
      announce(animation, "end", Math.min(Number(activeDuration), Number.MAX_VALUE));
      await turn();
    }
  }
}

swallow(window, `${CSS_EVENTS} transitionrun transitionstart transitionend transitioncancel`);
onConstruct("Animation", watch);
wrap(Element.prototype, "animate", (real, element, args) => watch(real.apply(element, args)));
intercept(Animation.prototype, "ready", { get: (animation) => Promise.resolve(animation) });
// Only the browser's own events reach a listener that has an event's old name.
wrap(EventTarget.prototype, "addEventListener removeEventListener", (real, target, [type, ...rest]) =>
  real.call(target ?? window, PREFIXED.test(type) ? type.slice(6).toLowerCase() : type, ...rest),
);
