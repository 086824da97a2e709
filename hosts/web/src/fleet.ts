// Vehicles in another physics engine.
import { type Car, carOf } from './car.js';
import type { Callback } from './core.js';
import { bytesOf } from './files.js';
import * as abi from './generated/abi.js';
import { Resource } from './resource.js';
import type { BaseScene } from './scene.js';
import { type Settings, TruespinError } from './values.js';
import { Garage, type Vehicle } from './vehicle.js';
import { c, call, core, scenePointer } from './whole.js';

export type BodyMotion = abi.BodyMotion;
export type WheelCast = abi.WheelCast;

/** The ground that a wheel found. */
export type WheelHit<Body> = Pick<abi.WheelContact, 'point' | 'normal'>
  & Partial<Pick<abi.WheelContact, 'grip' | 'rollingResistance' | 'tag'>> & {
    /** What was hit, if that is dynamic or kinematic. */
    body?: Body;
  };

/** What a fleet asks of your engine. The objects that it passes are reused, so copy what you keep. */
export interface Engine<Body> {
  /** Describes a chassis, or a body that a wheel has hit. */
  getBody: (body: Body) => Settings<BodyMotion>;
  /** Puts a chassis' centre of mass at that pose, with those velocities. */
  moveBody: (body: Body, motion: BodyMotion) => void;
  /** Finds the first thing but the chassis on a ray that is `length` + 2 · `radius` long. */
  castWheel: (chassis: Body, cast: WheelCast) => WheelHit<Body> | undefined;
  /** Adds a force at a body's centre of mass, and a torque, for the coming step. */
  applyForce: (body: Body, force: abi.Vec3, torque: abi.Vec3) => void;
}

export type FleetOptions = Settings<abi.FleetDef> & {
  /** Where the vehicles get their nodes. Freeing it frees the fleet. */
  scene?: BaseScene;
};

/** Numbers the engine's bodies, without keeping them alive. */
class BodyIds<Body extends object> {
  readonly #ids = new WeakMap<Body, abi.BodyId>();
  readonly #bodies = new Map<number, WeakRef<Body>>();
  readonly #collected = new FinalizationRegistry<number>((index) => this.#bodies.delete(index));
  #count = 0;

  idOf(body: Body): abi.BodyId {
    let id = this.#ids.get(body);
    if (!id) {
      this.#ids.set(body, id = { index: ++this.#count, generation: 1 });
      this.#bodies.set(id.index, new WeakRef(body));
      this.#collected.register(body, id.index);
    }
    return id;
  }

  /** `id` is the address of a tsp_body_id. */
  at(id: number): Body | undefined {
    return this.#bodies.get(core.word(id + abi.BODY_ID.index))?.deref();
  }
}

function answer<Body extends object>(engine: Engine<Body>, ids: BodyIds<Body>): Callback {
  let cast: WheelCast | undefined;
  const [force, torque] = [{ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0 }];
  return (kind, id, first, second) => {
    const body = ids.at(id);
    if (!body) return;
    if (kind === abi.FleetCall['get-body']) {
      abi.writeBodyMotion(core, first, engine.getBody(body), 'a body\'s motion');
    } else if (kind === abi.FleetCall['move-body']) {
      engine.moveBody(body, abi.readBodyMotion(core, first));
    } else if (kind === abi.FleetCall['apply-force']) {
      engine.applyForce(body, abi.readVec3(core, first, force), abi.readVec3(core, second, torque));
    } else {
      const hit = engine.castWheel(body, cast = abi.readWheelCast(core, first, cast));
      if (!hit) return;
      const { point, normal, grip, rollingResistance, tag } = hit;
      abi.writeWheelContact(core, second, {
        point, normal, grip, rollingResistance, tag,
        moves: !!hit.body, body: hit.body ? ids.idOf(hit.body) : undefined, found: true,
      }, 'a hit');
    }
  };
}

/** Vehicles whose chassis are bodies of your engine. 'truespin/rapier' has one for Rapier. */
export class Fleet<Body extends object> extends Resource {
  readonly #garage: Garage;
  readonly #ids: BodyIds<Body>;
  /** Keeps each vehicle's bodies alive. */
  readonly #chassis = new WeakMap<Vehicle, Body[]>();

  constructor(engine: Engine<Body>, { scene, ...options }: FleetOptions = {}) {
    const ids = new BodyIds<Body>();
    const user = core.addCallback(answer(engine, ids));
    super(core, 'fleet', core.create((out) => {
      const def = core.allocate(abi.FLEET_DEF.sizeof);
      c.web_fleet_def(def, user);
      core.setWord(def + abi.FLEET_DEF.scene, scenePointer(scene));
      abi.writeFleetDef(core, def, options, 'a fleet');
      return c.tsp_fleet_create(def, out, 0);
    }), (fleet) => {
      c.tsp_fleet_destroy(fleet);
      core.removeCallback(user);
    });
    this.#ids = ids;
    this.#garage = new Garage(this, scene);
    if (scene) this.dependOn(scene);
  }

  /**
   * Makes a vehicle of a dynamic body that has the car's `chassis.mass`, `chassis.centre_of_mass`
   * and `chassis.inertia`. A car with a hitch needs a `trailer` too, which you join to it.
   */
  add(car: Car | string, chassis: Body, trailer?: Body): Vehicle {
    const idOf = (body: Body | undefined): number => {
      const at = core.allocate(abi.BODY_ID.sizeof);
      if (body) abi.writeBodyId(core, at, this.#ids.idOf(body), 'a body');
      return at;
    };
    const vehicle = this.#garage.get(core.create((out) =>
      c.tsp_fleet_add(this.pointer, carOf(car).loadDef(), idOf(chassis), idOf(trailer), out, 0)));
    this.#chassis.set(vehicle, trailer ? [chassis, trailer] : [chassis]);
    return vehicle;
  }

  /** Casts the wheels and applies the forces for your engine's next step. */
  step(seconds: number): void {
    core.check(c.tsp_fleet_step(this.pointer, seconds));
  }

  /** Writes the nodes, after the last of your engine's steps in a tick. */
  endTick(): void {
    core.check(c.tsp_fleet_end_tick(this.pointer));
  }

  /** The sum of the steps. When you roll back, set it to what it was when you saved. */
  get time(): number {
    return c.tsp_fleet_time(this.pointer);
  }

  set time(time: number) {
    core.check(c.tsp_fleet_set_time(this.pointer, time));
  }

  #own(vehicle: Vehicle): number {
    if (vehicle.garage !== this.#garage) {
      throw new TruespinError('invalid', 'the vehicle is not in this fleet');
    }
    return vehicle.pointer;
  }

  /** All of a vehicle's state but its body, which is your engine's to save. */
  save(vehicle: Vehicle): Uint8Array<ArrayBuffer> {
    return core.scoped(() => {
      const size = c.tsp_vehicle_saved_size(this.#own(vehicle));
      const at = core.allocate(size);
      core.check(c.tsp_vehicle_save(vehicle.pointer, at, size));
      return core.u8.slice(at, at + size);
    });
  }

  /** Rolls a vehicle back, after its body. */
  restore(vehicle: Vehicle, saved: ArrayBuffer | ArrayBufferView): void {
    const bytes = bytesOf(saved, 'a saved vehicle');
    call(() => c.tsp_vehicle_restore(this.#own(vehicle), core.copy(bytes), bytes.length));
  }
}
