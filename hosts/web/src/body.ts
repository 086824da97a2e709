// The bodies and grounds of a world.
import * as abi from './generated/abi.js';
import type { SceneNode } from './node.js';
import { freed, type Settings, TruespinError } from './values.js';
import type { Vehicle } from './vehicle.js';
import { c, call, core, dvec3, nodeAt, quat, structArray, vec3 } from './whole.js';
import type { World } from './world.js';

export type BodyState = abi.BodyState;
export type Surface = abi.Surface;

/** A convex shape. A hull has `points`, with three numbers for each. */
export type Shape = Settings<abi.Shape> & { kind: abi.ShapeKind; points?: ArrayLike<number> };

export type BodyOptions = Settings<Omit<abi.BodyDef, 'centreGiven' | 'inertiaGiven'>> & {
  shapes: readonly Shape[];
};

/** Three numbers for each vertex, and three indices for each triangle, if they share vertices. */
export interface Triangles {
  vertices: ArrayLike<number>;
  indices?: ArrayLike<number>;
}

/** The plane y = 0, unless it has a `mesh` or `heights`. */
export type GroundOptions = Settings<Omit<abi.GroundDef, 'kind' | 'mesh' | 'heights'>> & {
  mesh?: Triangles;
  /** A grid along X, row after row along Z. */
  heights?: Settings<abi.GroundHeights> & { samples: ArrayLike<number>; columns: number };
  surfaces?: readonly Settings<Surface>[];
  /** An index in `surfaces` for each triangle or cell. */
  surfaceOf?: ArrayLike<number>;
};

const ZERO = { x: 0, y: 0, z: 0 };

/** @internal How many groups of `size` numbers an array holds. */
export function groupsIn(numbers: ArrayLike<number>, size: number, what: string): number {
  if (numbers.length % size !== 0) {
    throw new TruespinError(
      'invalid', `the length of ${what} is ${numbers.length}; it must be a multiple of ${size}`);
  }
  return numbers.length / size;
}

/** @internal Makes a tsp_body_def. */
export function bodyDef({ shapes, ...options }: BodyOptions): number {
  if (!(shapes instanceof Array)) throw new TruespinError('invalid', 'a body needs a list of shapes');
  const def = core.struct(abi.BODY_DEF, c.tsp_default_body_def);
  const given = { centreGiven: !!options.centreOfMass, inertiaGiven: !!options.inertia };
  abi.writeBodyDef(core, def, { ...options, ...given }, 'a body');
  core.setWord(def + abi.BODY_DEF.shapeCount, shapes.length);
  core.setWord(def + abi.BODY_DEF.shapes, structArray(abi.SHAPE, shapes, (at, shape) => {
    const { points = [], ...rest } = shape;
    c.tsp_hull_shape(at, core.copy(Float32Array.from(points)), groupsIn(points, 3, 'points'));
    abi.writeShape(core, at, rest, 'a shape');
  }));
  return def;
}

/** @internal Writes a tsp_ground_mesh, and returns its number of triangles. */
export function writeTriangles(at: number, { vertices, indices }: Triangles): number {
  const count = indices ? groupsIn(indices, 3, 'indices') : groupsIn(vertices, 9, 'vertices');
  core.setWord(at + abi.GROUND_MESH.vertices, core.copy(new Float32Array(vertices)));
  core.setWord(at + abi.GROUND_MESH.vertexCount, groupsIn(vertices, 3, 'vertices'));
  core.setWord(at + abi.GROUND_MESH.indices, indices ? core.copy(new Uint32Array(indices)) : 0);
  core.setWord(at + abi.GROUND_MESH.triangleCount, count);
  return count;
}

/** Writes a tsp_ground_heights, and returns its number of cells. */
function writeHeights(at: number, heights: NonNullable<GroundOptions['heights']>): number {
  const { samples, ...grid } = heights;
  const rows = groupsIn(samples, grid.columns, 'samples');
  abi.writeGroundHeights(core, at, { ...grid, rows }, 'heights');
  core.setWord(at + abi.GROUND_HEIGHTS.samples, core.copy(new Float32Array(samples)));
  return (rows - 1) * (grid.columns - 1);
}

