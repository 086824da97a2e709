// The nodes of a scene.
import type { Bindable } from './bindings.js';
import type { Core } from './core.js';
import * as abi from './generated/abi.js';
import type { BaseScene } from './scene.js';
import { freed, TruespinError, valueOf } from './values.js';

/** What is known of a node's motion at the end of a tick. The more, the truer it is drawn. */
export interface Rates {
  /** m/s, in the parent's frame. */
  velocity?: abi.Vec3;
  /** rad/s, in the parent's frame. */
  angularVelocity?: abi.Vec3;
  /** What it spins about, in its own frame. */
  axle?: abi.Vec3;
  /** rad about the axle since the last tick, whole turns included. */
  turned?: number;
}

/** A pose with its rates. An object of three.js and a body of cannon-es can be given as they are. */
export interface Sample extends Rates {
  position?: abi.Vec3;
  quaternion?: abi.Quat;
  /** Another name for `quaternion`, as in the poses that truespin returns. */
  rotation?: abi.Quat | abi.Vec3;
  scale?: abi.Vec3;
}

const ZERO = { x: 0, y: 0, z: 0 };
const ONE = { x: 1, y: 1, z: 1 };
const IDENTITY = { x: 0, y: 0, z: 0, w: 1 };

/** @internal Writes a tsp_pose. */
export function writePose(core: Core, at: number, from: Sample): void {
  const rotation = from.quaternion ?? from.rotation ?? IDENTITY;
  abi.writeVec3(core, at + abi.POSE.position, from.position ?? ZERO, 'position');
  abi.writeQuat(core, at + abi.POSE.rotation, rotation as abi.Quat, 'quaternion');
  abi.writeVec3(core, at + abi.POSE.scale, from.scale ?? ONE, 'scale');
}

/** @internal Writes a tsp_sample. */
export function writeSample(core: Core, at: number, pose: Sample, rates: Rates): void {
  const { velocity, angularVelocity, axle } = rates;
  writePose(core, at + abi.SAMPLE.pose, pose);
  abi.writeVec3(core, at + abi.SAMPLE.velocity, velocity ?? ZERO, 'velocity');
  abi.writeVec3(core, at + abi.SAMPLE.angularVelocity, angularVelocity ?? ZERO, 'angularVelocity');
  abi.writeVec3(core, at + abi.SAMPLE.axle, axle ?? ZERO, 'axle');
  let known = (velocity ? abi.Known.velocity : 0) | (axle ? abi.Known.axle : 0)
    | (angularVelocity ? abi.Known['angular-velocity'] : 0);
  core.f32[(at + abi.SAMPLE.turned) >> 2] = 0;
  if (rates.turned !== undefined) {
    core.f32[(at + abi.SAMPLE.turned) >> 2] = rates.turned;
    known |= abi.Known.turned;
  }
  core.setWord(at + abi.SAMPLE.known, known);
}

/** @internal The address of a node's id, which must be of that scene; without a node, the world's. */
export function idIn(scene: BaseScene, node: SceneNode | undefined): number {
  if (node && node.scene !== scene) {
    throw new TruespinError('invalid', 'the parent must be a node of the same scene');
  }
  const at = scene.core.allocate(abi.NODE_ID.sizeof);
  if (node) scene.core.u8.copyWithin(at, node.id, node.id + abi.NODE_ID.sizeof);
  return at;
}

/** A node of a scene. It is written in ticks, and drawn in frames. */
export class SceneNode {
  readonly scene: BaseScene;
  /** Its place in `scene.matrices`, in units of sixteen numbers. */
  readonly index: number;
  /** Tells it from earlier nodes in that place. */
  readonly generation: number;

  /** @internal `id` is the address of a tsp_node_id. */
  constructor(scene: BaseScene, id: number) {
    this.scene = scene;
    this.index = scene.core.word(id + abi.NODE_ID.index);
    this.generation = scene.core.word(id + abi.NODE_ID.generation);
  }

