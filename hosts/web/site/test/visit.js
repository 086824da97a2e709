// Opens the built pages in Chromium. The tests step a page's frames and its clock, so nothing
// depends on how fast this machine draws.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { launchChromium, serveFolder, watchErrors } from '../../test/chromium.js';

export const folder = fileURLToPath(new URL('../../../../build/web/site/', import.meta.url));
export const desktop = { viewport: { width: 400, height: 260 } };
export const phone = { viewport: { width: 320, height: 480 }, hasTouch: true, isMobile: true };

const server = await serveFolder(folder);
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.close()]));

function takeOverTime() {
  let now = 0;
  let waiting = [];
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  window.isWaitingForFrame = () => waiting.length > 0;
  window.runFrames = (count, seconds) => {
    for (let i = 0; i < count; i++) {
      now += 1000 * seconds;
      const due = waiting;
      waiting = [];
      due.forEach((callback) => callback(now));
    }
  };
}

/** A tab of the browser. Once its test is over, it must have had no console error, no complaint
 *  from WebGL, and no request for another server. */
export class Tab {
  /** Opens an empty tab, in whose pages `initScript` will run first. */
  static async open(test, device = desktop, initScript = '') {
    const page = await browser.newPage(device);
    page.setDefaultTimeout(120_000);
    const errors = watchErrors(page);
    const tab = Object.assign(new Tab(), { page, errors, printed: '', warned: '' });
    page.on('console', (message) => {
      if (message.type() === 'log') tab.printed += message.text();
      if (message.type() === 'warning') tab.warned += message.text();
      if (/INVALID_|RENDER WARNING/.test(message.text())) errors.push(message.text());
    });
    page.on('request', (request) => {
      if (!request.url().startsWith(server.url)) errors.push(`request: ${request.url()}`);
    });
    await page.addInitScript(takeOverTime);
    await page.addInitScript(initScript);
    test.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    return tab;
  }

  go(path) {
    return this.page.goto(server.url + path);
  }

  /** Waits until a function of the page gives true. */
  until(condition) {
    return this.page.waitForFunction(condition, null, { polling: 50 });
  }

  /** Waits until the page's program has started, and draws its first frame. */
  async started() {
    await this.until(() => window.isWaitingForFrame() || window.progress?.hidden);
    await this.runFrames(1, 0);
    assert.ok(await this.page.isHidden('#cover'), await this.page.textContent('#message'));
  }

  /** Runs frames of this length. A game's clock drops what is over a quarter of a second. */
  runFrames(count, seconds = 0.2) {
    return this.page.evaluate((args) => window.runFrames(...args), [count, seconds]);
  }

  /** Presses and releases each key, a frame apart. */
  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.runFrames(1);
    }
  }

  /** Puts a finger on the button of each key, runs some frames, and lifts them. */
  async touch(keys, frames = 1) {
    const touchPoints = await Promise.all(keys.map(async (key, id) => {
      const box = await this.page.locator(`[data-key=${key}]`).boundingBox();
      return { id, x: box.x + box.width / 2, y: box.y + box.height / 2 };
    }));
    const screen = await this.page.context().newCDPSession(this.page);
    await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints });
    await this.runFrames(frames);
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  }

  /** Ends the program, and returns the summary that `?json` prints. */
  async quit() {
    await this.press('Escape');
    await this.runFrames(1, 0);
    assert.equal(await this.page.textContent('#message'), 'Thanks for playing.');
    return JSON.parse(this.printed);
  }

  /** Draws a frame, and returns its colours at these places, in fractions of the canvas. */
  colorsAt(...places) {
    return this.page.evaluate((fractions) => {
      window.runFrames(1, 0);
      const { width, height } = window.canvas;
      const copy = new OffscreenCanvas(width, height).getContext('2d');
      copy.drawImage(window.canvas, 0, 0);
      return fractions.map(([x, y]) => [...copy.getImageData(x * width, y * height, 1, 1).data]);
    }, places);
  }
}

/** Opens a page of the site in a new tab, and waits for its first frame. */
export async function visit(test, path, device, initScript) {
  const tab = await Tab.open(test, device, initScript);
  await tab.go(path);
  await tab.started();
  return tab;
}
