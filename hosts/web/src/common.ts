// What both entries export.
import type * as abi from './generated/abi.js';

export { type Bindable, unbind } from './bindings.js';
export { onWarning, type WarningHandler } from './core.js';
export type { Rates, Sample, SceneNode } from './node.js';
export type { BaseScene, NodeOptions, SceneOptions, Tick } from './scene.js';
export { type Settings, TruespinError } from './values.js';
export type Vec3 = abi.Vec3;
export type Quat = abi.Quat;
export type Pose = abi.Pose;