  /** @internal The address of its id, until the next call. */
  get id(): number {
    if (!this.exists) throw freed('node');
    return this.scene.core.id;
  }

  #uncheckedId(): number {
    const { core } = this.scene;
    core.setWord(core.id + abi.NODE_ID.index, this.index);
    core.setWord(core.id + abi.NODE_ID.generation, this.generation);
    return core.id;
  }

  /** False once it is freed, by itself or with its parent, body or vehicle. */
  get exists(): boolean {
    return this.scene.core.c.tsp_node_exists(this.scene.pointer, this.#uncheckedId()) !== 0;
  }

  /** Says where it is at the end of this tick, in its parent's frame. */
  set(sample: Sample, rates: Rates = sample): void {
    const { core, pointer } = this.scene;
    writeSample(core, core.scratch, sample, rates);
    core.check(core.c.tsp_node_set_sample(pointer, this.#uncheckedId(), core.scratch));
  }

  /** The same for a pose in the world, after its parent was set. The rates stay local. */
  setInWorld(pose: Sample, rates: Rates = {}): void {
    const { core, pointer } = this.scene;
    writeSample(core, core.scratch, pose, rates);
    core.check(core.c.web_set_world_sample(pointer, this.id, core.scratch));
  }

  /** Moves it, in a tick or outside one, without drawing the way there. */
  teleport(sample: Sample): void {
    const { core, pointer } = this.scene;
    writeSample(core, core.scratch, sample, sample);
    core.check(core.c.tsp_node_teleport_sample(pointer, this.id, core.scratch));
  }

  /** Gives it another parent, or none, with no jump in the picture. */
  setParent(parent: SceneNode | undefined, keep: abi.Keep = 'world'): void {
    const { core, pointer } = this.scene;
    core.scoped(() => {
      const id = idIn(this.scene, parent);
      core.check(core.c.tsp_node_set_parent(pointer, this.id, id, valueOf(abi.Keep, keep, 'keep')));
    });
  }

  /** Its name in warnings and logs. */
  get name(): string {
    const { core, pointer } = this.scene;
    return core.readText(core.c.tsp_node_name(pointer, this.id));
  }

  set name(name: string) {
    const { core, pointer } = this.scene;
    core.check(core.scoped(() => core.c.tsp_node_set_name(pointer, this.id, core.text(name))));
  }

  /** Hiding it hides the nodes under it, and their bound objects. */
  get visible(): boolean {
    return this.scene.core.c.tsp_node_visible(this.scene.pointer, this.id) !== 0;
  }

  set visible(visible: boolean) {
    const { core, pointer } = this.scene;
    core.check(core.c.tsp_node_set_visible(pointer, this.id, Number(visible)));
  }

  /** Sets how it is blended. A node that is moved in frames, such as a camera, needs 'off'. */
  setMode(mode: abi.Mode): void {
    const { core, pointer } = this.scene;
    core.check(core.c.tsp_node_set_mode(pointer, this.id, valueOf(abi.Mode, mode, 'mode')));
  }

  /** Its pose in the world, as drawn in this frame. */
  getPose(out?: abi.Pose): abi.Pose {
    const { core, pointer } = this.scene;
    core.c.tsp_node_drawn_pose(core.scratch, pointer, this.id);
    return abi.readPose(core, core.scratch, out);
  }

  /**
   * Has each frame write the object's `matrixWorld`, and hide it while the node is hidden or gone.
   * The object keeps its own scale; its `position` and `quaternion` are no longer used.
   */
  bind(object: Bindable): this {
    const { core, pointer, bindings } = this.scene;
    core.c.tsp_node_drawn_matrix(core.scratch, pointer, this.id);
    bindings.add(core, this, object, core.scratch, this.visible);
    return this;
  }

  /** Destroys it, and all nodes under it. */
  free(): void {
    const { core, pointer } = this.scene;
    if (this.exists) core.check(core.c.tsp_node_destroy(pointer, this.id));
  }
}
