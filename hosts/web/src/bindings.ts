// Copies drawn matrices into the objects of a renderer. It needs three.js's shapes, not its code.
import type { Core } from './core.js';
import * as abi from './generated/abi.js';

/** What is used of a three.js Object3D. */
export interface Bindable {
  readonly position: abi.Vec3;
  readonly quaternion: abi.Quat;
  readonly scale: abi.Vec3;
  readonly matrixWorld: { elements: number[] };
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean;
  matrixWorldNeedsUpdate: boolean;
  visible: boolean;
}

interface Binding {
  readonly object: Bindable;
  readonly generation: number;
  shown: boolean;
  ended: boolean;
  next: Binding | undefined;
}

const bindingOf = new WeakMap<Bindable, Binding>();

function show(binding: Binding, shown: boolean): void {
  if (binding.shown !== shown) binding.object.visible = binding.shown = shown;
}

function copyMatrix(from: Float32Array, at: number, object: Bindable): void {
  const to = object.matrixWorld.elements;
  const { x, y, z } = object.scale;
  for (let row = 0; row < 3; row++) {
    to[row] = from[at + row] * x;
    to[row + 4] = from[at + row + 4] * y;
    to[row + 8] = from[at + row + 8] * z;
    to[row + 12] = from[at + row + 12];
  }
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
    const binding: Binding = { object, generation, shown: true, ended: false, next: undefined };
    while (this.#lists.length <= index) this.#lists.push(undefined);
    for (let old = this.#lists[index], last = binding; old; old = old.next) {
      if (old.ended) continue;
      if (old.generation === generation) last = last.next = old;
      else show(old, false);
    }
    this.#lists[index] = binding;
    bindingOf.set(object, binding);
    object.matrixAutoUpdate = object.matrixWorldAutoUpdate = false;
    copyMatrix(core.f32, matrix >> 2, object);
    show(binding, shown);
  }

  /** `frame` is the address of a tsp_frame. */
  draw(core: Core, scene: number, frame: number): void {
    const { c, f32, u32 } = core;
    const lists = this.#lists;
    const matrices = core.word(frame + abi.FRAME.matrices) >> 2;
    const first = core.word(frame + abi.FRAME.changed) >> 2;
    const end = first + core.word(frame + abi.FRAME.changedCount);
    for (let i = first; i < end; i++) {
      const index = u32[i];
      let binding = index < lists.length ? lists[index] : undefined;
      const generation = binding ? c.web_drawn_generation(scene, index) : 0;
      for (; binding; binding = binding.next) {
        if (binding.ended) continue;
        show(binding, binding.generation === generation);
        if (binding.shown) copyMatrix(f32, matrices + 16 * index, binding.object);
      }
    }
  }
}
