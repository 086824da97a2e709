// The scene tree with its clock.
import { type Bindable, Bindings } from './bindings.js';
import type { Core } from './core.js';
import * as abi from './generated/abi.js';
import { idIn, type Sample, SceneNode, writePose } from './node.js';
import { Resource } from './resource.js';
import { TruespinError, unknownField, valueOf } from './values.js';

export interface SceneOptions {
  /** Ticks a second; 60 by default. */
  tickRate?: number;
  /** 'spin' by default. The others are there for comparison. */
  method?: abi.Method;
}

export interface NodeOptions extends Sample {
  parent?: SceneNode;
  name?: string;
  /** Is bound to the node, which starts at the object's position and quaternion. */
  object?: Bindable;
}

/** Simulates one tick of that length, and sets the nodes that moved. */
export type Tick = (seconds: number) => void;

/** @internal */
export interface SceneObserver {
  afterTick?: () => void;
  beforeFrame?: () => void;
  afterFrame?: () => void;
}

/** Nodes that are written at a fixed tick, and drawn at any frame rate. */
export class BaseScene extends Resource {
  /** The seconds of all ticks so far. */
  time = 0;
  /** @internal */
  readonly bindings = new Bindings();
  readonly #clock: number;
  readonly #frame: number;
  #observers: SceneObserver[] = [];
  #matrices = new Float32Array();
  #lastFrame = NaN;
  #redrawnAt = -1;

  /** @internal `borrowed` is a scene that something else destroys. */
  constructor(core: Core, options: SceneOptions, borrowed = 0) {
    const { c } = core;
    if (typeof options !== 'object') {
      throw new TruespinError('invalid', 'a scene takes an object, as in { tickRate: 20 }');
    }
    const { tickRate = 60, method = 'spin', ...others } = options;
    for (const key in others) throw unknownField('a scene', key, 'tickRate, method');
    core.check(c.tsp_clock_init(core.scratch, tickRate));
    super(core, 'scene', borrowed || core.create((out) => {
      const def = core.struct(abi.SCENE_DEF, c.tsp_default_scene_def);
      c.web_host(def + abi.SCENE_DEF.host);
      abi.writeSceneDef(core, def, { method }, 'a scene');
      return c.tsp_scene_create(def, out, 0);
    }), borrowed ? undefined : c.tsp_scene_destroy);
    this.#clock = core.keep(abi.CLOCK.sizeof);
    this.#frame = core.keep(abi.FRAME.sizeof);
    c.tsp_clock_init(this.#clock, tickRate);
    this.onFree(() => {
      c.web_release(this.#clock);
      c.web_release(this.#frame);
    });
  }

  /** The address of the clock, if the scene has not been freed. */
  get #liveClock(): number {
    return this.pointer && this.#clock;
  }

  /** Makes a node. */
  add(options: NodeOptions = {}): SceneNode {
    const { core } = this;
    const { parent, name, object } = options;
    const node = core.scoped(() => {
      const [pose, id] = [core.allocate(abi.POSE.sizeof), core.allocate(abi.NODE_ID.sizeof)];
      writePose(core, pose, {
        position: options.position ?? object?.position,
        quaternion: (options.quaternion ?? options.rotation ?? object?.quaternion) as abi.Quat,
        scale: options.scale,
      });
      core.check(core.c.tsp_node_create(this.pointer, idIn(this, parent), pose, id));
      return new SceneNode(this, id);
    });
    if (name !== undefined) node.name = name;
    return object ? node.bind(object) : node;
  }

  /** Runs the ticks that are due and draws, given the time that an animation frame gets. */
  frame(milliseconds: number, tick: Tick): void {
    const seconds = (milliseconds - this.#lastFrame) / 1000;
    this.#lastFrame = milliseconds;
    this.advance(seconds, tick);
  }

  /** The same, given the seconds since the last frame. */
  advance(seconds: number, tick: Tick): void {
    const { c } = this.core;
    for (let due = c.tsp_clock_advance(this.#liveClock, seconds); due > 0; due--) this.tick(tick);
    this.draw(c.tsp_clock_alpha(this.#liveClock));
  }

  /** Runs one tick now, for a loop of your own. */
  tick(tick: Tick, seconds = this.tickSeconds): void {
    const { core } = this;
    core.check(core.c.tsp_scene_begin_tick(this.pointer, seconds));
    this.time += seconds;
    try {
      tick(seconds);
    } finally {
      core.check(core.c.tsp_scene_end_tick(this.pointer));
    }
    for (const observer of this.#observers) observer.afterTick?.();
  }

  /** Draws every node at `alpha`, 0 to 1, of the last tick, for a loop of your own. */
  draw(alpha: number): void {
    for (const observer of this.#observers) observer.beforeFrame?.();
    this.core.check(this.core.c.tsp_scene_update(this.pointer, alpha));
    this.redraw();
    for (const observer of this.#observers) observer.afterFrame?.();
  }

  /** Shows what was written since the frame was drawn. */
  redraw(): void {
    this.core.c.tsp_scene_finish_frame(this.#frame, this.pointer);
    this.bindings.draw(this.core, this.pointer, this.#frame);
    this.#redrawnAt = this.core.checks;
  }

  /**
   * The drawn world matrices, column-major, from 16 · `node.index`. This is a view of the library's
   * memory, so ask for it again in each frame, and after any call that adds something.
   */
  get matrices(): Float32Array {
    const { core } = this;
    if (this.pointer && core.checks !== this.#redrawnAt) this.redraw();
    const at = core.word(this.#frame + abi.FRAME.matrices);
    const length = 16 * core.word(this.#frame + abi.FRAME.count);
    if (this.#matrices.byteOffset !== at || this.#matrices.length !== length) {
      this.#matrices = new Float32Array(core.u8.buffer, at, length);
    }
    return this.#matrices;
  }

  /** The fraction of the last tick that is drawn. */
  get alpha(): number {
    return this.core.c.tsp_scene_alpha(this.pointer);
  }

  /** The length of the coming ticks. */
  get tickSeconds(): number {
    return this.core.f64[(this.#liveClock + abi.CLOCK.tickSeconds) >> 3];
  }

  /** Ticks a second. It can be changed at any time, with no jump in the picture. */
  get tickRate(): number {
    return 1 / this.tickSeconds;
  }

  set tickRate(rate: number) {
    this.core.check(this.core.c.tsp_clock_set_rate(this.#liveClock, rate));
  }

  /** Game seconds in a real second: 1 at first, and 0 to pause. */
  get timeScale(): number {
    return this.core.f64[(this.#liveClock + abi.CLOCK.timeScale) >> 3];
  }

  set timeScale(scale: number) {
    if (!(scale >= 0 && scale < Infinity)) {
      throw new TruespinError('invalid', `timeScale is ${scale}; it must be 0 or more`);
    }
    this.core.f64[(this.#liveClock + abi.CLOCK.timeScale) >> 3] = scale;
  }

  /** Changes how motion is drawn, from the next tick on. */
  setMethod(method: abi.Method): void {
    const { core } = this;
    core.check(core.c.tsp_scene_set_method(this.pointer, valueOf(abi.Method, method, 'method')));
  }

  /** @internal Calls the observer until `owner` is freed, which it is with the scene at the latest. */
  observe(owner: Resource, observer: SceneObserver): void {
    this.#observers = [...this.#observers, observer];
    owner.dependOn(this);
    owner.onFree(() => this.#observers = this.#observers.filter((other) => other !== observer));
  }
}
