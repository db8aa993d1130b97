// What simcore and the probe in the page tell each other. `subjects/page/` is the other end.

export interface Job {
  seed: number[]; // Four words of 32 bits.
  now: number; // ms at which this document's clock starts.
  play: boolean; // Whether a person plays, in a real window.
  touch: boolean;
  capture: boolean;
  pixels?: boolean; // Whether to list what is drawn.
  drawn?: boolean;
  sound?: boolean;
  pictures: boolean; // Whether a screenshot may be taken.
  reads_pixels: boolean; // Whether the game is known to read back what it draws.
  scout?: { stride: number };
  text_sizes: [string, string, ...number[]][];
}

/** Plays the ticks from `first` on, each after its events. */
export interface Batch {
  first: number;
  events: InputEvent[][];
  until: number; // The tick at which simcore may look at the window.
}

/** A key's or the pointer's event: its type, and what a DOM event of that type holds. */
export type InputEvent = { type: string } & Record<string, unknown>;

// biome-ignore lint/suspicious/noExplicitAny: The game's objects, and those of any version of any engine.
export type Foreign = any;

export type Matrix = [a: number, b: number, c: number, d: number, x: number, y: number];
export type Rect = [left: number, top: number, width: number, height: number];
export type Pose = [x: number, y: number, degrees: number, width: number, height: number];
export type Step = (string | number)[];

/** As in `probe/picture/messages.py`. */
export type Look = [kind: string, name: string, source: Step, steps: Step[], width: number, height: number];
export interface Item {
  look: Look;
  x: number;
  y: number;
}

/** A file's name in the game's folder, and a hash of its content. */
export type Asset = [name: string, content: string];

/** Takes one of an object's entries. A member of a collection has no key, or only its author's label. */
export type Put = (key: string | null, value: unknown, label?: string) => void;

/** Reads the scene graph of one engine. */
export interface Engine {
  library: string;
  canvas: HTMLCanvasElement | undefined;
  roots(put: Put): void;
  /** Returns what to call one of the engine's nodes, null for its other objects, and nothing for the game's. */
  kindOf(object: Foreign): string | null | undefined;
  read(node: Foreign, put: Put): void;
  /** Places and draws each node. `screen` leads from the canvas's pixels to the window's. */
  walk(stage: import("./stage.js").Stage, screen: Matrix): void;
}
