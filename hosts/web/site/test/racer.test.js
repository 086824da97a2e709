import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { phone, visit } from './visit.js';

const racer = 'racer.html?json&cars=1';

async function drop(tab, name, contents) {
  const dataTransfer = await tab.page.evaluateHandle(([fileName, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], fileName));
    return transfer;
  }, [name, [...Buffer.from(contents)]]);
  await tab.page.dispatchEvent('#canvas', 'drop', { dataTransfer });
}

/** A page takes its time to read a file, so this runs frames until the file has had its effect. */
async function runUntil(tab, read, pattern) {
  for (let frame = 0; frame < 100 && !pattern.test(await read()); frame++) {
    await tab.runFrames(1, 0);
  }
  assert.match(await read(), pattern);
}

test('on a phone, touches start a race from the menu and drive off the grid', async (t) => {
  const tab = await visit(t, racer, phone);
  await tab.runFrames(1);
  await tab.touch(['Enter']);
  await tab.touch(['ArrowUp'], 26);
  assert.match(await tab.page.title(), /^Racer: place 1, lap 1, [\d.]+ km \(/);
  const { distance } = await tab.quit();
  assert.ok(distance > 2, `it went ${distance} m past the line`);
});

test('dropped cars, circuits and replays are used, and a bad file gets its message', async (t) => {
  const tab = await visit(t, racer);
  const title = () => tab.page.title();
  await drop(tab, 'mon café.Ini', '[car]\nformat = 1\nbase = van\n');
  await runUntil(tab, title, /mon café\.Ini/);

  await drop(tab, '<b>.ini', '[car]\nformat = 1\n[suspension]\nstifness = 1\n');
  await runUntil(tab, () => tab.warned, /<b>\.ini:4: suspension\.stifness/);

  const ring = Array.from({ length: 36 }, (_, i) => (i * Math.PI) / 18)
    .map((angle) => `${60 * Math.cos(angle)},${60 * Math.sin(angle)}\n`);
  const buffer = Buffer.from(`x,y\n${ring.join('')}`);
  const [chooser] = await Promise.all([
    tab.page.waitForEvent('filechooser'),
    tab.page.click('#open'),
  ]);
  await chooser.setFiles({ name: 'ring.csv', mimeType: 'text/csv', buffer });
  await runUntil(tab, title, /ring\.csv, mon café\.Ini/);

  const replay = new URL('../../../../tests/race/format2.replay', import.meta.url);
  await drop(tab, 'lap.replay', readFileSync(replay));
  await runUntil(tab, title, /^Racer: replay/);
});
