// Times the sides of a row in interleaved rounds. A time is processor time, and a figure is a median.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/** The engine compiles a side's code again once it has run for a while. */
const WARMING_ROUNDS = 8;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** An installed package's name and version. */
export function buildOf(name) {
  const file = new URL(`../node_modules/${name}/package.json`, import.meta.url);
  return `${name} ${JSON.parse(readFileSync(file)).version}`;
}

function nanosecondsOf(side) {
  side.prepare();
  const start = process.cpuUsage();
  side.run();
  const { user, system } = process.cpuUsage(start);
  return 1000 * (user + system) / side.units;
}

/**
 * A side has a `name`, `units` of work, `prepare()`, which is not timed, and `run()`. Its `outcome()`
 * is a list of numbers, which must be within `tolerance` of the first side's. Returns that one's time.
 */
export function compare(row, sides, rounds, tolerance) {
  const times = Array.from({ length: WARMING_ROUNDS + rounds }, () => sides.map(nanosecondsOf))
    .slice(WARMING_ROUNDS);
  const expected = sides[0].outcome();
  sides.forEach((side, i) => {
    side.outcome().forEach((value, k) => assert.ok(Math.abs(value - expected[k]) <= tolerance,
      `${row}: ${side.name} did other work: its outcome ${k} is ${value}, and ours is ${expected[k]}`));
    const ratio = median(times.map((round) => round[i] / round[0]));
    const time = median(times.map((round) => round[i]));
    console.log(`${row}  ${side.name}: ${time.toFixed(0)} ns, ratio ${ratio.toFixed(2)}`);
  });
  return median(times.map((round) => round[0]));
}
