// The street runs along +Z, and +X is to its left. Left alone, the car would drive itself
// forwards, so a car that reverses has obeyed its driver.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { desktop, folder, phone, Tab, visit } from './visit.js';

const town = 'truck_town.html?json';

function assertReversed(summary) {
  assert.ok(summary.speed < -1 && summary.distance > 1, JSON.stringify(summary));
}

function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
}

/** Puts a meter before the speakers. Playwright's own scripts count as a gesture, so this also
 *  suspends the sound, as a browser does until the first. */
function tapSound() {
  window.AudioContext = class extends AudioContext {
    constructor(...args) {
      super(...args);
      window.audio = this;
      void this.suspend();
      const meter = this.createAnalyser();
      meter.connect(this.destination);
      Object.defineProperty(this, 'destination', { value: meter });
      window.loudness = () => {
        const samples = new Float32Array(meter.fftSize);
        meter.getFloatTimeDomainData(samples);
        return Math.max(...samples);
      };
    }
  };
}

test('all that Truck Town downloads is under 1.5 MB gzipped', async (t) => {
  const tab = await Tab.open(t);
  const names = new Set(['icon.svg']);
  tab.page.on('request', (request) => names.add(new URL(request.url()).pathname.slice(1)));
  await tab.go(town);
  await tab.started();
  const files = readdirSync(folder).filter((name) => names.has(name));
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(folder + name)).length, 0);
  t.diagnostic(`Truck Town: ${Math.round(bytes / 1000)} kB gzipped`);
  assert.ok(files.includes('truck_town.wasm') && bytes < 1.5e6);
});

test('keys drive the car, with sound, and a hidden tab is paused and silent', async (t) => {
  const tab = await visit(t, `${town}&car=tow-truck`, desktop, tapSound);
  assert.ok(await tab.page.isHidden('[data-key=ArrowUp]'));
  assert.equal(await tab.page.evaluate(() => window.audio.state), 'suspended');
  await tab.page.keyboard.down('KeyS');
  await tab.runFrames(9);
  await tab.until(() => window.loudness() > 0.01);

  await setHidden(tab.page, true);
  await tab.runFrames(3, 60);
  await tab.until(() => window.audio.state === 'suspended');
  await setHidden(tab.page, false);

  const summary = await tab.quit();
  assertReversed(summary);
  assert.equal(summary.car, 'tow-truck');
  assert.ok(Math.abs(summary.seconds - 10 * 0.2) < 0.25, `${summary.seconds} s went by`);
});

test('on a phone, touches work the menu, and two fingers drive and steer', async (t) => {
  const tab = await visit(t, `${town}&at=0,1,0&heading-deg=0`, phone);
  for (const key of ['Tab', 'ArrowRight', 'Tab']) await tab.touch([key]);
  await tab.touch(['ArrowDown', 'ArrowLeft'], 10);
  const summary = await tab.quit();
  assert.equal(summary.tps, 15);
  assertReversed(summary);
  assert.ok(summary.position[0] > 0.1, `it ended at ${summary.position}`);
});

test('a gamepad drives the car', async (t) => {
  const tab = await visit(t, town, desktop, () => {
    const buttons = Array.from({ length: 17 }, (_, i) => ({ pressed: i === 6, value: +(i === 6) }));
    const pad = { id: '', index: 1, connected: true, mapping: 'standard', timestamp: 0 };
    navigator.getGamepads = () => [null, { ...pad, axes: [0, 0, 0, 0], buttons }];
  });
  await tab.runFrames(9);
  assertReversed(await tab.quit());
});

test('at full quality, the picture follows the size of a high-DPI page', async (t) => {
  const small = { viewport: { width: 200, height: 150 }, deviceScaleFactor: 2 };
  const tab = await visit(t, `${town}&full-quality&no-hud&speed=20`, small);
  await tab.page.keyboard.down('Space'); // for skid marks and smoke
  await tab.runFrames(2);
  await tab.page.setViewportSize({ width: 240, height: 180 });
  const [[red, , blue], road] = await tab.colorsAt([0.5, 0.02], [0.25, 0.98]);
  assert.ok(blue > 180 && blue > red + 30, `the sky is ${red}, ${blue}`);
  assert.ok(road.slice(0, 3).every((value) => value > 40 && value < 140), `the road is ${road}`);
  const box = await tab.page.locator('#canvas').boundingBox();
  const { width, height } = await tab.quit();
  assert.deepEqual([width, height], [2 * 240, Math.round(2 * box.height)]);
});

test('a bad option in the address gets its message, as text', async (t) => {
  const tab = await Tab.open(t);
  await tab.go(`truck_town.html?camera=${encodeURIComponent('<b>up</b>')}`);
  await tab.page.waitForSelector('#restart');
  assert.match(await tab.page.textContent('#message'), /--camera: <b>up<\/b> is not one of/);
});
