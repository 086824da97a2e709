// Tracks, and races on them.
import { type Car, carOf } from './car.js';
import { Resource } from './core.js';
import { type NamedFile, withFiles } from './files.js';
import * as abi from './generated/abi.js';
import { hashText, type Settings, TruespinError } from './values.js';
import type { Placement, Vehicle } from './vehicle.js';
import { c, core, dvec3, readArray } from './whole.js';
import type { World } from './world.js';

export type TrackOptions = Settings<Pick<abi.TrackDef, 'shape' | 'scale' | 'verge'>> & {
  /** m of road, in place of the file's widths. */
  width?: number;
};
export type TrackSpot = abi.TrackSpot;
export type RaceOptions = Settings<abi.RaceDef>;
export type EntryOptions = Settings<abi.EntryDef>;
export type Standing = abi.Standing & { laps: abi.Lap[] };

/** Triangles to draw. The colours are linear, with four numbers for each vertex. */
export interface MeshData {
  positions: Float32Array;
  normals: Float32Array | undefined;
  colors: Float32Array | undefined;
  indices: Uint32Array;
}

/** @internal Copies a tsp_mesh. */
export function readMesh(mesh: number): MeshData & { uvs: Float32Array | undefined } {
  const count = core.word(mesh + abi.MESH.vertexCount);
  const floats = (field: number, { sizeof }: { sizeof: number }): Float32Array | undefined => {
    const at = core.word(mesh + field);
    return at ? core.f32.slice(at >> 2, (at + count * sizeof) >> 2) : undefined;
  };
  const indices = core.word(mesh + abi.MESH.indices) >> 2;
  return {
    positions: floats(abi.MESH.positions, abi.VEC3) ?? new Float32Array(),
    normals: floats(abi.MESH.normals, abi.VEC3),
    colors: floats(abi.MESH.colors, abi.COLOR),
    uvs: floats(abi.MESH.uvs, abi.UV),
    indices: core.u32.slice(indices, indices + 3 * core.word(mesh + abi.MESH.triangleCount)),
  };
}

function loadTrack(source: NamedFile | 'builtin', { width, ...track }: TrackOptions): number {
  return withFiles(typeof source === 'string' ? [] : [source], () => core.create((out) => {
    const def = core.struct(abi.TRACK_FILE_DEF, c.tsp_default_track_file_def);
    c.web_host(def + abi.TRACK_FILE_DEF.track + abi.TRACK_DEF.host);
    abi.writeTrackFileDef(core, def, { width, track }, 'a track');
    return c.tsp_track_load(core.text(typeof source === 'string' ? source : source.name), def, out, 0);
  }));
}

/** A road with its kerbs, verges, barriers and grid. Freeing it frees the worlds that race on it. */
export class Track extends Resource {
  /** Reads a table, a GeoJSON file or a GPX file, or takes the built-in circuit. */
  constructor(source?: NamedFile | 'builtin', options?: TrackOptions);
  /** @internal Wraps a tsp_track, which something else destroys if it is `borrowed`. */
  constructor(pointer: number, borrowed: boolean);
  constructor(source: NamedFile | 'builtin' | number = 'builtin',
    options: TrackOptions | boolean = {}) {
    super(core, 'track',
      typeof source === 'number' ? source : loadTrack(source, options as TrackOptions),
      options === true ? undefined : c.tsp_track_destroy);
  }

  /** m of a lap. */
  get length(): number {
    return core.f64[(this.pointer + abi.TRACK.length) >> 3];
  }

  /** The road, its paint and the land around it. */
  mesh(): MeshData {
    core.check(c.tsp_track_mesh(this.pointer, core.scratch, 0));
    return readMesh(core.scratch);
  }

  /** The place `distance` metres along the road, and `offset` to the left of its middle. */
  place(distance: number, offset = 0): Placement {
    c.tsp_track_place(core.scratch, this.pointer, distance, offset);
    return abi.readPlacement(core, core.scratch);
  }

