// Placing, driving, reading and changing a vehicle, in the built-in world or in another engine.
import { Car, type Fields, fieldValue, type FieldValue, override } from './car.js';
import type { NamedFile } from './files.js';
import * as abi from './generated/abi.js';
import type { SceneNode } from './node.js';
import type { Resource } from './resource.js';
import type { BaseScene } from './scene.js';
import { freed, type Settings, TruespinError } from './values.js';
import { c, call, core, dvec3, nodeAt, quat, readArray, vec3 } from './whole.js';

export type Controls = abi.Controls;
export type Placement = abi.Placement;
export type VehicleState = abi.VehicleState;
export type VehicleEvent = abi.VehicleEvent;
export type WheelState = abi.WheelState;
export type WheelDamage = abi.WheelDamage;

/** Changes `controls`, which start as those in force, for the step that begins at `time`. */
export type Driver = (controls: Controls, time: number, seconds: number) => void;

/** A wheel's nodes, each under the one before. The hub steers, and the wheel spins about its +X. */
export interface WheelNodes {
  suspension: SceneNode;
  hub: SceneNode;
  wheel: SceneNode;
}

const NO_SCENE = 'the vehicle has no nodes; give its world or fleet a scene';

/** @internal Writes a tsp_controls, with zeros for what is left out. */
export function writeControls(at: number, controls: Settings<Controls>): void {
  for (let word = 0; word < abi.CONTROLS.sizeof >> 2; word++) core.u32[(at >> 2) + word] = 0;
  abi.writeControls(core, at, controls, 'controls');
}

/** @internal The vehicles of a world or a fleet, by their handles. */
export class Garage {
  readonly owner: Resource;
  readonly scene: BaseScene | undefined;
  readonly vehicles = new Map<number, Vehicle>();
  readonly drivers = new Map<number, Driver>();
  /** The callback that runs the drivers. */
  readonly user: number;

  constructor(owner: Resource, scene: BaseScene | undefined) {
    this.owner = owner;
    this.scene = scene;
    let controls: Controls | undefined;
    this.user = core.addCallback((_, vehicle, step, at) => {
      controls = abi.readControls(core, at, controls);
      this.drivers.get(vehicle)?.(
        controls, core.f64[(step + abi.STEP.time) >> 3], core.f64[(step + abi.STEP.seconds) >> 3]);
      abi.writeControls(core, at, controls, 'controls');
    });
    owner.onFree(() => {
      core.removeCallback(this.user);
    });
  }

  get(handle: number): Vehicle {
    const vehicle = this.vehicles.get(handle) ?? new Vehicle(this, handle);
    this.vehicles.set(handle, vehicle);
    return vehicle;
  }

  /** The same for a handle that may be NULL. */
  find(handle: number): Vehicle | undefined {
    return handle ? this.get(handle) : undefined;
  }

  /** Places a vehicle that was just made, and destroys it if there is no room there. */
  add(handle: number, placement: Settings<Placement> | undefined): Vehicle {
    const vehicle = this.get(handle);
    try {
      if (placement) vehicle.place(placement);
    } catch (error) {
      vehicle.free();
      throw error;
    }
    return vehicle;
  }
}

/** A vehicle. Its wheels are numbered from 0, front axle first, left before right. */
export class Vehicle {
  /** @internal */
  readonly garage: Garage;
  readonly #handle: number;

  /** @internal */
  constructor(garage: Garage, handle: number) {
    this.garage = garage;
    this.#handle = handle;
  }

  /** @internal */
  get pointer(): number {
    if (!this.exists) throw freed('vehicle');
    return this.#handle;
  }

