// Writes src/generated/abi.ts from the C headers, so that no offset or signature is written by hand,
// and lists the functions that each module must export.
//   node generate.ts FOLDER_FOR_LISTS COMPILER OPTION... HEADER
//
// It writes only what the sources mention. For the struct tsp_body_def, that can be:
//   abi.BodyDef       its interface, without pointers and their counts
//   abi.BODY_DEF      the offsets of all its fields, and `sizeof`
//   abi.readBodyDef   copies it out of memory, into a new object or a given one
//   abi.writeBodyDef  copies the given fields into memory, and refuses unknown ones
// For the enum tsp_method, abi.Method is both its names' type and their values. `c.name` exports
// the C function of that name.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type Member, readHeaders, type Struct } from './headers.ts';

const INTERP_SOURCES = ['core.ts', 'scene.ts', 'node.ts', 'bindings.ts'];

// Other libraries keep these in classes of their own, so all their fields are read, and no others.
const VECTORS = ['tsp_vec3', 'tsp_dvec3', 'tsp_quat', 'tsp_body_id', 'tsp_node_id'];

// The view of memory for each number type, and the shift from an address to an index in it.
const NUMBERS: Partial<Record<string, [string, number]>> = {
  float: ['f32', 2], double: ['f64', 3], int: ['i32', 2], int32_t: ['i32', 2],
  uint32_t: ['u32', 2], size_t: ['u32', 2],
};

const [lists, ...compiler] = process.argv.slice(2);
const { structs, enums, functions } = readHeaders(compiler);
const sourceFolder = new URL('../src/', import.meta.url);

const camel = (name: string): string => name.replace(/_(.)/g, (_, c: string) => c.toUpperCase());
const pascal = (name: string): string => camel(name.replace(/^(tsp|web)/, ''));
const upper = (name: string): string => name.replace(/^(tsp|web)_/, '').toUpperCase();

/** For each name that can be generated, the function that returns its code. */
const recipes = new Map<string, () => string>();
const used = new Set<string>();

function use(name: string): string {
  if (!recipes.has(name)) throw new Error(`abi.${name} matches nothing in the headers`);
  used.add(name);
  return name;
}

/** How a C type is declared, read and written in TypeScript. `at` is an address. */
interface Codec {
  type: () => string;
  read: (at: string, old: string) => string;
  write: (at: string, value: string, name: string) => string;
}

function numberCodec(view: string, shift: number): Codec {
  const slot = (at: string): string => `core.${view}[(${at}) >> ${shift}]`;
  return {
    type: () => 'number',
    read: slot,
    write: (at, value, name) =>
      `${slot(at)} = ${view.startsWith('f') ? value : `integer(${value}, '${name}')`};`,
  };
}

function arrayCodec(item: string, length: number): Codec | undefined {
  const codec = codecOf(item);
  const size = structs.get(item)?.size ?? 1 << (NUMBERS[item]?.[1] ?? 0);
  const each = (code: (i: number) => string): string[] => Array.from({ length }, (_, i) => code(i));
  return codec && {
    type: () => `${codec.type()}[]`,
    read: (at) => `[${each((i) => codec.read(`${at} + ${i * size}`, 'undefined')).join(', ')}]`,
    write: (at, value, name) =>
      each((i) => codec.write(`${at} + ${i * size}`, `${value}[${i}]`, name)).join(' '),
  };
}

function codecOf(type: string): Codec | undefined {
  const [, item, length] = /^(\w+) ?\[(\d+)\]$/.exec(type) ?? [];
  const name = pascal(type);
  const plain = (declared: string, read: (at: string) => string,
    write: Codec['write']): Codec => ({ type: () => declared, read, write });
  if (NUMBERS[type]) return numberCodec(...NUMBERS[type]);
  if (type === 'bool') {
    return plain('boolean', (at) => `core.u8[${at}] !== 0`,
      (at, value) => `core.u8[${at}] = ${value} ? 1 : 0;`);
  }
  if (type === 'uint64_t') {
    return plain('bigint', (at) => `core.u64[(${at}) >> 3]`,
      (at, value) => `core.u64[(${at}) >> 3] = ${value};`);
  }
  if (type === 'char *') {
    return plain('string', (at) => `core.readText(core.u32[(${at}) >> 2])`,
      (at, value) => `core.setWord(${at}, core.text(${value}));`);
  }
  if (item === 'char') {
    return plain('string', (at) => `core.readText(${at})`,
      (at, value, key) => `core.writeText(${at}, ${length}, ${value}, '${key}');`);
  }
  if (item) return arrayCodec(item, Number(length));
  if (enums.has(type)) {
    return {
      type: () => use(name),
      read: (at) => `nameOf(${use(name)}, core.i32[(${at}) >> 2])`,
      write: (at, value, key) =>
        `core.i32[(${at}) >> 2] = valueOf(${use(name)}, ${value}, '${key}');`,
    };
  }
  return structs.has(type) && type !== 'tsp_host'
    ? {
        type: () => use(name),
        read: (at, old) => `${use(`read${name}`)}(core, ${at}, ${old})`,
        write: (at, value, key) => `${use(`write${name}`)}(core, ${at}, ${value}, '${key}');`,
      }
    : undefined;
}

/** The fields that JavaScript sees as they are. */
function plainFields(struct: Struct): (Member & { at: string; codec: Codec })[] {
  return struct.fields.flatMap((field) => {
    const codec = codecOf(field.type);
    const hidden = field.name === 'unused' || (field.type === 'size_t' && /count$/.test(field.name));
    return codec && !hidden
      ? [{ ...field, name: camel(field.name), at: `at + ${field.offset}`, codec }]
      : [];
  });
}

