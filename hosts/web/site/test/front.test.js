import assert from 'node:assert/strict';
import { test } from 'node:test';
import { desktop, phone, Tab, visit } from './visit.js';

/** Returns what the page says of the wheel's turn in a tick, and of each side's error. */
async function readDegrees(tab) {
  await tab.runFrames(4);
  const texts = ['#turn', '#slerp-error', '#spin-error'].map((id) => tab.page.textContent(id));
  return (await Promise.all(texts)).map((text) => Number(/([\d.]+)°/.exec(text)[1]));
}

test('slerp goes wrong past half a turn a tick, and truespin does not', async (t) => {
  const tab = await visit(t, '');
  const [turn, slerp, spin] = await readDegrees(tab);
  assert.ok(turn > 180 && slerp > 150 && spin < 1, `${turn}°, ${slerp}°, ${spin}°`);

  await tab.page.press('#rate', 'End');
  assert.equal(await tab.page.textContent('#ticks'), '20');
  const [shortTurn, shortSlerp] = await readDegrees(tab);
  assert.ok(Math.abs(4 * shortTurn - turn) < 10 && shortSlerp < 1, `${shortTurn}°, ${shortSlerp}°`);

  for (const [red, , blue] of await tab.colorsAt([0.25, 0.02], [0.75, 0.02])) {
    assert.ok(blue > 180 && blue > red + 30, `the sky is ${red}, ${blue}`);
  }
});

test('on a phone nothing sticks out sideways, and the button leads to Truck Town', async (t) => {
  const tab = await visit(t, '', phone);
  const width = await tab.page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, phone.viewport.width);
  const link = tab.page.getByText('Drive in Truck Town');
  await Promise.all([tab.page.waitForURL('**/truck_town.html'), link.tap()]);
  await tab.started();
});

test('the progress bar shows how much of the program has come', async (t) => {
  const tab = await Tab.open(t, desktop, () => {
    const fetchWhole = window.fetch;
    window.fetch = async (url) => {
      const bytes = await (await fetchWhole(url)).bytes();
      const start = (stream) => stream.enqueue(bytes.slice(0, bytes.length / 4));
      return new Response(new ReadableStream({ start }));
    };
  });
  await tab.go('');
  await tab.until(() => window.progress.value > 0);
  assert.ok(await tab.page.isVisible('#progress'));
  assert.equal(await tab.page.evaluate(() => window.progress.value.toFixed(2)), '0.25');
});

test('a browser without WebGL 2 is told so', async (t) => {
  const tab = await Tab.open(t, desktop, () => {
    HTMLCanvasElement.prototype.getContext = () => null;
  });
  await tab.go('');
  await tab.page.waitForSelector('#progress', { state: 'hidden' });
  assert.match(await tab.page.innerText('#cover'), /draws with WebGL 2, which this browser/);
});
