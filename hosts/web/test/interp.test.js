import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Object3D, Vector3 } from 'three';
import { onWarning, Scene, unbind } from 'truespin/interp';
import { aboutX, near, xyz } from './support.js';

const angleOf = ({ matrixWorld: { elements } }) => Math.atan2(elements[6], elements[5]);

test('a wheel that turns 270° in a tick is drawn forwards, where slerp goes backwards', () => {
  for (const [method, halfway] of [['spin', 0.75 * Math.PI], ['slerp', -0.25 * Math.PI]]) {
    const scene = new Scene({ tickRate: 10, method });
    const object = new Object3D();
    const node = scene.add({ object });
    scene.tick(() => node.set({ quaternion: aboutX(0), angularVelocity: xyz(15 * Math.PI, 0, 0) }));
    scene.tick(() => node.set(
      { quaternion: aboutX(1.5 * Math.PI), angularVelocity: xyz(15 * Math.PI, 0, 0) }));
    scene.draw(0.5);
    near(angleOf(object), halfway, 1e-4);
    near(scene.matrices[16 * node.index + 6], Math.sin(halfway), 1e-4);
  }
});

test('frames run the ticks that are due, and none while time is stopped', () => {
  const scene = new Scene({ tickRate: 10 });
  let ticks = 0;
  for (let frame = 0; frame <= 123; frame++) scene.frame(5000 + frame * 1000 / 60, () => ticks++);
  assert.equal(ticks, 20);
  scene.timeScale = 0;
  scene.advance(0.2, () => ticks++);
  assert.equal(ticks, 20);
});

test('a bound object keeps its scale, carries its children, and is hidden with its node', () => {
  const scene = new Scene();
  const [object, child] = [new Object3D(), new Object3D().translateX(1)];
  object.add(child).scale.setScalar(3);
  const node = scene.add({ object, position: xyz(10, 0, 0) });
  object.updateMatrixWorld();
  near(new Vector3().setFromMatrixPosition(child.matrixWorld).x, 13, 1e-6);
  for (const visible of [false, true]) {
    node.visible = visible;
    scene.draw(1);
    assert.equal(object.visible, visible);
  }
  node.free();
  scene.add();
  scene.draw(1);
  assert.equal(object.visible, false);
  unbind(object);
  assert.ok(object.visible && object.matrixAutoUpdate);
});

test('bad input and freed objects throw, and leave the scene usable', () => {
  assert.throws(() => new Scene({ tickRate: -1 }), { name: 'TruespinError', code: 'limit' });
  assert.throws(() => new Scene({ tickrate: 5 }), /no field "tickrate"/);
  assert.throws(() => new Scene({ method: 'cubic' }), /one of spin, linear, slerp, step/);
  const scene = new Scene();
  const node = scene.add({ name: 'wheel' });
  assert.throws(() => scene.tick(() => node.set({ position: xyz(NaN, 0, 0) })), /wheel/);
  assert.throws(() => node.set({ position: [1, 2, 3] }), /position must be an object with x, y, z/);
  assert.throws(() => new Scene().add({ parent: node }), /same scene/);
  const warnings = [];
  onWarning((name) => warnings.push(name));
  scene.tick(() => node.set({}));
  node.set({ position: xyz(1, 0, 0) });
  assert.deepEqual(warnings, ['written-outside-tick']);
  node.free();
  assert.throws(() => node.set({}), { code: 'stale-id' });
  scene.free();
  scene.free();
  assert.throws(() => scene.add(), /the scene has been freed/);
});

test('the matrices stay right when memory grows', () => {
  const scene = new Scene();
  const first = scene.add({ position: xyz(7, 0, 0) });
  assert.equal(scene.matrices[16 * first.index + 12], 7);
  for (let i = 0; i < 30000; i++) scene.add();
  assert.equal(scene.matrices[16 * first.index + 12], 7);
});

test('reading the matrices draws the bound objects again only if a node has moved since', () => {
  const scene = new Scene();
  const objects = Array.from({ length: 1500 }, () => new Object3D());
  const nodes = objects.map((object) => scene.add({ object }));
  scene.tick(() => nodes.forEach((node, i) => node.set({ position: xyz(i, 0, 0) })));
  scene.draw(1);
  objects.forEach((object, i) => assert.equal(object.matrixWorld.elements[12], i));
  const [object, at] = [objects[9], 16 * nodes[9].index + 12];
  object.updateMatrixWorld();
  assert.deepEqual([scene.matrices[at], object.matrixWorldNeedsUpdate], [9, false]);
  nodes[9].teleport({ position: xyz(-4, 0, 0) });
  assert.deepEqual([scene.matrices[at], object.matrixWorld.elements[12]], [-4, -4]);
});