  /** False once it is freed, unless a snapshot brings it back. */
  get exists(): boolean {
    return this.garage.owner.pointer !== 0 && c.tsp_vehicle_exists(this.#handle) !== 0;
  }

  /** Starts or respawns it, settled on the ground under `point`. */
  place(placement: Settings<Placement> = {}): void {
    call(() => {
      const at = core.allocate(abi.PLACEMENT.sizeof);
      abi.writePlacement(core, at, placement, 'a placement');
      return c.tsp_vehicle_place(this.pointer, at, 0);
    });
  }

  /** Puts its origin anywhere, even in the air. */
  teleport(position: abi.Vec3, rotation?: abi.Quat, velocity = { x: 0, y: 0, z: 0 }): void {
    call(() => c.tsp_vehicle_teleport(
      this.pointer, dvec3(position, 'position'), quat(rotation), vec3(velocity, 'velocity')));
  }

  /**
   * Sets the controls from the next step on, or from `time` on its world's clock. Those that are
   * left out are zero.
   */
  setControls(controls: Settings<Controls>, time?: number): void {
    writeControls(core.scratch, controls);
    core.check(time === undefined
      ? c.tsp_vehicle_set_controls(this.pointer, core.scratch)
      : c.tsp_vehicle_set_controls_at(this.pointer, time, core.scratch));
  }

  /**
   * Sets the controls from keys or sticks. `forward`, −1 to 1, first brakes the vehicle if it rolls
   * the other way, and then drives it. `steer` is 1 to the left.
   */
  drive(forward: number, steer = 0, handbrake = 0): void {
    if (Number.isNaN(forward - 0)) throw new TruespinError('not-finite', 'forward is not a number');
    const at = core.scratch;
    c.tsp_vehicle_pedals(at, this.pointer, Math.max(forward, 0), Math.max(-forward, 0));
    core.f32[(at + abi.CONTROLS.steer) >> 2] = steer;
    core.f32[(at + abi.CONTROLS.handbrake) >> 2] = handbrake;
    core.check(c.tsp_vehicle_set_controls(this.#handle, at));
  }

  /** Asks `driver` for the controls in every step, however long a tick is; or stops. */
  setDriver(driver: Driver | undefined): void {
    c.web_set_driver(this.pointer, driver ? this.garage.user : 0);
    if (driver) this.garage.drivers.set(this.#handle, driver);
    else this.garage.drivers.delete(this.#handle);
  }

  /** Its state after the last step. Give it an earlier result to fill, and it allocates nothing. */
  getState(out?: VehicleState): VehicleState {
    c.tsp_vehicle_get_state(core.scratch, this.pointer);
    return abi.readVehicleState(core, core.scratch, out);
  }

  /** m/s forwards. */
  get speed(): number {
    c.tsp_vehicle_get_state(core.scratch, this.pointer);
    return core.f32[(core.scratch + abi.VEHICLE_STATE.speed) >> 2];
  }

  get wheelCount(): number {
    return c.tsp_vehicle_wheel_count(this.pointer);
  }

  #wheel(wheel: number): number {
    const count = this.wheelCount;
    if (!(Number.isInteger(wheel) && wheel >= 0 && wheel < count)) {
      throw new TruespinError('not-found', `there is no wheel ${wheel}; it must be 0 to ${count - 1}`);
    }
    return wheel;
  }

  /** A wheel after the last step. */
  getWheel(wheel: number, out?: WheelState): WheelState {
    c.tsp_vehicle_get_wheel(core.scratch, this.pointer, this.#wheel(wheel));
    return abi.readWheelState(core, core.scratch, out);
  }

  /** The skids, landings, shifts and impacts of the last tick. */
  events(): VehicleEvent[] {
    const first = c.tsp_vehicle_events(this.pointer, core.scratch);
    return readArray(
      abi.VEHICLE_EVENT, first, core.word(core.scratch), (at) => abi.readVehicleEvent(core, at));
  }

  /** The node at its origin, for its body's model. */
  get node(): SceneNode {
    c.tsp_vehicle_node(core.scratch, this.pointer);
    return nodeAt(this.garage.scene, core.scratch, NO_SCENE);
  }

  wheelNodes(wheel: number): WheelNodes {
    c.tsp_vehicle_wheel_nodes(core.scratch, this.pointer, this.#wheel(wheel));
    const node = (name: keyof WheelNodes): SceneNode =>
      nodeAt(this.garage.scene, core.scratch + abi.WHEEL_NODES[name], NO_SCENE);
    return { suspension: node('suspension'), hub: node('hub'), wheel: node('wheel') };
  }

  /** What it tows. */
  get trailer(): Vehicle | undefined {
    return this.garage.find(c.tsp_vehicle_trailer(this.pointer));
  }

  #loadDef(at = core.allocate(abi.VEHICLE_DEF.sizeof)): number {
    core.check(c.tsp_vehicle_get_def(this.pointer, at));
    return at;
  }

  /** Its definition as it is now. */
  get car(): Car {
    return new Car('', (car) => this.#loadDef(car + abi.CAR.vehicle));
  }

  /** The value of a field, such as 'suspension.stiffness'. */
  get(name: string): FieldValue {
    return core.scoped(() => fieldValue(this.#loadDef(), name));
  }

  /** Changes fields while it drives. They are checked together. */
  set(fields: Fields, files: readonly NamedFile[] = []): void {
    call(() => {
      const def = this.#loadDef();
      override(def, fields, files);
      return c.tsp_vehicle_set_def(this.pointer, def, 0);
    });
  }

  /** Damages a wheel, or mends it for `{}`. */
  setDamage(wheel: number, damage: Settings<WheelDamage>): void {
    call(() => {
      const at = core.allocate(abi.WHEEL_DAMAGE.sizeof);
      abi.writeWheelDamage(core, at, damage, 'damage');
      return c.tsp_vehicle_set_damage(this.pointer, this.#wheel(wheel), at, 0);
    });
  }

  /** Destroys it, its trailer and their nodes. */
  free(): void {
    if (this.exists) c.tsp_vehicle_destroy(this.#handle);
    // Its driver stays, since a snapshot may bring it back.
    this.garage.vehicles.delete(this.#handle);
  }
}
