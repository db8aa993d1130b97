// Moves the camera with a body: centred on one that is followed, or just enough to keep the hero in view.

/** @import { Frame } from "../run/frame.js" */
/** @import { Camera } from "./camera.js" */

const MAX_MARGIN = 0.3; // The share of the view, at each side, that a tracked hero is kept out of.
const MARGIN_GROWTH = 0.02; // For each frame, so that the view does not leap when tracking begins.

export class Follower {
  /** @type {string | null} The body that is kept in the middle. */ body = null;
  /** @type {number | null} While the hero is tracked. */ #margin = null;
  #wasInView = true;
  #tick = -1;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** Leaves the camera where the user puts it. */
  stop() {
    [this.body, this.#margin, this.#wasInView] = [null, null, false];
  }

  /** Brings the hero back if it is out of view, even if the user has looked away. */
  trackHero() {
    this.#wasInView = true;
  }

  /** @param {Frame} frame */
  update(frame) {
    const { camera } = this;
    const followed = this.body === null ? undefined : frame.poses.get(this.body);
    const hero = frame.run.hero === null ? undefined : frame.positionOf(frame.run.hero);
    if (followed) camera.centreOn(followed.x, followed.y);
    else if (hero && !frame.run.screens && frame.tick !== this.#tick) {
      if (this.#wasInView && !camera.shows(hero)) this.#margin ??= 0;
      if (this.#margin !== null) {
        this.#margin = Math.min(this.#margin + MARGIN_GROWTH * Math.abs(frame.tick - this.#tick), MAX_MARGIN);
        camera.scrollTo(hero, this.#margin);
      }
    }
    this.#wasInView = !hero || camera.shows(hero);
    this.#tick = frame.tick;
  }
}