function interfaceCode(name: string, struct: Struct): string {
  const comment = (text: string): string => text.replace(/`\w+`/g, camel);
  return `/** ${comment(struct.comment)} */\nexport interface ${name} {\n${plainFields(struct).map(
    (f) => `  /** ${comment(f.comment)} */\n  ${f.name}: ${f.codec.type()};\n`).join('')}}`;
}

function readerCode(name: string, struct: Struct): string {
  const fields = plainFields(struct);
  return `export function read${name}(core: Core, at: number, out?: ${use(name)}): ${name} {
  out ??= {} as ${name};
${fields.map((f) => `  out.${f.name} = ${f.codec.read(f.at, `out.${f.name}`)};`).join('\n')}
  return out;
}`;
}

function writerCode(type: string, name: string, struct: Struct): string {
  const fields = plainFields(struct);
  const keys = `'${fields.map((f) => f.name).join(', ')}'`;
  const write = (f: typeof fields[0]): string => f.codec.write(f.at, `from.${f.name}`, f.name);
  const head = (input: string): string =>
    `export function write${name}(core: Core, at: number, from: ${input}, what: string): void {`;
  if (VECTORS.includes(type)) {
    // A missing number is stored as NaN. Looking for it any earlier would box every number.
    const last = fields[fields.length - 1];
    return `${head(use(name))}
${fields.map((f) => `  ${write(f)}`).join('\n')}
  if (Number.isNaN(${last.codec.read(last.at, '')}) && from.${last.name} === undefined) {
    throw needsFields(what, ${keys});
  }
}`;
  }
  return `${head(`Settings<${use(name)}>`)}
  if (typeof from !== 'object') throw needsFields(what, ${keys});
  for (const key in from) {
    switch (key) {
${fields.map((f) => `      case '${f.name}': if (from.${f.name} !== undefined) { ${write(f)} } break;`).join('\n')}
      default: throw unknownField(what, key, ${keys});
    }
  }
}`;
}

const INTERNAL = '/** @internal */\n';
for (const [type, struct] of structs) {
  const name = pascal(type);
  const offsets = struct.fields.map((field) => `${camel(field.name)}: ${field.offset}`).join(', ');
  recipes.set(name, () => interfaceCode(name, struct));
  recipes.set(upper(type), () =>
    `${INTERNAL}export const ${upper(type)} = { sizeof: ${struct.size}, ${offsets} } as const;`);
  recipes.set(`read${name}`, () => INTERNAL + readerCode(name, struct));
  recipes.set(`write${name}`, () => INTERNAL + writerCode(type, name, struct));
}
for (const [type, constants] of enums) {
  const words = constants.map((constant) => constant.name.toLowerCase().split('_'));
  const shared = words[0].findIndex((word, i) => words.some((other) => other[i] !== word));
  const values = constants.map((c, i) => `'${words[i].slice(shared).join('-')}': ${c.value}`);
  const name = pascal(type);
  recipes.set(name, () => `export const ${name} = { ${values.join(', ')} } as const;
export type ${name} = keyof typeof ${name};`);
}

// WebAssembly passes a struct by its address, and returns one through a first parameter.
function signatureOf(name: string): string {
  const declared = functions.get(name);
  if (!declared) throw new Error(`c.${name} is not in the headers`);
  const typeOf = (type: string): string => type === 'uint64_t' ? 'bigint' : 'number';
  const parameters = declared.parameters.map((p) => `${p.name}: ${typeOf(p.type)}`);
  const byAddress = structs.has(declared.result);
  const result = byAddress || declared.result === 'void' ? 'void' : typeOf(declared.result);
  return `  ${name}: (${[...byAddress ? ['result: number'] : [], ...parameters].join(', ')}) => ${result};`;
}

function mentions(files: string[], pattern: RegExp): string[] {
  const text = files.map((file) => readFileSync(new URL(file, sourceFolder), 'utf8')).join('\n');
  return [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))].sort();
}

/** Leaves a file that would not change alone, so that nothing is rebuilt. */
function update(path: string | URL, text: string): void {
  if (readFileSync(path, { encoding: 'utf8', flag: 'a+' }) !== text) writeFileSync(path, text);
}

const sources = readdirSync(sourceFolder).filter((file) => file.endsWith('.ts'));
const CALL = /\bc\.((?:tsp|web)_\w+)/g;
mkdirSync(new URL('generated', sourceFolder), { recursive: true });
for (const [module, files] of Object.entries({ interp: INTERP_SOURCES, whole: sources })) {
  update(`${lists}/${module}.exports`, mentions(files, CALL).map((name) => `_${name}\n`).join(''));
  update(new URL(`generated/${module}-wasm.d.ts`, sourceFolder), 'export const WASM: string;\n');
}

recipes.set('Exports', () =>
  `${INTERNAL}export interface Exports {\n${mentions(sources, CALL).map(signatureOf).join('\n')}\n}`);
mentions(sources, /\babi\.(?!js\b)(\w+)/g).forEach(use);
const code = [`// Generated by tools/generate.ts.
import type { Core } from '../core.js';
import { integer, nameOf, needsFields, type Settings, unknownField, valueOf } from '../values.js';`];
// The set grows as recipes use each other.
for (const name of used) code.push(recipes.get(name)?.() ?? '');
update(new URL('generated/abi.ts', sourceFolder), code.join('\n\n'));
