// Copies drawn matrices into the objects of a renderer. It needs three.js's shapes, not its code.
import { type Core, SCRATCH_BYTES } from './core.js';
import * as abi from './generated/abi.js';

/** What is used of a three.js Object3D. */
export interface Bindable {
  readonly position: abi.Vec3;
  readonly quaternion: abi.Quat;
  readonly scale: abi.Vec3;
  readonly matrixWorld: { readonly elements: number[] };
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean;
  matrixWorldNeedsUpdate: boolean;
  visible: boolean;
}

interface Binding {
  readonly object: Bindable;
  /** Two parts of the object, kept here because reaching them through it takes a quarter of a frame. */
  readonly elements: number[];
  readonly scale: abi.Vec3;
  readonly generation: number;
  shown: boolean;
  ended: boolean;
  next: Binding | undefined;
}

/** How many ids fit in the scratch memory. */
const BATCH = SCRATCH_BYTES / abi.NODE_ID.sizeof;

const bindingOf = new WeakMap<Bindable, Binding>();

function show(binding: Binding, shown: boolean): void {
  if (binding.shown !== shown) binding.object.visible = binding.shown = shown;
}

function copyMatrix(from: Float32Array, at: number, { object, elements: to, scale }: Binding): void {
  const { x, y, z } = scale;
  to[0] = from[at] * x;
  to[1] = from[at + 1] * x;
  to[2] = from[at + 2] * x;
  to[4] = from[at + 4] * y;
  to[5] = from[at + 5] * y;
  to[6] = from[at + 6] * y;
  to[8] = from[at + 8] * z;
  to[9] = from[at + 9] * z;
  to[10] = from[at + 10] * z;
  to[12] = from[at + 12];
  to[13] = from[at + 13];
  to[14] = from[at + 14];
  object.matrixWorldNeedsUpdate = true; // three.js then updates its children
}

/** Gives an object back to three.js, which places it by its own position and quaternion again. */
export function unbind(object: Bindable): void {
  const binding = bindingOf.get(object);
  if (binding) {
    binding.ended = true;
    show(binding, true);
    object.matrixAutoUpdate = object.matrixWorldAutoUpdate = true;
    bindingOf.delete(object);
  }
}

/** @internal The objects that are bound to the nodes of one scene. */
export class Bindings {
  /** A list for each node's index. */
  readonly #lists: (Binding | undefined)[] = [];

  /** `matrix` is the address of the node's matrix as it is drawn now. */
  add(core: Core, node: abi.NodeId, object: Bindable, matrix: number, shown: boolean): void {
    unbind(object);
    const { index, generation } = node;
    const binding: Binding = {
      object, elements: object.matrixWorld.elements, scale: object.scale, generation,
      shown: true, ended: false, next: undefined,
    };
    while (this.#lists.length <= index) this.#lists.push(undefined);
    for (let old = this.#lists[index], last = binding; old; old = old.next) {
      if (old.ended) continue;
      if (old.generation === generation) last = last.next = old;
      else show(old, false);
    }
    this.#lists[index] = binding;
    bindingOf.set(object, binding);
    object.matrixAutoUpdate = object.matrixWorldAutoUpdate = false;
    copyMatrix(core.f32, matrix >> 2, binding);
    show(binding, shown);
  }

  /** `frame` is the address of a tsp_frame. */
  draw(core: Core, scene: number, frame: number): void {
    const matrices = core.word(frame + abi.FRAME.matrices);
    const changed = core.word(frame + abi.FRAME.changed);
    const count = this.#lists.length > 0 ? core.word(frame + abi.FRAME.changedCount) : 0;
    for (let first = 0; first < count; first += BATCH) {
      const indices = changed + first * Uint32Array.BYTES_PER_ELEMENT;
      const length = Math.min(count - first, BATCH);
      core.c.tsp_scene_visible_nodes_at(scene, indices, length, core.scratch);
      this.#drawBatch(core, matrices, indices, length);
    }
  }

  #drawBatch({ f32, u32, scratch }: Core, matrices: number, indices: number, length: number): void {
    const lists = this.#lists;
    for (let i = 0; i < length; i++) {
      const index = u32[(indices >> 2) + i];
      const generation = u32[(scratch + i * abi.NODE_ID.sizeof + abi.NODE_ID.generation) >> 2];
      for (let binding = index < lists.length ? lists[index] : undefined; binding; binding = binding.next) {
        if (binding.ended) continue;
        show(binding, binding.generation === generation);
        if (binding.shown) copyMatrix(f32, (matrices >> 2) + 16 * index, binding);
      }
    }
  }
}
