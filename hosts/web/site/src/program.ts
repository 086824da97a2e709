// Downloads and runs the C program that the canvas names in its data-program and data-bytes.
import { canvas, showCanvas, showMessage, showProgress } from './page.js';

/** The parts of an Emscripten module that the pages use. */
export interface Program {
  FS: { chdir(path: string): void; writeFile(path: string, data: Uint8Array): void };
  AL: { currentCtx: { audioCtx: AudioContext } | null };
  callMain(args: string[]): void;
  ccall(name: string, returns: null, types: ['string'], args: [string]): void;
}

interface Settings {
  wasmBinary: ArrayBuffer;
  thisProgram: string;
  printErr: (line: string) => void;
  onExit: (status: number) => void;
}

const noWebGl = 'This page draws with WebGL 2, which this browser does not have or has turned off. '
  + 'Turn on its graphics acceleration, or try a current Chrome, Firefox or Safari.';

function hasWebGl2(): boolean {
  const context = document.createElement('canvas').getContext('webgl2');
  context?.getExtension('WEBGL_lose_context')?.loseContext();
  return context !== null;
}

/** `bytes` is the file's own size, which a server that compresses it does not tell. */
async function download(url: URL, bytes: number): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok || !response.body) {
    throw new Error(`${url.pathname}: the server answered ${response.status}`);
  }
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      showProgress((received += chunk.length) / bytes);
      output.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

async function instantiate<T>(): Promise<T> {
  const { program = '', bytes } = canvas.dataset;
  const [loader, wasmBinary] = await Promise.all([
    import(`./${program}.js`) as Promise<{ default: (settings: Settings) => Promise<T> }>,
    download(new URL(`${program}.wasm`, import.meta.url), Number(bytes)),
  ]);
  let lastError = '';
  return loader.default({
    wasmBinary,
    thisProgram: program,
    printErr(line) {
      console.warn((lastError = line));
    },
    onExit(status) {
      showMessage(status === 0 ? 'Thanks for playing.' : lastError, true);
    },
  });
}

/** Runs the program's main(). Resolves to nothing if it cannot start; the page then says why. */
export async function startProgram<T extends Program>(args: string[]): Promise<T | undefined> {
  if (!hasWebGl2()) {
    showMessage(noWebGl, false);
    return undefined;
  }
  canvas.addEventListener('webglcontextlost', () => {
    showMessage('The browser took the graphics device away from this page.', true);
  });
  addEventListener('error', (event) => {
    showMessage(`The program stopped: ${event.message}`, true);
  });
  try {
    const program = await instantiate<T>();
    program.FS.chdir('/tmp');
    program.callMain(args);
    requestAnimationFrame(showCanvas);
    return program;
  } catch (error) {
    showMessage(`The program could not start. ${String(error)}`, true);
    return undefined;
  }
}
