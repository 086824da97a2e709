// What a vehicle is: every key of a car file, by its name.
import { type NamedFile, Output, withFiles } from './files.js';
import * as abi from './generated/abi.js';
import { TruespinError } from './values.js';
import { c, core, readArray, structArray } from './whole.js';

export type FieldValue = number | boolean | string | abi.Vec3 | readonly number[];

/** Values by the names that car files use, such as `{ 'chassis.mass': 900 }`. */
export type Fields = Readonly<Record<string, FieldValue>>;

/** What an editor needs to know of a field. */
export interface FieldInfo {
  name: string;
  type: abi.FieldType;
  /** Its unit and meaning. */
  comment: string;
  /** The least and the greatest value of each number in it. */
  low: number;
  high: number;
  /** The words that a choice can be. */
  choices: string[];
}

const POINTER = { sizeof: Uint32Array.BYTES_PER_ELEMENT };

function textOf(name: string, value: FieldValue | null): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (typeof value !== 'object' || value === null) return String(value);
  if ('x' in value) return [value.x, value.y, value.z].join(' ');
  if ('join' in value) return value.join(' ');
  throw new TruespinError('invalid',
    `${name} is an object; give each field by its whole name, as in { 'chassis.mass': 900 }`);
}

/** Makes a tsp_car_def. */
function overridesOf(fields: Fields): number {
  const def = core.struct(abi.CAR_DEF, c.tsp_default_car_def);
  const entries = Object.entries(fields);
  c.web_host(def + abi.CAR_DEF.host);
  core.setWord(def + abi.CAR_DEF.overrideCount, entries.length);
  core.setWord(def + abi.CAR_DEF.overrides, structArray(POINTER, entries, (at, [name, value]) => {
    core.setWord(at, core.text(`${name}=${textOf(name, value)}`));
  }));
  return def;
}

/** @internal Changes the tsp_vehicle_def at an address. */
export function override(def: number, fields: Fields, files: readonly NamedFile[]): void {
  core.check(withFiles(files, () => c.tsp_vehicle_def_override(def, overridesOf(fields), 0)));
}

function readTexts(next: (index: number) => number): string[] {
  const texts: string[] = [];
  for (let at; (at = next(texts.length));) texts.push(core.readText(at));
  return texts;
}

/** All the fields of a tsp_vehicle_def. */
function listFields(def: number): (FieldInfo & { offset: number; used: boolean })[] {
  const list = [];
  while (c.tsp_vehicle_field(def, list.length, core.scratch)) {
    const { section, key, ...field } = abi.readField(core, core.scratch);
    const names = core.word(core.scratch + abi.FIELD.choices);
    const choices = readTexts((i) => names && core.word(names + i * POINTER.sizeof));
    list.push({ name: `${section}.${key}`, ...field, choices });
  }
  return list;
}

let fieldsByName: Map<string, FieldInfo & { offset: number }> | undefined;

/** @internal Reads a field of the tsp_vehicle_def at an address. */
export function fieldValue(def: number, name: string): FieldValue {
  fieldsByName ??= new Map(listFields(def).map((field) => [field.name, field]));
  const field = fieldsByName.get(name.toLowerCase());
  if (!field) {
    override(def, { [name]: '' }, []); // This throws, and suggests the name that was meant.
    throw new TruespinError('not-found', `${name} is not a field`);
  }
  const at = def + field.offset;
  switch (field.type) {
    case 'float': return core.f32[at >> 2];
    case 'int': return core.i32[at >> 2];
    case 'bool': return core.u8[at] !== 0;
    case 'choice': return field.choices[core.i32[at >> 2]];
    case 'vec3': return abi.readVec3(core, at);
    case 'text': return core.readText(at);
    case 'list': return readArray({ sizeof: Float32Array.BYTES_PER_ELEMENT }, at + abi.LIST.values,
      core.word(at + abi.LIST.count), (item) => core.f32[item >> 2]);
  }
}

/** A vehicle's definition. It is a value that never changes, and needs no freeing. */
export class Car {
  /** The names of the built-in cars. */
  static readonly builtins: readonly string[] = readTexts(c.tsp_builtin_vehicle_name);
  /** The name of the built-in car or of the file that it came from, or ''. */
  readonly name: string;
  /** A tsp_car. */
  #bytes = new Uint8Array();

  /**
   * Takes a built-in car or a car file, with `fields` in place of its own. `files` are the tyre
   * files that either names.
   */
  constructor(source?: string | NamedFile, fields?: Fields, files?: readonly NamedFile[]);
  /** @internal `fill` writes a tsp_car. */
  constructor(name: string, fill: (car: number) => void);
  constructor(source: string | NamedFile = 'van', fields: Fields | ((car: number) => void) = {},
    files: readonly NamedFile[] = []) {
    this.name = typeof source === 'string' ? source : source.name;
    withFiles(typeof source === 'string' ? files : [source, ...files], () => {
      const car = core.allocate(abi.CAR.sizeof);
      c.tsp_default_car_hints(car + abi.CAR.hints);
      if (typeof fields === 'function') fields(car);
      else core.check(c.tsp_car_read(core.text(this.name), overridesOf(fields), 0, car, 0));
      this.#bytes = core.u8.slice(car, car + abi.CAR.sizeof);
    });
  }

  /** @internal Copies it to temporary memory, and returns the address of the tsp_car. */
  load(): number {
    return core.copy(this.#bytes);
  }

  /** @internal The same, with the address of its tsp_vehicle_def. */
  loadDef(): number {
    return this.load() + abi.CAR.vehicle;
  }

  /** The value of a field, such as 'axle0.track'. */
  get(name: string): FieldValue {
    return core.scoped(() => fieldValue(this.loadDef(), name));
  }

  /** A copy with other values in those fields. */
  with(fields: Fields, files: readonly NamedFile[] = []): Car {
    return new Car(this.name, (car) => {
      core.u8.set(this.#bytes, car);
      override(car + abi.CAR.vehicle, fields, files);
    });
  }

  /** The fields that this car uses. */
  fields(): FieldInfo[] {
    return core.scoped(() => listFields(this.loadDef())).filter((field) => field.used).map(
      ({ name, type, comment, low, high, choices }) => ({ name, type, comment, low, high, choices }));
  }

  /** Its car file. */
  toString(): string {
    const output = new Output();
    output.open('car.ini', (path) => {
      core.check(c.tsp_car_save(this.load(), path, 0));
    });
    const text = new TextDecoder().decode(output.bytes());
    output.free();
    return text;
  }
}

/** @internal */
export function carOf(car: Car | string): Car {
  return car instanceof Car ? car : new Car(car);
}
