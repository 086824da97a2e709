// Tick and frame traces, for `truespin check`.
import { Output } from './files.js';
import * as abi from './generated/abi.js';
import { type Rates, type Sample, writePose, writeSample } from './node.js';
import { Resource } from './resource.js';
import type { BaseScene } from './scene.js';
import { valueOf } from './values.js';
import { c, call, core, scenePointer } from './whole.js';

/** The rest of a tick's row. Rates that are given here replace all those of the sample. */
export interface TickDetails extends Rates {
  /** The name of the node whose frame the sample is in; the world by default. */
  parent?: string;
  /** 'teleport' for a jump, 'off' for what is moved in frames, 'hidden' or 'remove'. */
  event?: abi.TickEvent;
}

/** One of the two files. */
class Trace extends Resource {
  readonly #output: Output;

  constructor(kind: abi.TraceKind) {
    const output = new Output();
    super(core, 'logger', output.open(kind, (path) => core.create(
      (out) => c.tsp_trace_writer_create(0, abi.TraceKind[kind], path, out, 0))), (writer) => {
      c.tsp_trace_writer_destroy(writer);
      output.free();
    });
    this.#output = output;
  }

  text(): string {
    core.check(c.tsp_trace_writer_flush(this.pointer, 0));
    return new TextDecoder().decode(this.#output.bytes());
  }
}

/** Logs what any engine simulates and draws, as the two files that `truespin check` judges. */
export class Logger {
  readonly #ticks = new Trace('ticks');
  readonly #frames = new Trace('frames');

  /** With a scene, it logs all that scene's nodes by itself, and is freed with it. */
  constructor(scene?: BaseScene) {
    const write = (trace: Trace, time: number): void => {
      core.check(c.tsp_trace_write_scene(trace.pointer, scenePointer(scene), time, 0));
    };
    if (!scene) return;
    const start = scene.time;
    write(this.#ticks, start);
    scene.observe(this.#ticks, {
      afterTick: () => {
        write(this.#ticks, scene.time);
      },
    });
    scene.observe(this.#frames, {
      afterFrame: () => {
        if (scene.time === start) return; // it shows a tick from before the log
        write(this.#frames, scene.time + scene.alpha * c.tsp_scene_tick_seconds(scene.pointer));
      },
    });
  }

  /** Logs a node at the end of a tick. `time` is in seconds, and never runs back. */
  tick(time: number, name: string, sample: Sample, details: TickDetails = {}): void {
    const { parent = '', event = 'plain', ...rates } = details;
    call(() => {
      const row = core.allocate(abi.TICK_ROW.sizeof);
      core.f64[(row + abi.TICK_ROW.time) >> 3] = time;
      core.setWord(row + abi.TICK_ROW.node, core.text(name));
      core.setWord(row + abi.TICK_ROW.parent, core.text(parent));
      core.setWord(row + abi.TICK_ROW.event, valueOf(abi.TickEvent, event, 'event'));
      writeSample(core, row + abi.TICK_ROW.sample, sample, Object.keys(rates).length ? rates : sample);
      return c.tsp_trace_write_tick(this.#ticks.pointer, row, 0);
    });
  }

  /** Logs a node as it was drawn, on the ticks' clock: a pose in the world, or a rendered object. */
  frame(time: number, name: string,
    drawn: Sample | { matrixWorld: { elements: ArrayLike<number> } }): void {
    call(() => {
      const row = core.allocate(abi.FRAME_ROW.sizeof);
      const pose = row + abi.FRAME_ROW.pose;
      core.f64[(row + abi.FRAME_ROW.time) >> 3] = time;
      core.setWord(row + abi.FRAME_ROW.node, core.text(name));
      if ('matrixWorld' in drawn) {
        c.tsp_mat4_decompose(pose, core.copy(new Float32Array(drawn.matrixWorld.elements)), 0, 0);
      } else {
        writePose(core, pose, drawn);
      }
      return c.tsp_trace_write_frame(this.#frames.pointer, row, 0);
    });
  }

  /** The two files so far, as CSV. */
  files(): { ticks: string; frames: string } {
    return { ticks: this.#ticks.text(), frames: this.#frames.text() };
  }

  /** Stops logging, and frees the files. */
  free(): void {
    this.#ticks.free();
    this.#frames.free();
  }
}
