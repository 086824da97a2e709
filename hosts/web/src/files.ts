// Files in memory, which the libraries open by name.
import * as abi from './generated/abi.js';
import { TruespinError } from './values.js';
import { c, core, structArray } from './whole.js';

/** The contents of a file. Its name appears in messages, and other files refer to it by that. */
export interface NamedFile {
  name: string;
  data: string | ArrayBuffer | ArrayBufferView;
}

/** @internal */
export function bytesOf(data: NamedFile['data'], what: string): Uint8Array {
  if (typeof data === 'string') return new TextEncoder().encode(data);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TruespinError('invalid', `${what} must be a string, an ArrayBuffer or a typed array`);
}

function withList<T>(list: number, count: number, work: () => T): T {
  c.web_set_files(list, count);
  try {
    return work();
  } finally {
    c.web_set_files(0, 0);
  }
}

/** @internal Lets `work` open these files. `store` copies their bytes, for longer if they stay open. */
export function withFiles<T>(
  files: readonly NamedFile[], work: () => T, store = (bytes: Uint8Array) => core.copy(bytes)): T {
  return core.scoped(() => withList(structArray(abi.FILE, files, (at, { name, data }) => {
    if (typeof name !== 'string') throw new TruespinError('invalid', 'a file must be { name, data }');
    const bytes = bytesOf(data, `${name}: its data`);
    core.setWord(at + abi.FILE.name, core.text(name));
    core.setWord(at + abi.FILE.data, store(bytes));
    core.setWord(at + abi.FILE.size, bytes.length);
  }), files.length, work));
}

/** @internal A file that the library writes. */
export class Output {
  readonly #file = core.keep(abi.FILE.sizeof);

  /** Lets `work`, which gets the file's path, open it. If that throws, the file is freed. */
  open<T>(name: string, work: (path: number) => T): T {
    try {
      return core.scoped(() => {
        const path = core.text(name);
        core.setWord(this.#file + abi.FILE.name, path);
        return withList(this.#file, 1, () => work(path));
      });
    } catch (error) {
      this.free();
      throw error;
    }
  }

  /** A copy of what has been flushed. */
  bytes(): Uint8Array<ArrayBuffer> {
    const data = core.word(this.#file + abi.FILE.data);
    return core.u8.slice(data, data + core.word(this.#file + abi.FILE.size));
  }

  /** Call it once the library has closed the file. */
  free(): void {
    c.web_release(core.word(this.#file + abi.FILE.data));
    c.web_release(this.#file);
  }
}
