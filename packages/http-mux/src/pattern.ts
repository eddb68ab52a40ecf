import { estimateCompileCost } from './compile-cost.ts';
import { type Capture, type Meter, runProgram } from './machine.ts';
import { compileProgram, type Program, quote } from './program.ts';
import type { Params, RouteKind } from './route.ts';
import { InvalidTemplate, type Template, type Variable } from './template.ts';

const MAX_INSTRUCTIONS = 2500;
const MAX_COMPILE_COST = 5000;
/** A native text search gets through about this many characters in the time of one step. */
const SEARCHED_PER_STEP = 16;

/** A template that the index cannot decide alone. */
export class Pattern {
  /** The variables whose expression can match "/". */
  readonly spanning = new Set<Variable>();
  readonly #groups: { name: string; group: number }[] = [];
  readonly #program: Program;
  readonly #head: string;
  readonly #inner: readonly string[];
  /** Undefined for a prefix, whose end the program has to find. */
  readonly #tail: string | undefined;

  constructor({ literals, variables }: Template, kind: RouteKind) {
    if (!(variables.reduce((sum, { expression }) => sum + estimateCompileCost(expression), 0) <= MAX_COMPILE_COST)) {
      throw tooLarge();
    }
    let group = 1;
    let instructions = 0;
    for (const variable of variables) {
      const program = compileVariable(variable);
      instructions += program.instructions.length;
      if (instructions > MAX_INSTRUCTIONS) throw tooLarge();
      if (program.matchesSlash) this.spanning.add(variable);
      this.#groups.push({ name: variable.name, group });
      group += program.groupCount;
    }
    const last = literals.at(-1) ?? '';
    this.#head = literals[0] ?? '';
    this.#inner = literals.slice(1, kind === 'exact' ? -1 : undefined);
    this.#tail = kind === 'exact' ? last : undefined;
    // The text at either end stays out of the program, so that routes which differ only there share one.
    const source = variables.map(({ expression }, index) => `(${expression})${quote(this.#inner[index] ?? '')}`);
    const boundary = kind === 'prefix' && !last.endsWith('/') ? '(?:/|$)' : '';
    this.#program = compile(source.join('') + boundary, 'The patterns do not work together');
  }

  match(path: string, meter: Meter): Params | undefined {
    const start = this.#head.length;
    const end = path.length - (this.#tail?.length ?? 0);
    if (end < start || !path.startsWith(this.#head) || !path.endsWith(this.#tail ?? '')) return undefined;
    if (!this.#hasInnerText(path, meter)) return undefined;
    const captures = runProgram(this.#program, path, start, this.#tail === undefined ? undefined : end, meter);
    return captures && this.#params(path, captures);
  }

  /** Rules most paths out for a fraction of the cost of a run. */
  #hasInnerText(path: string, meter: Meter): boolean {
    let position = this.#head.length;
    meter.steps -= Math.floor((path.length - position) / SEARCHED_PER_STEP);
    for (const text of this.#inner) {
      meter.steps--;
      const found = path.indexOf(text, position);
      if (found === -1) return false;
      position = found + text.length;
    }
    return true;
  }

  #params(path: string, latest: Capture): Params {
    const positions: number[] = [];
    for (let capture: Capture | undefined = latest; capture; capture = capture.earlier) {
      positions[capture.slot] ??= capture.position;
    }
    const params: Params = Object.create(null);
    for (const { name, group } of this.#groups)
      params[name] = path.slice(positions[2 * group], positions[2 * group + 1]);
    return params;
  }
}

function compileVariable({ name, expression }: Variable): Program {
  const problem = `The pattern of {${name}} is not valid RE2`;
  // Alone as well as in its group: `a)|(b` passes only the second test, and `\Q` only the first.
  compile(expression, problem);
  return compile(`(${expression})`, problem);
}

function compile(source: string, problem: string): Program {
  try {
    return compileProgram(source);
  } catch (cause) {
    const detail = cause instanceof Error ? cause.message.replace('error parsing regexp: ', '') : String(cause);
    throw new InvalidTemplate(`${problem}: ${detail}.`, { cause });
  }
}

function tooLarge(): InvalidTemplate {
  return new InvalidTemplate(
    'The patterns are too large. Use + or * in place of large {n,m} counts, and fewer or narrower Unicode classes.',
  );
}
