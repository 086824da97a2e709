// The module with all the libraries, and what its classes share.
import { Core } from './core.js';
import * as abi from './generated/abi.js';
import { WASM } from './generated/whole-wasm.js';
import { SceneNode } from './node.js';
import { BaseScene, type SceneOptions } from './scene.js';
import { TruespinError } from './values.js';

/** @internal */
export const core = await Core.load(WASM);
/** @internal */
export const { c } = core;

/** The package's version. */
export const version = core.readText(c.tsp_version());

/** Nodes that are written at a fixed tick, and drawn at any frame rate. */
export class Scene extends BaseScene {
  constructor(options: SceneOptions = {}) {
    super(core, options);
  }
}

/** @internal A scene's pointer in this module, or 0 for none. */
export function scenePointer(scene: BaseScene | undefined): number {
  if (scene && scene.core !== core) {
    throw new TruespinError('invalid', 'this needs a Scene from "truespin", not "truespin/interp" or "three"');
  }
  return scene?.pointer ?? 0;
}

/** @internal The node whose id is at that address. If it names none, this throws `lack`. */
export function nodeAt(scene: BaseScene | undefined, id: number, lack: string): SceneNode {
  if (!scene || core.word(id + abi.NODE_ID.index) === 0) throw new TruespinError('not-found', lack);
  return new SceneNode(scene, id);
}

/** @internal Allocates an array of structs, and has `write` fill each. */
export function structArray<T>(
  layout: { sizeof: number }, items: readonly T[], write: (at: number, item: T) => void): number {
  const first = core.allocate(items.length * layout.sizeof);
  items.forEach((item, i) => {
    write(first + i * layout.sizeof, item);
  });
  return first;
}

/** @internal */
export function readArray<T>(
  layout: { sizeof: number }, first: number, length: number, read: (at: number) => T): T[] {
  return Array.from({ length }, (_, i) => read(first + i * layout.sizeof));
}

/** @internal Copies a vector that is an argument of a call. */
export function vec3(value: abi.Vec3, what: string): number {
  const at = core.allocate(abi.VEC3.sizeof);
  abi.writeVec3(core, at, value, what);
  return at;
}

/** @internal */
export function dvec3(value: abi.Vec3, what: string): number {
  const at = core.allocate(abi.DVEC3.sizeof);
  abi.writeDvec3(core, at, value, what);
  return at;
}

/** @internal */
export function quat(value: abi.Quat = { x: 0, y: 0, z: 0, w: 1 }): number {
  const at = core.allocate(abi.QUAT.sizeof);
  abi.writeQuat(core, at, value, 'rotation');
  return at;
}

/** @internal Runs a C function whose arguments need memory, and throws if it fails. */
export function call(work: () => number): void {
  core.check(core.scoped(work));
}
