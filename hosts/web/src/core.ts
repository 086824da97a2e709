// One instance of a WebAssembly module: its memory, its errors and its calls back to JavaScript.
import * as abi from './generated/abi.js';
import { nameOf, TruespinError } from './values.js';

/** Hears of misuse that is not an error. `name` is stable, such as 'written-outside-tick'. */
export type WarningHandler = (name: string, message: string) => void;

let warn: WarningHandler = (name, message) => {
  console.warn(`truespin: ${message} (${name})`);
};

/** Sends warnings to `handler`, in place of the console. */
export function onWarning(handler: WarningHandler): void {
  warn = handler;
}

/** @internal */
export type Callback = (kind: number, a: number, b: number, c: number) => void;

/** @internal More than a packet, or any struct that goes there. */
export const SCRATCH_BYTES = 4096;

const WASI_NOT_SUPPORTED = 58;

/** Parts of the library's messages that would mislead in JavaScript, and what replaces each. */
const REWORDED = [
  ['call tsp_scene_begin_tick() first', 'do this inside scene.frame(), advance() or tick()'],
  ['No such file or directory', 'there is no file system, so give the file as { name, data }'],
  ['neither a file nor', 'neither a file, given as { name, data }, nor'],
];

/** @internal */
export class Core {
  readonly c: abi.Exports;
  /** Room for the arguments and the result of a call that does not call back. */
  readonly scratch: number;
  /** Room for an id, beside that. */
  readonly id: number;
  /** How many callbacks from C are running. */
  depth = 0;
  /** How many results have been checked. A call that moves a node has a result. */
  checks = 0;
  // These views are replaced whenever memory grows, so none may be kept across a call.
  declare u8: Uint8Array<ArrayBuffer>;
  declare i32: Int32Array<ArrayBuffer>;
  declare u32: Uint32Array<ArrayBuffer>;
  declare u64: BigUint64Array<ArrayBuffer>;
  declare f32: Float32Array<ArrayBuffer>;
  declare f64: Float64Array<ArrayBuffer>;

  readonly #memory: WebAssembly.Memory;
  readonly #temporaries: number[] = [];
  readonly #callbacks = new Map<number, Callback>();
  #callbackCount = 0;
  #thrown: { error: unknown } | undefined;

  /** The module is gzipped and inside the JavaScript, so that no bundler has a file to find. */
  static async load(base64: string): Promise<Core> {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
    const module = await WebAssembly.compile(await new Response(stream).arrayBuffer());
    const env = {
      emscripten_notify_memory_growth: (): void => {
        core.#view();
      },
      warn: (_: number, name: number, message: number): void => {
        core.#call(() => {
          warn(core.readText(name), core.readText(message));
        }, 0, 0, 0, 0);
      },
      call: (user: number, kind: number, a: number, b: number, c: number): void => {
        core.#call(core.#callbacks.get(user), kind, a, b, c);
      },
    };
    // The C library refers to standard streams and clocks, which the package never uses.
    const system = new Proxy({}, { get: () => (): number => WASI_NOT_SUPPORTED });
    const { exports } = await WebAssembly.instantiate(
      module, { env, wasi_snapshot_preview1: system });
    const core = new Core(exports);
    return core;
  }

  constructor(exports: WebAssembly.Exports) {
    this.c = exports as unknown as abi.Exports;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#view();
    (exports._initialize as () => void)();
    this.scratch = this.keep(SCRATCH_BYTES);
    this.id = this.keep(abi.NODE_ID.sizeof);
  }

  #view(): void {
    const { buffer } = this.#memory;
    this.u8 = new Uint8Array(buffer);
    this.i32 = new Int32Array(buffer);
    this.u32 = new Uint32Array(buffer);
    this.u64 = new BigUint64Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.f64 = new Float64Array(buffer);
  }

  // An exception must not unwind C, so it waits until the call has returned.
  #call(callback: Callback | undefined, kind: number, a: number, b: number, c: number): void {
    this.depth++;
    try {
      callback?.(kind, a, b, c);
    } catch (error) {
      this.#thrown ??= { error };
    }
    this.depth--;
  }

  /** Returns the number that C passes as `user` to reach the callback. */
  addCallback(callback: Callback): number {
    this.#callbacks.set(++this.#callbackCount, callback);
    return this.#callbackCount;
  }

  removeCallback(user: number): void {
    this.#callbacks.delete(user);
  }

  /** Throws what a callback has thrown, or else the library's error if `result` is one. */
  check(result: number): void {
    this.checks = (this.checks + 1) | 0;
    if (this.#thrown && this.depth === 0) {
      const { error } = this.#thrown;
      this.#thrown = undefined;
      throw error;
    }
    if (result !== 0) {
      const { message } = abi.readError(this, this.c.tsp_last_error());
      throw new TruespinError(nameOf(abi.Result, result),
        REWORDED.reduce((text, [c, js]) => text.replace(c, js), message));
    }
  }

  /** Allocates zeroed memory for c.web_release(). */
  keep(size: number): number {
    const at = size < 2 ** 31 ? this.c.web_allocate(size) : 0;
    if (at === 0) throw new TruespinError('no-memory', `there is no room for ${size} bytes`);
    return at;
  }

  /** Runs `work`, and then releases what it got from allocate(), copy(), text() and struct(). */
  scoped<T>(work: () => T): T {
    const before = this.#temporaries.length;
    try {
      return work();
    } finally {
      for (const at of this.#temporaries.splice(before)) this.c.web_release(at);
    }
  }

  allocate(size: number): number {
    const at = this.keep(size);
    this.#temporaries.push(at);
    return at;
  }

  /** Allocates a struct, and has a C function such as tsp_default_body_def() fill it. */
  struct(layout: { sizeof: number }, fill: (at: number) => void): number {
    const at = this.allocate(layout.sizeof);
    fill(at);
    return at;
  }

  /** Runs a C function that gives a pointer through its argument, and returns that pointer. */
  create(make: (out: number) => number): number {
    return this.scoped(() => {
      const out = this.allocate(Uint32Array.BYTES_PER_ELEMENT);
      this.check(make(out));
      return this.word(out);
    });
  }

  copy(data: ArrayBufferView): number {
    const at = this.allocate(data.byteLength);
    this.u8.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), at);
    return at;
  }

  text(text: string): number {
    return this.copy(new TextEncoder().encode(`${text}\0`));
  }

  readText(at: number): string {
    return at ? new TextDecoder().decode(this.u8.subarray(at, this.u8.indexOf(0, at))) : '';
  }

  writeText(at: number, capacity: number, text: string, what: string): void {
    const bytes = new TextEncoder().encode(`${text}\0`);
    if (bytes.length > capacity) {
      throw new TruespinError('limit', `${what} is longer than the limit of ${capacity - 1} bytes`);
    }
    this.u8.set(bytes, at);
  }

  /** A pointer or a size. */
  word(at: number): number {
    return this.u32[at >> 2];
  }

  setWord(at: number, value: number): void {
    this.u32[at >> 2] = value;
  }
}
