// Recording a race, and playing or verifying a replay.
import { Car } from './car.js';
import { type NamedFile, Output, withFiles } from './files.js';
import * as abi from './generated/abi.js';
import type { SceneNode } from './node.js';
import type { Race } from './race.js';
import { Handle, Resource } from './resource.js';
import { BaseScene } from './scene.js';
import { Track } from './track.js';
import { hashText, integer } from './values.js';
import { c, core, nodeAt, readArray, structArray } from './whole.js';

export type ReplayVerdict = abi.ReplayVerdict;

/** A car of a replay. */
export interface ReplayCar {
  car: Car;
  /** A person drove it from the grid. */
  human: boolean;
  /** s, or 0 if it finished no lap. */
  bestLap: number;
}

/** Records every tick of a race's scene. Make it once the last car has entered. */
export class ReplayRecorder extends Resource {
  readonly #output: Output;

  constructor(race: Race) {
    const output = new Output();
    super(core, 'recorder', output.open('replay', (path) => core.create((out) => {
      const entries = structArray(abi.REPLAY_ENTRY, race.cars, (at, car) => {
        core.setWord(at + abi.REPLAY_ENTRY.source, core.text(car.name));
        core.setWord(at + abi.REPLAY_ENTRY.car, car.load());
      });
      const whole = race.cars.length >= race.carCount;
      return c.tsp_replay_writer_create(race.pointer, whole ? entries : 0, path, out, 0);
    })), (writer) => {
      c.tsp_replay_writer_destroy(writer);
      output.free();
    });
    this.#output = output;
    this.dependOn(race.world);
    race.world.scene?.observe(this, {
      afterTick: () => {
        core.check(c.tsp_replay_write(this.pointer, 0));
      },
    });
  }

  /** Returns the replay's file, and frees the recorder. */
  finish(): Uint8Array<ArrayBuffer> {
    core.check(c.tsp_replay_writer_finish(this.pointer, 0));
    const bytes = this.#output.bytes();
    this.free();
    return bytes;
  }
}

/** Returns a tsp_replay, and the address of the bytes that it goes on reading. */
function openReplay(file: NamedFile): [number, number] {
  let data = 0;
  try {
    return [withFiles([file], () => core.create((out) => {
      const def = core.struct(abi.SCENE_DEF, c.tsp_default_scene_def);
      c.web_host(def + abi.SCENE_DEF.host);
      return c.tsp_replay_open(core.text(file.name), def, out, 0);
    }), (bytes) => {
      data = core.keep(bytes.length);
      core.u8.set(bytes, data);
      return data;
    }), data];
  } catch (error) {
    c.web_release(data);
    throw error;
  }
}

/** A recorded race, which plays through the interpolator with no simulation. */
export class Replay extends Resource {
  /** Its nodes. */
  readonly scene: BaseScene;
  /** Its length. */
  readonly seconds: number;
  /** The race's hash after the last tick. */
  readonly hash: string;
  readonly cars: readonly ReplayCar[];
  /** If the file was cut short or damaged, where it stops. It plays as far as that. */
  readonly damage: string | undefined;

  constructor(file: NamedFile) {
    const [replay, data] = openReplay(file);
    super(core, 'replay', replay, () => {
      c.tsp_replay_destroy(replay);
      c.web_release(data);
    });
    this.scene = new BaseScene(core, {}, c.tsp_replay_scene(replay));
    this.scene.dependOn(this);
    const info = c.tsp_replay_get_info(replay);
    this.seconds = core.f64[(info + abi.REPLAY_INFO.seconds) >> 3];
    this.hash = hashText(core.u64[(info + abi.REPLAY_INFO.hash) >> 3]);
    this.damage = core.word(info + abi.REPLAY_INFO.ending) === abi.ReplayEnding.whole
      ? undefined
      : abi.readError(core, info + abi.REPLAY_INFO.damage).message;
    const cars = core.word(info + abi.REPLAY_INFO.cars);
    this.cars = readArray(abi.REPLAY_CAR, cars, core.word(info + abi.REPLAY_INFO.carCount), (at) => ({
      car: new Car(core.readText(core.word(at + abi.REPLAY_CAR.source)), (car) => {
        core.u8.copyWithin(car, at + abi.REPLAY_CAR.car, at + abi.REPLAY_CAR.car + abi.CAR.sizeof);
      }),
      human: core.u8[at + abi.REPLAY_CAR.human] !== 0,
      bestLap: core.f64[(at + abi.REPLAY_CAR.bestLap) >> 3],
    }));
  }

  /** Makes the track that it was driven on. */
  createTrack(): Track {
    const def = c.tsp_replay_get_info(this.pointer) + abi.REPLAY_INFO.track;
    return new Track(new Handle(core.create((out) => c.tsp_track_create(def, out, 0)), false));
  }

  /** A car's node by its name, such as 'wheel0'; without a name, the one for its body's model. */
  node(car: number, name?: string): SceneNode {
    for (const tried of name === undefined ? ['origin', 'chassis'] : [name]) {
      core.scoped(() => {
        c.tsp_replay_node(core.scratch, this.pointer, integer(car, 'car'), core.text(tried));
      });
      if (core.word(core.scratch + abi.NODE_ID.index) !== 0) break;
    }
    return nodeAt(this.scene, core.scratch, `car ${car} has no node "${name ?? 'origin'}"`);
  }

  /** Draws that instant. Times may come in any order. */
  seek(seconds: number): void {
    core.check(c.tsp_replay_seek(this.pointer, seconds, 0));
    this.scene.redraw();
  }

  /** Simulates the recorded controls again, and compares every tick. */
  verify(): ReplayVerdict {
    return core.scoped(() => {
      const verdict = core.allocate(abi.REPLAY_VERDICT.sizeof);
      core.check(c.tsp_replay_verify(this.pointer, verdict, 0));
      return abi.readReplayVerdict(core, verdict);
    });
  }
}
