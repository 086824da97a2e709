// The entry 'truespin/interp': the interpolator alone, for any physics engine.
import { Core } from './core.js';
import { WASM } from './generated/interp-wasm.js';
import { BaseScene, type SceneOptions } from './scene.js';

export * from './common.js';

const core = await Core.load(WASM);

/** Nodes that are written at a fixed tick, and drawn at any frame rate. */
export class Scene extends BaseScene {
  constructor(options: SceneOptions = {}) {
    super(core, options);
  }
}
