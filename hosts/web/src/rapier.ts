// The entry 'truespin/rapier': truespin's vehicles in a Rapier world.
import type * as Rapier from '@dimforge/rapier3d-compat';
import { type Car, carOf } from './car.js';
import { type Engine, Fleet, type FleetOptions } from './fleet.js';
import type * as abi from './generated/abi.js';
import type { Settings } from './values.js';
import type { Placement, Vehicle } from './vehicle.js';

/** What is used of Rapier's module, with or without "-compat". */
export type RapierModule = Pick<typeof Rapier, 'ColliderDesc' | 'QueryFilterFlags' | 'Ray' | 'RigidBodyDesc'>;

/** The force and torque that each pushed body had from you, to be put back after the step. */
type Pushed = Map<Rapier.RigidBody, [abi.Vec3, abi.Vec3]>;

function engineOf(rapier: RapierModule, world: Rapier.World, pushed: Pushed): Engine<Rapier.RigidBody> {
  return {
    getBody(body) {
      const { m11, m12, m13, m22, m23, m33 } = body.effectiveWorldInvInertia();
      const motion = {
        position: body.worldCom(), rotation: body.rotation(),
        velocity: body.linvel(), angularVelocity: body.angvel(),
      };
      const inverseInertia = [
        { x: m11, y: m12, z: m13 }, { x: m12, y: m22, z: m23 }, { x: m13, y: m23, z: m33 }];
      return body.isDynamic() ? { ...motion, inverseMass: body.invMass(), inverseInertia } : motion;
    },
    moveBody(body, motion) {
      body.setTranslation(motion.position, true);
      body.setRotation(motion.rotation, true);
      body.setLinvel(motion.velocity, true);
      body.setAngvel(motion.angularVelocity, true);
    },
    castWheel(chassis, { origin, direction, length, radius }) {
      const ray = new rapier.Ray(origin, direction);
      const hit = world.castRayAndGetNormal(ray, length + 2 * radius, true,
        rapier.QueryFilterFlags.EXCLUDE_SENSORS, undefined, undefined, chassis);
      if (!hit) return undefined;
      const body = hit.collider.parent();
      const point = ray.pointAt(hit.timeOfImpact);
      return { point, normal: hit.normal, body: body && !body.isFixed() ? body : undefined };
    },
    applyForce(body, force, torque) {
      if (!pushed.has(body)) pushed.set(body, [body.userForce(), body.userTorque()]);
      body.addForce(force, true);
      body.addTorque(torque, true);
    },
  };
}

/** A fleet in a Rapier world. Rapier's rays see a collider only after the world's next step. */
export class RapierFleet extends Fleet<Rapier.RigidBody> {
  readonly #rapier: RapierModule;
  readonly #world: Rapier.World;
  readonly #pushed: Pushed;

  constructor(rapier: RapierModule, world: Rapier.World, options: FleetOptions = {}) {
    const pushed: Pushed = new Map();
    super(engineOf(rapier, world, pushed), { gravity: world.gravity, ...options });
    this.#rapier = rapier;
    this.#world = world;
    this.#pushed = pushed;
  }

  /** Makes a body with a car's boxes, mass and inertia, and its origin at the centre of mass. */
  createChassis(car: Car, prefix: '' | 'trailer_' = ''): Rapier.RigidBody {
    const { ColliderDesc, RigidBodyDesc } = this.#rapier;
    const number = (name: string): number => car.get(prefix + name) as number;
    const vector = (name: string): abi.Vec3 => car.get(prefix + name) as abi.Vec3;
    const body = this.#world.createRigidBody(RigidBodyDesc.dynamic().setAdditionalMassProperties(
      number('chassis.mass'), { x: 0, y: 0, z: 0 }, vector('chassis.inertia'),
      { x: 0, y: 0, z: 0, w: 1 }));
    const origin = vector('chassis.centre_of_mass');
    for (let i = 0; i < number('chassis.box_count'); i++) {
      const [size, centre] = [vector(`box${i}.size`), vector(`box${i}.centre`)];
      this.#world.createCollider(ColliderDesc.cuboid(size.x / 2, size.y / 2, size.z / 2)
        .setTranslation(centre.x - origin.x, centre.y - origin.y, centre.z - origin.z)
        .setDensity(0).setFriction(number('chassis.friction'))
        .setRestitution(number('chassis.restitution')), body);
    }
    body.recomputeMassPropertiesFromColliders();
    return body;
  }

  /** Makes a chassis and its vehicle, on the ground if it is placed. */
  addVehicle(source: Car | string,
    placement?: Settings<Placement>): { vehicle: Vehicle; body: Rapier.RigidBody } {
    const car = carOf(source);
    const body = this.createChassis(car);
    let vehicle;
    try {
      vehicle = this.add(car, body);
      if (placement) vehicle.place(placement);
    } catch (error) {
      vehicle?.free();
      this.#world.removeRigidBody(body);
      throw error;
    }
    return { vehicle, body };
  }

  /** Steps the vehicles and the world together, in steps of about `world.timestep`. */
  tick(seconds: number, events?: Rapier.EventQueue, hooks?: Rapier.PhysicsHooks): void {
    const world = this.#world;
    const usual = world.timestep;
    const steps = Math.max(Math.round(seconds / usual), 1);
    for (let i = 0; i < steps; i++) {
      try {
        this.step(seconds / steps);
        world.timestep = seconds / steps;
        world.step(events, hooks);
      } finally {
        world.timestep = usual;
        this.#takeBackForces();
      }
    }
    this.endTick();
  }

  // Rapier keeps a force until it is reset.
  #takeBackForces(): void {
    for (const [body, [force, torque]] of this.#pushed) {
      body.resetForces(false);
      body.resetTorques(false);
      body.addForce(force, false);
      body.addTorque(torque, false);
    }
    this.#pushed.clear();
  }
}
