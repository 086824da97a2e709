import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getHeapStatistics } from 'node:v8';
import { Object3D } from 'three';
import { Scene, World } from 'truespin';
import { aboutX, xyz } from './support.js';

test('a steady frame makes no garbage for its nodes and vehicles', () => {
  const scene = new Scene({ tickRate: 10 });
  const world = new World({ scene });
  world.addGround();
  const vehicles = Array.from({ length: 40 }, (_, i) => world.addVehicle('van', { point: xyz(5 * i, 0, 0) }));
  for (const vehicle of vehicles) vehicle.wheelNodes(0).wheel.bind(new Object3D());
  const nodes = Array.from({ length: 200 }, () => scene.add({ object: new Object3D() }));
  const sample = { position: xyz(0.5, 0.5, 0.5), quaternion: aboutX(1), velocity: xyz(0.5, 0, 0) };
  const [state, controls] = [vehicles[0].getState(), { throttle: 0.1 }];
  const tick = (seconds) => {
    sample.position.x += 0.05;
    for (let i = 0; i < nodes.length; i++) nodes[i].set(sample);
    world.tick(seconds);
  };
  // The engine boxes numbers until it has optimised the code, so the best round counts.
  let least = Infinity;
  for (let round = 0; round < 200 && least > 240; round++) {
    const before = getHeapStatistics().used_heap_size;
    for (let frame = 0; frame < 60; frame++) {
      for (let i = 0; i < vehicles.length; i++) {
        vehicles[i].setControls(controls);
        vehicles[i].getState(state);
      }
      scene.advance(1 / 60, tick);
    }
    const bytes = (getHeapStatistics().used_heap_size - before) / 60;
    if (bytes >= 0) least = Math.min(least, bytes);
  }
  assert.ok(least <= 240, `a frame of 240 objects allocates ${least} bytes`);
});
