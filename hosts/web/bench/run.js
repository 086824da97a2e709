// Times the package in node beside its peers, in interleaved rounds: `scripts/web bench`.
// Each figure is the least processor time of a round.
import { execFileSync } from 'node:child_process';
import { carSides } from './cars.js';
import { loopSides } from './loop.js';

/** A side has a `name`, `units` of work, `prepare()`, which is not timed, and `run()`. */
function compare(row, sides, rounds) {
  const least = sides.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    sides.forEach((side, i) => {
      side.prepare();
      const start = process.cpuUsage();
      side.run();
      const { user, system } = process.cpuUsage(start);
      least[i] = Math.min(least[i], 1000 * (user + system) / side.units);
    });
  }
  sides.forEach((side, i) => console.log(
    `${row}  ${side.name}: ${least[i].toFixed(0)} ns, ${(least[i] / least[0]).toFixed(2)} times ours`,
    side.outcome(),
  ));
  return least[0];
}

compare('loop/10-60/1k', loopSides(), 60);
const ours = compare('vehicle/flat/100', await carSides(), 15);
const [native] = JSON.parse(execFileSync(process.argv[2], ['vehicle/flat/100', '--json']));
console.log(`vehicle/flat/100  native: ${native.ns.toFixed(0)} ns, ${(native.ns / ours).toFixed(2)} times ours`);
