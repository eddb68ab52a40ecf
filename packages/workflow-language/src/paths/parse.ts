// JSONPath as Fission's workflows write it, less regular expressions, functions and arithmetic. Libraries have no bound
// on the work of one query, and a definition is a tenant's to write.
import { PathError } from './error.ts';
import type { Operand, Operator, Query, Segment, Selector, Test } from './syntax.ts';

/** This also bounds how deep the parser and the reader recurse. */
const MAX_LENGTH = 1024;

const NAME = /[\w#%:;?^~\u0080-\uffff-]+/y;
/** In Fission's filters a hyphen subtracts, so it must not pass for part of a name. */
const NAME_IN_FILTER = /[\w#%:;?^~\u0080-\uffff]+/y;
const INTEGER = /-?\d{1,15}/y;
const SCALAR = /-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false|null/y;
const OPERATOR = /[=!<>]=|[<>]/y;
const ESCAPE = /[bfnrt\\/'"]|u[\da-fA-F]{4}|x[\da-fA-F]{2}/y;
const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const FILTER_ADVICE = '; a filter has only ==, !=, <, <=, >, >=, in, &&, || and !';

class Parser {
  readonly #text: string;
  #at = 0;
  #openFilters = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Segment[] {
    if (!this.#take('$')) throw this.#expected('"$"');
    const segments = this.#segments();
    if (this.#at < this.#text.length) throw this.#expected('"." or "["', "; write an unusual name as ['a b']");
    return segments;
  }

  #expected(what: string, advice = this.#openFilters > 0 ? FILTER_ADVICE : ''): PathError {
    const place = this.#at < this.#text.length ? `at character ${this.#at + 1}` : 'at its end';
    return new PathError(this.#text, `needs ${what} ${place}${advice}`);
  }

  #take(token: string): boolean {
    const isThere = this.#text.startsWith(token, this.#at);
    if (isThere) this.#at += token.length;
    return isThere;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #skipSpaces(): void {
    this.#match(/ +/y);
  }

  #symbol(token: string): boolean {
    this.#skipSpaces();
    return this.#take(token);
  }

  #close(token: string): void {
    if (!this.#symbol(token)) throw this.#expected(`"${token}"`);
  }

  #separated<T>(separator: string, item: () => T): T[] {
    const items = [item()];
    while (this.#symbol(separator)) items.push(item());
    return items;
  }

  #segments(): Segment[] {
    const segments: Segment[] = [];
    for (;;) {
      const descends = this.#take('..');
      if (this.#take('[')) {
        segments.push({ descends, selectors: this.#separated(',', () => this.#inBrackets()) });
        this.#close(']');
      } else if (descends || this.#take('.')) segments.push({ descends, selectors: [this.#afterDot()] });
      else return segments;
    }
  }

  #afterDot(): Selector {
    if (this.#take('*')) return { kind: 'all' };
    const name = this.#match(this.#openFilters > 0 ? NAME_IN_FILTER : NAME);
    if (name === undefined) throw this.#expected('a name or "*"');
    return { kind: 'name', name };
  }

  #inBrackets(): Selector {
    if (this.#symbol('*')) return { kind: 'all' };
    if (this.#take('?')) {
      this.#openFilters++;
      const test = this.#test();
      this.#openFilters--;
      return { kind: 'filter', test };
    }
    const name = this.#quoted();
    if (name !== undefined) return { kind: 'name', name };
    const start = this.#integer();
    if (this.#symbol(':')) {
      const end = this.#integer();
      return { kind: 'slice', start, end, step: (this.#symbol(':') ? this.#integer() : undefined) ?? 1 };
    }
    if (start === undefined) throw this.#expected('a quoted name, an index, a slice, "*" or "?"');
    return { kind: 'index', index: start };
  }

  #integer(): number | undefined {
    this.#skipSpaces();
    const digits = this.#match(INTEGER);
    return digits === undefined ? undefined : Number(digits);
  }

  #quoted(): string | undefined {
    const mark = this.#match(/['"]/y);
    if (!mark) return undefined;
    let text = '';
    while (!this.#take(mark)) {
      if (this.#at === this.#text.length) throw this.#expected(`a closing ${mark}`, '');
      text += this.#take('\\') ? this.#escaped() : this.#text[this.#at++];
    }
    return text;
  }

  #escaped(): string {
    const code = this.#match(ESCAPE);
    if (!code) throw this.#expected('an escape such as \\n or \\u00e9', '');
    return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (CONTROLS[code] ?? code);
  }

  #test(): Test {
    const all = (): Test => ({ kind: 'and', tests: this.#separated('&&', () => this.#simpleTest()) });
    return { kind: 'or', tests: this.#separated('||', all) };
  }

  #simpleTest(): Test {
    if (this.#symbol('!')) return { kind: 'not', test: this.#simpleTest() };
    if (this.#take('(')) {
      const test = this.#test();
      this.#close(')');
      return test;
    }
    const left = this.#operand();
    const compared = (operator: Operator): Test => ({ kind: 'comparison', left, operator, right: this.#operand() });
    if (this.#symbol('in')) {
      this.#close('[');
      const tests = this.#separated(',', () => compared('=='));
      this.#close(']');
      return { kind: 'or', tests };
    }
    const operator = this.#match(OPERATOR);
    if (operator) return compared(operator as Operator);
    if (left.kind === 'query' && /^[)\]&|,]?$/.test(this.#text.charAt(this.#at))) return left;
    throw this.#expected('a comparison');
  }

  #operand(): Operand {
    this.#skipSpaces();
    const from = this.#match(/[$@]/y);
    if (from) return { kind: 'query', from: from as Query['from'], segments: this.#segments() };
    const text = this.#quoted();
    if (text !== undefined) return { kind: 'literal', value: text };
    const scalar = this.#match(SCALAR);
    if (!scalar) throw this.#expected('a path or a value');
    return { kind: 'literal', value: /\d/.test(scalar) ? Number(scalar) : JSON.parse(scalar) };
  }
}

/** A path that is not set means the whole document. */
export function parsePath(path: string | undefined): Segment[] {
  if (!path) return [];
  if (path.length > MAX_LENGTH) throw new PathError(path, `is longer than ${MAX_LENGTH} characters`);
  return new Parser(path).whole();
}

/** The names and indexes that lead to the one place that the path means. */
export function parsePlace(path: string | undefined): (string | number)[] {
  return parsePath(path).map(({ descends, selectors: [only, ...others] }) => {
    const isSingle = !descends && others.length === 0;
    if (isSingle && only?.kind === 'name') return only.name;
    if (isSingle && only?.kind === 'index') return only.index;
    throw new PathError(path ?? '', 'must name one place to write to; use only names and indexes');
  });
}

/** What is wrong with the path, if anything, in words that read on from the name of its field. */
export function checkPath(path: string | undefined, use: 'read' | 'write' = 'read'): string | undefined {
  try {
    (use === 'write' ? parsePlace : parsePath)(path);
    return undefined;
  } catch (error) {
    if (error instanceof PathError) return error.reason;
    throw error;
  }
}
