// A second at 10 ticks and 60 frames, for 200 bodies with four wheels each, until every three.js
// object has its world matrix. A unit is one object for that second.
import { Object3D, Quaternion, Vector3 } from 'three';
import { Scene } from 'truespin/interp';
import { buildOf } from './compare.js';

const [COUNT, TICKS, FRAMES_A_TICK] = [1000, 10, 6];

function sampleOf(index, time) {
  const speed = 15 + Math.floor(index / 5) % 16;
  const wheel = index % 5;
  const [axis, rate] = wheel ? [new Vector3(1, 0, 0), speed / 0.3] : [new Vector3(0, 1, 0), speed / 60];
  const quaternion = new Quaternion().setFromAxisAngle(axis, rate * time);
  const turned = (x, y, z) => new Vector3(x, y, z).applyQuaternion(quaternion);
  return {
    position: wheel ? new Vector3(wheel % 2 - 0.5, 0.05 * Math.sin(time), wheel - 2.5) : turned(-60, 0.5, 0),
    quaternion,
    velocity: wheel ? new Vector3(0, 0.05 * Math.cos(time), 0) : turned(0, 0, speed),
    angularVelocity: axis.multiplyScalar(rate),
  };
}

const samples = Array.from({ length: TICKS + 1 },
  (_, tick) => Array.from({ length: COUNT }, (_, i) => sampleOf(i, tick / TICKS)));

/** `start` gets the objects, and returns what a tick does and what a frame does. */
function side(name, start) {
  const root = new Object3D();
  const objects = Array.from({ length: COUNT }, () => new Object3D());
  objects.forEach((object, i) => (i % 5 ? objects[i - i % 5] : root).add(object));
  const [tick, frame] = start(objects);
  return {
    name,
    units: COUNT,
    prepare: () => tick(samples[0]),
    run() {
      for (let i = 1; i <= TICKS; i++) {
        tick(samples[i]);
        for (let k = 0; k < FRAMES_A_TICK; k++) {
          frame((k + 0.37) / FRAMES_A_TICK);
          root.updateMatrixWorld();
        }
      }
    },
    // Each object's position and axle in the world. A slerp turns these wheels wrongly about that.
    outcome: () => objects.flatMap(({ matrixWorld }) => [0, 1, 2, 12, 13, 14].map((i) => matrixWorld.elements[i])),
  };
}

export const loopSides = () => [
  side('truespin', (objects) => {
    const scene = new Scene({ tickRate: TICKS });
    const nodes = [];
    objects.forEach((object, i) => nodes.push(scene.add({ object, parent: nodes[i - i % 5] })));
    return [(now) => scene.tick(() => {
      for (let i = 0; i < COUNT; i++) nodes[i].set(now[i]);
    }), (alpha) => scene.draw(alpha)];
  }),
  side(buildOf('three'), (objects) => {
    const poses = () => objects.map(() => ({ position: new Vector3(), quaternion: new Quaternion() }));
    let [from, to] = [poses(), poses()];
    return [(now) => {
      [from, to] = [to, from];
      for (let i = 0; i < COUNT; i++) {
        to[i].position.copy(now[i].position);
        to[i].quaternion.copy(now[i].quaternion);
      }
    }, (alpha) => {
      for (let i = 0; i < COUNT; i++) {
        objects[i].position.lerpVectors(from[i].position, to[i].position, alpha);
        objects[i].quaternion.slerpQuaternions(from[i].quaternion, to[i].quaternion, alpha);
      }
    }];
  }),
];
