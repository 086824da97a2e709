// Shrinks a WebAssembly module, and writes it as the JavaScript that src/core.ts loads.
//   node embed.ts WASM_OPT MODULE.wasm OUTPUT.js
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const [optimiser, module, output] = process.argv.slice(2);
const features = ['simd', 'bulk-memory', 'nontrapping-float-to-int', 'sign-ext', 'mutable-globals'];
const small = `${module}.small`;
execFileSync(optimiser, [
  module, ...features.map((feature) => `--enable-${feature}`), '-Oz', '--low-memory-unused',
  '--zero-filled-memory', '--strip-debug', '--strip-producers', '-o', small,
]);
// Zopfli's gzip files are 5% smaller than zlib's.
const gzipped = execFileSync('zopfli', ['--i5', '-c', small], { maxBuffer: 1 << 30 });
writeFileSync(output, `export const WASM = '${gzipped.toString('base64')}';\n`);
