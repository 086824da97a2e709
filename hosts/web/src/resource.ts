// The lifetime of what the libraries own.
import type { Core } from './core.js';
import { freed, TruespinError } from './values.js';

/** Something that holds memory outside JavaScript's heap until it is freed. */
export abstract class Resource {
  /** @internal */
  readonly core: Core;
  readonly #what: string;
  readonly #dependents = new Set<Resource>();
  readonly #cleanups: (() => void)[] = [];
  #pointer: number;

  /** @internal */
  constructor(core: Core, what: string, pointer: number, destroy?: (pointer: number) => void) {
    this.core = core;
    this.#what = what;
    this.#pointer = pointer;
    this.onFree(() => destroy?.(pointer));
  }

  /** @internal */
  get pointer(): number {
    if (this.#pointer === 0) throw freed(this.#what);
    return this.#pointer;
  }

  /** @internal Has `owner` free this first, when it is freed itself. */
  dependOn(owner: Resource): void {
    owner.#dependents.add(this);
    this.onFree(() => owner.#dependents.delete(this));
  }

  /** @internal */
  onFree(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  /** Frees it, after all that was made from it. Using it then throws; freeing it again does not. */
  free(): void {
    if (this.core.depth > 0) {
      throw new TruespinError('wrong-state', `a ${this.#what} cannot be freed inside a callback`);
    }
    for (const dependent of [...this.#dependents].reverse()) dependent.free();
    this.#pointer = 0;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
  }
}

/** @internal An object that C has made, for a class to wrap. No argument of a user's can pass for one. */
export class Handle {
  readonly pointer: number;
  /** Something else destroys it. */
  readonly borrowed: boolean;

  constructor(pointer: number, borrowed: boolean) {
    this.pointer = pointer;
    this.borrowed = borrowed;
  }
}
