// The tarball as users get it: installed in an empty Vite project, with the manual's examples.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import { version } from 'truespin';
import { launchChromium, serveFolder, watchErrors } from './chromium.js';
import { runScenes } from './hashes.js';
import { boxCar, examples, inSource, near, temporaryFolder, truespin } from './support.js';

const root = temporaryFolder();
const read = (path) => readFileSync(inSource(path), 'utf8');
const write = (path, data) => writeFileSync(`${root}/${path}`, data);
const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' });
const lineCount = (text) => text.trimEnd().split('\n').length;
const [driving, cannon, ...others] = examples;
let browser, vite;

async function boxCarFile() {
  // The exporter reads its own blobs as a browser would.
  globalThis.FileReader = class {
    async readAsArrayBuffer(blob) {
      this.result = await blob.arrayBuffer();
      this.onloadend();
    }
  };
  return new Uint8Array(await new GLTFExporter().parseAsync(boxCar(), { binary: true }));
}

before(async () => {
  const { devDependencies } = JSON.parse(read('hosts/web/package.json'));
  const needs = ['vite', 'three', 'cannon-es', '@dimforge/rapier3d-compat'];
  write('package.json', '{ "type": "module" }');
  run('npm', 'install', '--prefer-offline', '--no-audit', '--no-fund',
    inSource(`build/web/truespin-${version}.tgz`),
    ...needs.map((name) => `${name}@${devDependencies[name]}`));
  mkdirSync(`${root}/public`);
  write('public/car.glb', await boxCarFile());
  write('index.html', '<link rel="icon" href="data:,"><script type="module" src="/main.js"></script>');
  vite = await import(pathToFileURL(`${root}/node_modules/vite/dist/node/index.js`));
  browser = await launchChromium();
});
after(() => browser?.close());

/** Runs `check` on a page with that program, in Vite's development server or from its build. */
async function inVite(mode, program, check) {
  write('main.js', program);
  let server;
  if (mode === 'build') {
    await vite.build({ root, logLevel: 'error' });
    server = await serveFolder(`${root}/dist`);
  } else {
    const dev = await vite.createServer({ root, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
    server = { url: (await dev.listen()).resolvedUrls.local[0], close: () => dev.close() };
  }
  const page = await browser.newPage({ viewport: { width: 320, height: 200 } });
  page.setDefaultTimeout(120000);
  const errors = watchErrors(page);
  try {
    await page.goto(server.url);
    await check(page);
  } finally {
    await page.close();
    await server.close();
    assert.deepEqual(errors, []);
  }
}

for (const mode of ['dev', 'build']) {
  test(`the manual's first example drives a glTF car with the keys, in Vite's ${mode}`, async () => {
    assert.ok(lineCount(driving) < 30);
    await inVite(mode, `${driving}window.game = { vehicle, model };`, async (page) => {
      await page.waitForFunction(() => window.game);
      await page.keyboard.down('ArrowUp');
      await page.waitForFunction(() => window.game.model.body.matrixWorld.elements[14] > 3);
      await page.keyboard.down('ArrowLeft');
      await page.waitForFunction(() => window.game.model.body.matrixWorld.elements[12] > 1);
      assert.equal(await page.evaluate(() => window.game.vehicle.getState().wheelsOnGround), 4);
    });
  });
}

test('the manual\'s second example draws cannon-es\'s wheels as they roll', async () => {
  assert.ok(lineCount(cannon) < 10);
  const program = `${read('hosts/web/test/cannon-game.js')}
    let loop; renderer.setAnimationLoop = (given) => loop = given;
    ${cannon}
    window.loop = loop;`;
  await inVite('build', program, async (page) => {
    await page.waitForFunction(() => window.loop);
    const frames = await page.evaluate(() => Array.from({ length: 90 }, (_, frame) => {
      window.loop(frame * 1000 / 120);
      const { elements } = window.game.wheelMeshes[0].matrixWorld;
      return { x: elements[12], angle: Math.atan2(elements[1], elements[0]) };
    }));
    // At 30 m/s a wheel turns 245° in a tick, so the shortest arc would go backwards.
    for (let i = 60; i < frames.length; i++) {
      const rolled = (frames[i - 1].x - frames[i].x) / 0.35;
      assert.ok(6 * rolled > Math.PI);
      near((frames[i].angle - frames[i - 1].angle + 2 * Math.PI) % (2 * Math.PI), rolled, 0.05);
    }
  });
});

test('the manual\'s other examples run in node, and the last one\'s log passes the check', () => {
  const printed = others.map((example) => {
    write('example.js', example);
    return run(process.execPath, 'example.js');
  });
  assert.ok(parseFloat(printed[0]) > 10);
  assert.match(printed[1], /true\n$/);
  assert.ok(parseFloat(printed[2]) > 10);
  assert.deepEqual(truespin(root, 'check', 'ticks.csv', 'frames.csv').faults, []);
});

test('the package\'s types are whole, and the manual\'s examples keep to them', () => {
  others.slice(0, 2).forEach((example, i) => write(`typed${i}.ts`, example));
  run(inSource('hosts/web/node_modules/.bin/tsc'), '--noEmit', '--strict', '--module', 'preserve',
    '--target', 'esnext', '--noImplicitAny', 'false', 'typed0.ts', 'typed1.ts');
});

test('the pinned hashes hold in node and Chromium, where a native replay verifies', async () => {
  const pinned = read('tests/determinism/hashes.txt').trim().split('\n').slice(2);
  const module = readFileSync(inSource('build/web/cmake/hosts/web/native/web_hashes.wasm'));
  const scenes = [gzipSync(module).toString('base64'), ['measured.ini', 'measured.tir', 'circuit.geojson']
    .map((name) => [name, read(`tests/determinism/${name}`)])];
  const dist = `${root}/node_modules/truespin/dist`;
  assert.deepEqual(await runScenes([pathToFileURL(dist).href, ...scenes]), pinned);

  cpSync(dist, `${root}/public/package`, { recursive: true });
  const { hash } = truespin(root, 'race', 'builtin', '--cars', '4', '--replay', 'public/race.replay');
  await inVite('build', 'import { Replay } from "truespin"; window.Replay = Replay;', async (page) => {
    await page.waitForFunction(() => window.Replay);
    assert.deepEqual(await page.evaluate(runScenes, ['/package', ...scenes]), pinned);
    assert.deepEqual(await page.evaluate(async () => {
      const data = await (await fetch('/race.replay')).arrayBuffer();
      const replay = new window.Replay({ name: 'race.replay', data });
      return [replay.verify().same, replay.hash];
    }), [true, hash]);
  });
});

test('the package is no larger than the manual says', async (t) => {
  const all = ['', '/three', '/rapier'].map((entry) => `truespin${entry}`);
  for (const [entries, limit] of [[['truespin/interp'], 43000], [all, 480000]]) {
    write('main.js', entries.map((entry, i) =>
      `import * as m${i} from "${entry}"; window.m${i} = m${i};`).join('\n'));
    await vite.build({ root, logLevel: 'error', build: { rolldownOptions: { external: ['three'] } } });
    const size = readdirSync(`${root}/dist/assets`).reduce(
      (sum, name) => sum + gzipSync(readFileSync(`${root}/dist/assets/${name}`)).length, 0);
    t.diagnostic(`${entries.join(', ')}: ${size} bytes gzipped`);
    assert.ok(size < limit, `${size} bytes`);
  }
});
