// Races.
import { type Car, carOf } from './car.js';
import * as abi from './generated/abi.js';
import { Handle } from './resource.js';
import type { Track } from './track.js';
import { hashText, type Settings, TruespinError } from './values.js';
import type { Vehicle } from './vehicle.js';
import { c, core, readArray } from './whole.js';
import type { World } from './world.js';

export type RaceOptions = Settings<abi.RaceDef>;
export type EntryOptions = Settings<abi.EntryDef>;
export type Standing = abi.Standing & { laps: abi.Lap[] };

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
  constructor(world: World, track: Track, handle: Handle);
  constructor(world: World, track: Track, options: RaceOptions | Handle = {}) {
    this.world = world;
    this.track = track;
    if (options instanceof Handle) {
      this.#pointer = options.pointer;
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