/** @internal Makes a tsp_ground_def. */
export function groundDef(options: GroundOptions): number {
  const { mesh, heights, surfaces, surfaceOf, ...rest } = options;
  const def = core.struct(abi.GROUND_DEF, c.tsp_default_ground_def);
  const kind = mesh ? 'mesh' : heights ? 'heights' : 'plane';
  abi.writeGroundDef(core, def, { ...rest, kind }, 'a ground');
  const parts = mesh
    ? writeTriangles(def + abi.GROUND_DEF.mesh, mesh)
    : heights && writeHeights(def + abi.GROUND_DEF.heights, heights);
  if (surfaces) {
    core.setWord(def + abi.GROUND_DEF.surfaceCount, surfaces.length);
    core.setWord(def + abi.GROUND_DEF.surfaces, structArray(abi.SURFACE, surfaces, (at, surface) => {
      c.tsp_default_surface(at);
      abi.writeSurface(core, at, surface, 'a surface');
    }));
  }
  if (surfaceOf) {
    if (surfaceOf.length !== parts) {
      throw new TruespinError('invalid',
        `surfaceOf has ${surfaceOf.length} entries, for ${parts ?? 0} triangles or cells`);
    }
    core.setWord(def + abi.GROUND_DEF.surfaceOf, core.copy(new Uint8Array(surfaceOf)));
  }
  return def;
}

/** A rigid body or a ground. */
export class Body {
  readonly world: World;
  /** Its place in the world. */
  readonly index: number;
  /** Tells it from earlier bodies in that place. */
  readonly generation: number;

  /** @internal */
  constructor(world: World, id: abi.BodyId) {
    this.world = world;
    this.index = id.index;
    this.generation = id.generation;
  }

  /** @internal The address of its id, until the next call. */
  get id(): number {
    if (!this.exists) throw freed('body');
    return core.id;
  }

  /** False once it is freed, unless a snapshot brings it back. */
  get exists(): boolean {
    abi.writeBodyId(core, core.id, this, 'a body');
    return c.tsp_body_exists(this.world.pointer, core.id) !== 0;
  }

  /** The node at its origin. */
  get node(): SceneNode {
    c.tsp_body_node(core.scratch, this.world.pointer, this.id);
    return nodeAt(this.world.scene, core.scratch,
      'the body has no node; it is a static ground, or its world has no scene');
  }

  /** The vehicle whose chassis it is. */
  get vehicle(): Vehicle | undefined {
    return this.world.garage.find(c.tsp_body_vehicle(this.world.pointer, this.id));
  }

  /** Its state after the last step. Give it an earlier result to fill, and it allocates nothing. */
  getState(out?: BodyState): BodyState {
    c.tsp_body_get_state(core.scratch, this.world.pointer, this.id);
    return abi.readBodyState(core, core.scratch, out);
  }

  /** Moves it at once. It hits nothing on the way, and is not drawn there. */
  teleport(position: abi.Vec3, rotation?: abi.Quat): void {
    call(() => c.tsp_body_teleport(
      this.world.pointer, this.id, dvec3(position, 'position'), quat(rotation)));
  }

  /** Gives it the velocities that take it to that pose in `seconds`, as a platform needs. */
  moveTo(position: abi.Vec3, rotation: abi.Quat | undefined, seconds: number): void {
    call(() => c.tsp_body_move_to(
      this.world.pointer, this.id, dvec3(position, 'position'), quat(rotation), seconds));
  }

  setVelocity(velocity: abi.Vec3, angularVelocity: abi.Vec3 = ZERO): void {
    call(() => c.tsp_body_set_velocity(this.world.pointer, this.id,
      vec3(velocity, 'velocity'), vec3(angularVelocity, 'angularVelocity')));
  }

  /** Adds a force in N through its centre of mass, and a torque in N·m, for the next tick. */
  addForce(force: abi.Vec3, torque: abi.Vec3 = ZERO): void {
    call(() => c.tsp_body_add_force(
      this.world.pointer, this.id, vec3(force, 'force'), vec3(torque, 'torque')));
  }

  /** Strikes it with an impulse in N·s, at a point of the world. */
  addImpulse(impulse: abi.Vec3, point: abi.Vec3 = this.getState().centreOfMass): void {
    call(() => c.tsp_body_add_impulse(
      this.world.pointer, this.id, vec3(impulse, 'impulse'), dvec3(point, 'point')));
  }

  /** Destroys it, and its node. */
  free(): void {
    if (!this.exists) return;
    core.check(c.tsp_body_destroy(this.world.pointer, this.id));
    this.world.bodies.delete(this.index);
  }
}
