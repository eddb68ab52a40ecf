import { RE2JS } from 're2js';

// re2js parses and compiles; machine.ts runs the result. This file holds all that we assume about its programs,
// which are those of Go's regexp/syntax. That is why its version is pinned.

export const Op = { alt: 1, altMatch: 2, capture: 3, assert: 4, fail: 5, match: 6, nop: 7 } as const;

export const Assertion = {
  lineStart: 1,
  lineEnd: 2,
  textStart: 4,
  textEnd: 8,
  wordBoundary: 16,
  notWordBoundary: 32,
} as const;

export interface Instruction {
  /** One of `Op`; anything higher consumes a character. */
  op: number;
  out: number;
  /** The other branch, the capture slot or the assertions, depending on `op`. */
  arg: number;
  /** False for an instruction that consumes nothing. */
  matchRune(codePoint: number): boolean;
}

export interface Program {
  instructions: readonly Instruction[];
  start: number;
  groupCount: number;
  matchesSlash: boolean;
}

const SLASH = 0x2f;
const MAX_SHARED_PROGRAMS = 256;
const MAX_SHARED_INSTRUCTIONS = 128;

/** Thousands of routes tend to use the same few expressions. */
const shared = new Map<string, Program>();

/** Throws re2js's error if the syntax is wrong. */
export function compileProgram(source: string): Program {
  const known = shared.get(source);
  if (known) return known;
  const compiled = RE2JS.compile(source);
  const { inst: instructions, start }: { inst: Instruction[]; start: number } = compiled.re2().prog;
  const matchesSlash = instructions.some((instruction) => instruction.matchRune(SLASH));
  const program = { instructions, start, groupCount: compiled.groupCount(), matchesSlash };
  if (shared.size >= MAX_SHARED_PROGRAMS) shared.clear();
  if (instructions.length <= MAX_SHARED_INSTRUCTIONS) shared.set(source, program);
  return program;
}

export function quote(literal: string): string {
  return RE2JS.quote(literal);
}
