// Errors, and the checks of values that C could not make once they are in its memory.
import type * as abi from './generated/abi.js';

/** Any of a struct's fields. Those that are left out keep their defaults. */
export type Settings<T> = {
  [K in keyof T]?: T[K] extends abi.Vec3 | abi.BodyId | unknown[] ? T[K]
    : T[K] extends object ? Settings<T[K]> : T[K];
};

/** What every call throws when it fails. The call has then changed nothing. */
export class TruespinError extends Error {
  override name = 'TruespinError';
  /** The kind of failure, such as 'invalid', 'bad-format' or 'stale-id'. */
  readonly code: abi.Result;

  constructor(code: abi.Result, message: string) {
    super(message);
    this.code = code;
  }
}

/** @internal */
export function freed(what: string): TruespinError {
  return new TruespinError('stale-id', `the ${what} has been freed`);
}

/** @internal */
export function needsFields(what: string, keys: string): TruespinError {
  return new TruespinError('invalid', `${what} must be an object with ${keys}`);
}

/** @internal */
export function unknownField(what: string, key: string, keys: string): TruespinError {
  return new TruespinError('invalid', `${what} has no field "${key}"; it has ${keys}`);
}

/** @internal */
export function integer(value: number, what: string): number {
  if (value !== (value | 0) && value !== value >>> 0) {
    throw new TruespinError('invalid', `${what} is ${value}; it must be an integer of 32 bits`);
  }
  return value;
}

/** @internal The value of an enum's name. */
export function valueOf<T extends string>(names: Record<T, number>, name: T, what: string): number {
  if (!Object.hasOwn(names, name)) {
    const choices = Object.keys(names).join(', ');
    throw new TruespinError('invalid', `${what} is "${name}"; it must be one of ${choices}`);
  }
  return names[name];
}

/** @internal */
export function nameOf<T extends string>(names: Record<T, number>, value: number): T {
  for (const name in names) {
    if (names[name] === value) return name;
  }
  throw new TruespinError('invalid', `${value} is not one of ${Object.keys(names).join(', ')}`);
}

/** @internal A hash as the command line prints it. */
export function hashText(hash: bigint): string {
  return BigInt.asUintN(64, hash).toString(16).padStart(16, '0');
}
