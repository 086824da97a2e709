// Asks clang for the declarations of C headers, and for the layout of their structs.
import { execFileSync } from 'node:child_process';

interface Ast {
  id: string;
  kind: string;
  name?: string;
  text?: string;
  value?: string;
  type?: { qualType: string };
  inner?: Ast[];
}

export interface Member {
  name: string;
  type: string;
  comment: string;
}

export interface Struct {
  size: number;
  comment: string;
  fields: (Member & { offset: number })[];
}

export interface Headers {
  structs: Map<string, Struct>;
  enums: Map<string, { name: string; value: number }[]>;
  functions: Map<string, { result: string; parameters: Member[] }>;
}

function children(node: Ast, kind: string): Ast[] {
  return (node.inner ?? []).filter((child) => child.kind === kind);
}

function commentOf(node: Ast): string {
  const textOf = (part: Ast): string => part.text ?? (part.inner ?? []).map(textOf).join(' ');
  return children(node, 'FullComment').map(textOf).join(' ').replace(/\s+/g, ' ').trim();
}

function memberOf(node: Ast): Member {
  const type = (node.type?.qualType ?? '').replace(/\b(const|struct|enum)\b ?/g, '');
  return { name: node.name ?? '', type: type.replace('_Bool', 'bool'), comment: commentOf(node) };
}

function constantsOf(node: Ast): { name: string; value: number }[] {
  const given = (part: Ast): string | undefined => part.value ?? part.inner?.map(given).at(0);
  let value = -1;
  return children(node, 'EnumConstantDecl').map((constant) => {
    value = Number(given(constant) ?? value + 1);
    return { name: constant.name ?? '', value };
  });
}

/** `command` is a compiler with its options and one header. */
export function readHeaders(command: string[]): Headers {
  const dump = (...options: string[]): string => execFileSync(
    command[0], [...command.slice(1), '-fsyntax-only', ...options.flatMap((o) => ['-Xclang', o])],
    { encoding: 'utf8', maxBuffer: 1 << 30 });
  const layouts = new Map<string, number[]>();
  const layout = /Type: struct (\w+)\s+Layout: \S+\s+Size:(\d+)[^[]*\[([\d, ]*)\]/g;
  for (const [, name, size, offsets] of dump(
    '-fdump-record-layouts-complete', '-fdump-record-layouts-simple').matchAll(layout)) {
    layouts.set(name, [size, ...offsets.split(',')].map((bits) => Number(bits) / 8));
  }

  const headers: Headers = { structs: new Map(), enums: new Map(), functions: new Map() };
  for (const node of (JSON.parse(dump('-ast-dump=json')) as Ast).inner ?? []) {
    const { name, type, comment } = memberOf(node);
    const fields = children(node, 'FieldDecl').map(memberOf);
    const [size, ...offsets] = layouts.get(name) ?? [];
    if (fields.length > 0) {
      const placed = fields.map((field, i) => ({ ...field, offset: offsets[i] }));
      headers.structs.set(name, { size, comment, fields: placed });
    } else if (node.kind === 'EnumDecl') {
      headers.enums.set(name, constantsOf(node));
    } else if (node.kind === 'FunctionDecl') {
      const parameters = children(node, 'ParmVarDecl').map(memberOf);
      headers.functions.set(name, { result: type.split('(')[0].trim(), parameters });
    }
  }
  return headers;
}
