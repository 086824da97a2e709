// The built-in world.
import { Body, bodyDef, type BodyOptions, groundDef, type GroundOptions } from './body.js';
import { type Car, carOf } from './car.js';
import { bytesOf } from './files.js';
import * as abi from './generated/abi.js';
import { Resource } from './resource.js';
import type { BaseScene } from './scene.js';
import { hashText, type Settings, TruespinError } from './values.js';
import { Garage, type Placement, type Vehicle } from './vehicle.js';
import { c, call, core, dvec3, readArray, scenePointer, vec3 } from './whole.js';

export type WorldOptions = Settings<abi.WorldDef> & {
  /** Where bodies and vehicles get their nodes. Freeing it frees the world. */
  scene?: BaseScene;
  /** Draws the present and not the tick before, at the cost of simulating each tick twice. */
  runAhead?: boolean;
};

export type RayOptions = Settings<Pick<abi.Ray, 'radius' | 'mask' | 'ignore' | 'staticOnly'>>;
export type RayHit = Omit<abi.RayHit, 'body'> & { body: Body };
export type ContactEvent = Omit<abi.ContactEvent, 'a' | 'b'> & { a: Body; b: Body };

/** Rigid bodies, ground and vehicles, simulated in steps of 1/60 s whatever the tick rate. */
export class World extends Resource {
  readonly scene: BaseScene | undefined;
  /** @internal */
  readonly garage: Garage;
  /** @internal By their indices. */
  readonly bodies = new Map<number, Body>();

  constructor({ scene, runAhead = false, ...options }: WorldOptions = {}) {
    if (runAhead && !scene) throw new TruespinError('invalid', 'runAhead needs a scene');
    super(core, 'world', core.create((out) => {
      const def = core.struct(abi.WORLD_DEF, c.tsp_default_world_def);
      c.web_host(def + abi.WORLD_DEF.host);
      core.setWord(def + abi.WORLD_DEF.scene, scenePointer(scene));
      abi.writeWorldDef(core, def, options, 'a world');
      return c.tsp_world_create(def, out, 0);
    }), c.tsp_world_destroy);
    this.scene = scene;
    this.garage = new Garage(this, scene);
    scene?.observe(this, {
      beforeFrame: () => {
        if (runAhead) core.check(c.tsp_world_run_ahead(this.pointer, scene.tickSeconds, 0, 0));
      },
    });
  }

  /** Simulates a tick. With a scene, call it once in each of the scene's ticks. */
  tick(seconds: number): void {
    core.check(c.tsp_world_tick(this.pointer, seconds));
  }

  /** The seconds simulated so far. */
  get time(): number {
    return c.tsp_world_time(this.pointer);
  }

  setGravity(gravity: abi.Vec3): void {
    call(() => c.tsp_world_set_gravity(this.pointer, vec3(gravity, 'gravity')));
  }

  #add(create: (id: number) => number): Body {
    return core.scoped(() => {
      const id = core.allocate(abi.BODY_ID.sizeof);
      core.check(create(id));
      return this.body(abi.readBodyId(core, id));
    });
  }

  addGround(options: GroundOptions = {}): Body {
    return this.#add((id) => c.tsp_ground_create(this.pointer, groundDef(options), id, 0));
  }

  addBody(options: BodyOptions): Body {
    return this.#add((id) => c.tsp_body_create(this.pointer, bodyDef(options), id, 0));
  }

  /** Makes a vehicle of a car or a built-in car's name: on the ground if placed, else at the origin. */
  addVehicle(car: Car | string = 'van', placement?: Settings<Placement>): Vehicle {
    return this.garage.add(core.create(
      (out) => c.tsp_vehicle_create(this.pointer, carOf(car).loadDef(), out, 0)), placement);
  }

  /** The body with an id, such as a wheel's `ground`. */
  body(id: abi.BodyId): Body {
    let body = this.bodies.get(id.index);
    if (body?.generation !== id.generation) this.bodies.set(id.index, body = new Body(this, id));
    return body;
  }

  /** A vehicle's body, for forces and rays. */
  chassis(vehicle: Vehicle): Body {
    if (vehicle.garage !== this.garage) {
      throw new TruespinError('invalid', 'the vehicle is not in this world');
    }
    c.tsp_vehicle_body(core.scratch, vehicle.pointer);
    return this.body(abi.readBodyId(core, core.scratch));
  }

  /** The first thing within `length` metres along a ray. */
  castRay(origin: abi.Vec3, direction: abi.Vec3, length: number,
    options: RayOptions = {}): RayHit | undefined {
    return core.scoped(() => {
      const ray = core.allocate(abi.RAY.sizeof);
      c.tsp_ray_from(ray, dvec3(origin, 'origin'), vec3(direction, 'direction'), length);
      abi.writeRay(core, ray, options, 'a ray');
      const result = c.tsp_world_cast_ray(this.pointer, ray, core.scratch);
      if (result === abi.Result['not-found']) return undefined;
      core.check(result);
      const hit = abi.readRayHit(core, core.scratch);
      return { ...hit, body: this.body(hit.body) };
    });
  }

  /** The contacts and triggers of the last tick, earliest first. */
  events(): ContactEvent[] {
    const first = c.tsp_world_events(this.pointer, core.scratch);
    return readArray(abi.CONTACT_EVENT, first, core.word(core.scratch), (at) => {
      const event = abi.readContactEvent(core, at);
      return { ...event, a: this.body(event.a), b: this.body(event.b) };
    });
  }

  /** A snapshot of all that decides the future. It fits a world with the same ground anywhere. */
  save(): Uint8Array<ArrayBuffer> {
    return core.scoped(() => {
      const size = c.tsp_world_snapshot_size(this.pointer);
      const at = core.allocate(size);
      core.check(c.tsp_world_save(this.pointer, at, size));
      return core.u8.slice(at, at + size);
    });
  }

  /** Goes back, or forward, to a snapshot. What it brings back has new nodes, to be bound again. */
  restore(snapshot: ArrayBuffer | ArrayBufferView): void {
    const bytes = bytesOf(snapshot, 'a snapshot');
    call(() => c.tsp_world_restore(this.pointer, core.copy(bytes), bytes.length, 0));
  }

  /** A hash of what a snapshot holds. Worlds with equal hashes have the same future. */
  get hash(): string {
    return hashText(c.tsp_world_hash(this.pointer));
  }
}
