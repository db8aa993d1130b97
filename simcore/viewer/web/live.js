// A live play. The page asks the core for ticks and sends the input for them; see simcore/service/play.py.

import { isTaken } from "./controls.js";
import { CurveTool } from "./curve.js";
import { $, notice, setText, toast } from "./dom.js";
import { ending, Run } from "./run.js";
import { tidy } from "./shapes.js";

const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "KeyA", "KeyD", "KeyW", "KeyS", "Space"];
const MOST_TICKS = 600; // In one request.

export class Live {
  #socket = new WebSocket(`ws://${location.host}/live`);
  #replies = []; // What awaits each request's reply. Replies come in order.
  #inputs = []; // For the next tick.
  #held = new Set();
  #stepping = false;
  #starts = 0; // Restarts under way. A tick asked for meanwhile would belong to the new run.
  #fault = null; // Why the play cannot go on.

  constructor(viewer) {
    this.viewer = viewer;
    this.#socket.onopen = () => this.#restart();
    this.#socket.onmessage = ({ data }) => this.#replies.shift()(JSON.parse(data));
    this.#socket.onclose = () => {
      this.#stop("The server has stopped. Start simcore play again, and reload this page.");
      for (const settle of this.#replies.splice(0)) settle({ error: this.#fault });
    };
    $("link").hidden = true;
    $("restart").hidden = $("save").hidden = $("tools").hidden = false;
    $("restart").onclick = () => this.#restart();
    $("save").onclick = () => this.#save();
    this.#watchKeys();
    this.#offerTools();
  }

  /** Whether more ticks can be made. */
  get open() {
    return !this.#fault && !this.#starts && this.viewer.run?.outcome === "undecided";
  }

  /** The server's reply; or null, once the user has been told what went wrong. */
  async ask(request) {
    if (this.#socket.readyState !== WebSocket.OPEN) return null;
    this.#socket.send(JSON.stringify(request));
    const reply = await new Promise((settle) => this.#replies.push(settle));
    if (!reply.error) return reply;
    if (request.type === "step") this.#stop(reply.error);
    else if (this.viewer.run) toast(reply.error, "error");
    else notice(reply.error);
    return null;
  }

  /** False if the last request is still under way. */
  request(ticks) {
    if (this.#stepping) return false;
    this.#step(Math.min(ticks, MOST_TICKS));
    return true;
  }

  /** Input acts at the end of the run, so it takes the view there, and starts the clock. */
  send(input) {
    if (!this.open) return;
    this.#inputs.push(input);
    this.viewer.seek(this.viewer.end);
    this.viewer.play();
  }

  show() {
    const { run, playing, end } = this.viewer;
    const deeds = run.bodies.has("hero")
      ? "Move with the arrows or WASD and Space, or draw"
      : "Draw, or press Play";
    const over = run.outcome !== "undecided" && `${ending(run)}. Save it as a test, or restart.`;
    const waiting = !end && !playing && $("curve").hidden && `${deeds}. The clock starts when you do.`;
    const text = this.#fault || over || waiting || "";
    setText($("banner"), text.charAt(0).toUpperCase() + text.slice(1));
    $("banner").hidden = !text;
    $("save").disabled = !end;
  }

  async #step(ticks) {
    const { viewer } = this;
    const { run } = viewer;
    this.#stepping = true;
    const news = await this.ask({ type: "step", ticks, inputs: this.#inputs.splice(0) });
    if (news) {
      const watching = viewer.run === run && viewer.tick === run.ticks;
      run.add(news);
      if (watching) viewer.seek(run.ticks);
      await run.need(run.ticks);
    }
    this.#stepping = false;
  }

  async #restart() {
    this.viewer.playing = false;
    this.#starts++;
    const opening = await this.ask({ type: "start" });
    this.#starts--;
    if (!opening) return;
    const run = new Run(opening);
    this.#fault = null;
    this.#inputs = [...this.#held].map((key) => ({ press: key }));
    this.viewer.load({ run }, String(run.home) === String(this.viewer.run?.home));
  }

  async #save() {
    this.viewer.play(false);
    const saved = await this.ask({ type: "save" });
    if (saved) toast(`Saved ${saved.scenario}\nand ${saved.golden}`);
  }

  #stop(fault) {
    this.#fault = fault;
    if (this.viewer.run) this.viewer.play(false);
    else notice(fault);
  }

  #watchKeys() {
    // A key may come up while the clock is stopped, and does not start it.
    const release = (key) => this.#held.delete(key) && this.#inputs.push({ release: key });
    addEventListener("keydown", (event) => {
      if (!KEYS.includes(event.code) || isTaken(event) || event.altKey) return;
      event.preventDefault();
      if (this.#held.has(event.code)) return;
      this.#held.add(event.code);
      this.send({ press: event.code });
    });
    addEventListener("keyup", (event) => release(event.code) && event.preventDefault());
    addEventListener("blur", () => [...this.#held].forEach(release));
  }

  #offerTools() {
    const pen = (action) => (point) => this.send({ pen: action, at: point && tidy(point) });
    const tools = {
      draw: { down: pen("down"), move: pen("move"), up: pen("up"), abort: pen("abort") },
      inspect: null,
      curve: new CurveTool(this),
    };
    const buttons = [...$("tools").children];
    const choose = (name) => {
      this.viewer.tool = tools[name];
      for (const button of buttons) button.ariaPressed = button.dataset.tool === name;
      $("curve").hidden = name !== "curve";
      $("stage").style.cursor = tools[name] ? "crosshair" : "";
      this.viewer.redraw();
    };
    for (const button of buttons) button.onclick = () => choose(button.dataset.tool);
    choose("draw");
  }
}
