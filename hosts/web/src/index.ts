// The entry 'truespin'.
export type {
  Body, BodyOptions, BodyState, GroundOptions, Shape, Surface, Triangles,
} from './body.js';
export { Car, type FieldInfo, type Fields, type FieldValue } from './car.js';
export * from './car-model.js';
export * from './common.js';
export type { NamedFile } from './files.js';
export * from './fleet.js';
export * from './logger.js';
export * from './race.js';
export * from './replay.js';
export * from './session.js';
export { type MeshData, Track, type TrackOptions, type TrackSpot } from './track.js';
export type {
  Controls, Driver, Placement, Vehicle, VehicleEvent, VehicleState, WheelDamage, WheelNodes,
  WheelState,
} from './vehicle.js';
export { Scene, version } from './whole.js';
export * from './world.js';
