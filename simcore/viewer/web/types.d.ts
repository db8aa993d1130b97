// The data that the Python side sends, and the interfaces that several modules share.

import type { Frame } from "./run/frame.js";
import type { Painter } from "./stage/painter.js";

export type Point = [x: number, y: number];
export type Box = [x0: number, y0: number, x1: number, y1: number];
export type Timed<T> = [tick: number, value: T];

export interface Pose {
  x: number;
  y: number;
  angle: number;
}

export interface GameEvent {
  type: string;
  [key: string]: unknown;
}

/** See `Drawable` in drawables.py. */
export interface Drawable {
  key: number;
  body: string;
  kind: string;
  moves: boolean;
  since: number;
  label: string;
  colour: string;
  opacity: number;
  loops: Point[][];
  lines: [points: Point[], radius: number][];
  symbols: Point[][];
  box: Box;
  properties: Record<string, unknown>;
}

export interface JointDrawable {
  key: number;
  type: string;
  ends: [body: string | null, anchor: Point][];
}

export interface PoseChunk {
  first: number;
  end: number;
  tracks: [body: string, first: number, count: number][];
  planes: number;
  poses: string;
  isCompressed: boolean;
}

/** The changes of one value: its owner, which is null for the world, and its name. */
export type EncodedSeries = [owner: string | null, name: string, ticks: number[], values: unknown[]];

export type LaneEvent = [tick: number, lane: string, action: "down" | "up" | "tap", key: string];

export interface LevelData {
  tickRate: number;
  cell: number;
  pen: { width: number; area: Box; hasOwnArea: boolean } & Record<
    "ink" | "strokes" | "strokeInk",
    number | null
  >;
  paths: Point[][][];
  joints: JointDrawable[];
  place: {
    prefabs: { name: string; angle: number; drawables: Drawable[] }[];
    area: Box;
    count: number | null;
  } | null;
}

/** A sprite, its opacity, and the transform from the unit square, whose y runs down, to the world. */
export type Placement = [
  sprite: number,
  opacity: number,
  a: number,
  b: number,
  c: number,
  d: number,
  x: number,
  y: number,
];

/** See art.py. */
export interface ArtData {
  sprites: string[];
  placements: Placement[];
  attached: Record<string, Placement>;
}

/** What a run has gained. See `RunEncoder` in encoder.py. */
export interface RunUpdate {
  ticks: number;
  outcome: string;
  chunks: PoseChunk[];
  events: Timed<GameEvent>[];
  variables: EncodedSeries[];
  fields: EncodedSeries[];
  drawing: Timed<[kept: number, added: Point[]]>[];
  laneEvents: LaneEvent[];
  drawables: Drawable[];
  removed: [key: number, tick: number][];
  cleared: Timed<Point>[];
}

/** See film.py. A shot moves the last picture by `shift`; its `tiles` are pairs of a place in the picture and one in the sheet. */
export interface ScreensData {
  clips: { first: number; size: Point; tile: number; sheet: string }[];
  shots: Timed<{ clip: number; scroll: Point; shift: Point; tiles: number[]; kind: string }>[];
}

export interface RunData extends RunUpdate {
  name: string;
  complete: boolean;
  hero: string | null;
  level: LevelData | null;
  defaultView: Box;
  program: { window: Point | null; yDown: boolean } | null;
  screens?: ScreensData | null;
  sounds?: Timed<string>[];
  art?: ArtData | null;
}

export interface Comparison {
  verdict: string;
  first: { tick: number; body: string | null; field: string } | null;
  distances: { step: number; values: number[] };
  sounds: [tick: number, name: string, change: string][];
  regions: Timed<Box[]>[];
}

/** A run, a pair of runs or a failure. See pages.py. */
export interface Case {
  title: string;
  text: string;
  cause?: string;
  kinds?: string[];
  run?: RunData;
  ghost?: RunData;
  comparison?: Comparison;
}

export interface PageData {
  /** Of a live play: stands for the file that is played. */
  file?: string;
  report: boolean;
  cases: Case[];
  palette: Record<
    "background" | "touching" | "ink" | "joint" | "guide" | "mover" | "ghost" | "outline" | "symbol",
    string
  > & {
    markers: string[];
    roles: Record<string, string>;
  };
}

/** Something to draw in a frame. A static one has no pose; one with no drawable is a box, or a dot. */
export interface Item {
  body: string;
  drawable?: Drawable;
  pose?: Pose;
  size?: Point;
}

export interface Selection {
  body: string;
  /** Tells one kind of tile from the others, or one part of a body. */
  label?: string;
}

/** What is on the stage at one tick. */
export interface Scene {
  frame: Frame;
  ghost: Frame | undefined;
  items: Item[];
  selected: Item[];
}

/** Takes the pointer in place of panning. Its points are in the world. */
export interface Tool {
  /** Without it, a drag pans. */
  down?(point: Point, isTouch: boolean): void;
  move?(point: Point): void;
  up?(point: Point): void;
  abort?(): void;
  click?(point: Point): void;
  /** The pointer moves with no button down. */
  hover?(point: Point): void;
  doubleClick?(point: Point): void;
  paint?(painter: Painter): void;
}

/** A key of the game, and the character that it is for; by default the hero. */
export interface GameKey {
  key: string;
  who?: string | null;
}

/** See simcore/play/loading.py. */
export interface Control extends GameKey {
  codes: string[];
  /** What the game is told for each of `codes`. */
  names: string[];
}

/** What the server says of a live play, besides its run. */
export interface PlaySetup {
  controls: Control[];
  canPlaceHero: boolean;
  needsHero: boolean;
  /** Whether the game's code handles the pen. */
  takesPen: boolean;
  paths: { body: string; curves: Point[][]; path: MoverPath }[];
}

/** A mover's `path`, as a level's file has it. */
export interface MoverPath {
  bezier?: Point[] | Point[][];
  points?: Point[];
  speed?: number;
  ticks?: number;
  pace?: string;
  repeat?: string;
  face?: boolean;
}

/** One of a script's inputs. */
export interface Input {
  tick?: number;
  press?: string;
  release?: string;
  who?: string | null;
  pen?: string;
  [key: string]: unknown;
}

/** Makes more ticks, during a live play. */
export interface TickSource {
  readonly canAdvance: boolean;
  readonly setup: PlaySetup;
  /** Returns false if the last request is still under way. */
  requestTicks(ticks: number): boolean;
}

/** The elements of page.html that are more than an HTMLElement, by id. */
export type Elements = Record<"stage" | "other" | "timeline", HTMLCanvasElement> &
  Record<
    "tick" | "wipe" | "wait" | "variable-filter" | `curve-${"steps" | "even" | "face"}`,
    HTMLInputElement
  > &
  Record<
    "speed" | "bodies" | "prefab" | `curve-${"format" | "mode" | "load" | "repeat"}`,
    HTMLSelectElement
  > &
  Record<"curve-text", HTMLTextAreaElement> &
  Record<"ink-meter", HTMLMeterElement> &
  Record<"shortcuts", HTMLDialogElement>;
