// Times the package in node beside its peers: `scripts/web bench`. A ratio is a time divided by ours.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { carSides } from './cars.js';
import { compare } from './compare.js';
import { loopSides } from './loop.js';

console.log(`node ${process.version}`);
compare('loop/10-60/1k', loopSides(), 101, 0.05);

// These are the native row's checks too: over 30 m, and within 5% of each other.
const row = 'vehicle/flat/100';
const cars = await carSides();
const ours = compare(row, cars, 15, 0.05 * 33);
assert.ok(Math.min(...cars[0].outcome()) > 30, `${row}: the cars did not drive on`);
const [{ ns }] = JSON.parse(execFileSync(process.argv[2], [row, '--json'], {
  env: { ...process.env, TRUESPIN_SIMD: 'avx2' },
}));
console.log(`${row}  our native build, with AVX2: ${ns.toFixed(0)} ns, ratio ${(ns / ours).toFixed(2)}`);