  /** Where a point is on the track. `near` is a distance at which it was lately. */
  locate(point: abi.Vec3, near = NaN): TrackSpot {
    return core.scoped(() => {
      c.tsp_track_locate(core.scratch, this.pointer, dvec3(point, 'point'), near);
      return abi.readTrackSpot(core, core.scratch);
    });
  }
}

/** Cars on a track, with computer drivers and timing. `world.tick()` runs it. */
export class Race {
  readonly world: World;
  readonly track: Track;
  /** What each car entered with. Cars are numbered in this order. */
  readonly cars: readonly Car[] = [];
  readonly #pointer: number;

  /** Adds the track's ground to the world, and starts the countdown. */
  constructor(world: World, track: Track, options?: RaceOptions);
  /** @internal Wraps a tsp_race. */
  constructor(world: World, track: Track, pointer: number);
  constructor(world: World, track: Track, options: RaceOptions | number = {}) {
    this.world = world;
    this.track = track;
    if (typeof options === 'number') {
      this.#pointer = options;
      return;
    }
    this.#pointer = core.create((out) => {
      const def = core.struct(abi.RACE_DEF, c.tsp_default_race_def);
      core.setWord(def + abi.RACE_DEF.track, track.pointer);
      abi.writeRaceDef(core, def, options, 'a race');
      return c.tsp_race_create(world.pointer, def, out, 0);
    });
    world.dependOn(track);
  }

  /** @internal */
  get pointer(): number {
    return this.world.pointer && this.#pointer;
  }

  /** Puts a car on the grid. The computer drives it, unless it is `human`. */
  enter(source: Car | string, options: EntryOptions = {}): Vehicle {
    const car = carOf(source);
    const number = this.carCount;
    core.scoped(() => {
      const def = core.struct(abi.ENTRY_DEF, c.tsp_default_entry_def);
      core.setWord(def + abi.ENTRY_DEF.car, car.loadDef());
      abi.writeEntryDef(core, def, options, 'an entry');
      core.check(c.tsp_race_enter(this.pointer, def, 0));
    });
    (this.cars as Car[])[number] = car;
    return this.world.garage.get(c.tsp_race_vehicle(this.pointer, number));
  }

  get carCount(): number {
    return c.tsp_race_car_count(this.pointer);
  }

  #car(car: number): number {
    if (!(Number.isInteger(car) && car >= 0 && car < this.carCount)) {
      throw new TruespinError('not-found', `there is no car ${car}; the race has ${this.carCount}`);
    }
    return car;
  }

  /** A car's vehicle, unless it has retired. */
  vehicle(car: number): Vehicle | undefined {
    return this.world.garage.find(c.tsp_race_vehicle(this.pointer, this.#car(car)));
  }

  standing(car: number): Standing {
    c.tsp_race_standing(core.scratch, this.pointer, this.#car(car));
    const standing = abi.readStanding(core, core.scratch);
    const laps = core.word(core.scratch + abi.STANDING.laps);
    return {
      ...standing, laps: readArray(abi.LAP, laps, standing.lapCount, (at) => abi.readLap(core, at)),
    };
  }

  /** Has the next tick put a car back on the road. */
  resetCar(car: number): void {
    core.check(c.tsp_race_reset_car(this.pointer, this.#car(car)));
  }

  /** Takes a car from its computer driver, or hands it back. */
  setHuman(car: number, human: boolean): void {
    core.check(c.tsp_race_set_human(this.pointer, this.#car(car), Number(human)));
  }

  /** The seconds since the start signal; negative in the countdown. */
  get time(): number {
    return c.tsp_race_time(this.pointer);
  }

  /** Whether every car has finished or retired. */
  get over(): boolean {
    return c.tsp_race_over(this.pointer) !== 0;
  }

  /** A hash of the cars' motion, as `truespin race` prints it. */
  get hash(): string {
    return hashText(c.tsp_race_hash(this.pointer));
  }
}
