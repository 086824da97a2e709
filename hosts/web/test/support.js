// What the package's tests share.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BoxGeometry, CylinderGeometry, Group, Mesh } from 'three';

export const inSource = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** The manual's examples, in order. */
export const examples = Array.from(
  readFileSync(inSource('docs/web.md'), 'utf8').matchAll(/^```js\n(.*?)^```/gms), (match) => match[1]);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'truespin-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs the command line, and returns its summary. */
export function truespin(folder, ...args) {
  const program = process.env.TRUESPIN_CLI ?? inSource('build/bin/truespin');
  const run = spawnSync(program, [...args, '--json'], { cwd: folder, encoding: 'utf8' });
  assert.ok(run.status === 0 || run.status === 1, run.error ?? run.stderr);
  return JSON.parse(run.stdout);
}

export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected} ± ${tolerance}`);
}

export const xyz = (x, y, z) => ({ x, y, z });
export const aboutX = (angle) => ({ x: Math.sin(angle / 2), y: 0, z: 0, w: Math.cos(angle / 2) });

/** A box on four wheels of radius 0.35 m, with a wheelbase of 2.6 m. */
export function boxCar() {
  const car = new Group().add(new Mesh(new BoxGeometry(1.5, 0.9, 4.2).translate(0, 0.85, 0)));
  for (const [z, end] of [[1.3, 'front'], [-1.3, 'rear']]) {
    for (const x of [0.85, -0.85]) {
      const wheel = new Mesh(new CylinderGeometry(0.35, 0.35, 0.2, 24).rotateZ(Math.PI / 2));
      wheel.name = `wheel_${end}_${x > 0 ? 'left' : 'right'}`;
      car.add(wheel.translateX(x).translateY(0.35).translateZ(z));
    }
  }
  return car;
}
