// The browser and the server for the tests of the package and of the site.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { preview } from 'vite';

/** Launches $CHROMIUM, or the chromium on the PATH, with WebGL 2 in software. */
export function launchChromium(args = []) {
  const found = () => execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' });
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found().trim(),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', ...args],
  });
}

/** Returns a list that collects the page's console errors and uncaught exceptions. */
export function watchErrors(page) {
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error') errors.push(message.text());
  });
  return errors;
}

/** Serves a folder's files on a free port of this machine. Resolves to `{ url, close }`. */
export async function serveFolder(folder) {
  const server = await preview({
    root: folder,
    configFile: false,
    appType: 'mpa',
    logLevel: 'error',
    build: { outDir: '.' },
    preview: { host: '127.0.0.1', port: 0 },
  });
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}
