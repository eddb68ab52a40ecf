import { isRecord } from '@isomer/api';
import { PathError } from './error.ts';
import { parsePath } from './parse.ts';
import type { Operand, Operator, Segment, Selector, Test } from './syntax.ts';

/** Enough to search a document of a few hundred thousand values. */
const MAX_STEPS = 1_000_000;
const CHARACTERS_PER_STEP = 64;

export interface Match {
  found: boolean;
  /** Null if nothing was found. */
  value: unknown;
}

function isLess(left: unknown, right: unknown): boolean {
  if (typeof left === 'number' && typeof right === 'number') return left < right;
  return typeof left === 'string' && typeof right === 'string' && left < right;
}

/** `undefined` stands for a missing value. Objects and arrays are equal to nothing. */
function holds(left: unknown, operator: Operator, right: unknown): boolean {
  const isEqual = left === right && (left === null || typeof left !== 'object');
  if (operator === '!=') return !isEqual;
  if (isEqual) return operator.endsWith('=');
  return operator !== '==' && (operator.startsWith('<') ? isLess(left, right) : isLess(right, left));
}

function sliceOf(items: unknown[], { start, end, step }: Extract<Selector, { kind: 'slice' }>): unknown[] {
  const [least, most] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const within = (index: number) => Math.min(Math.max(index < 0 ? items.length + index : index, least), most);
  const first = start === undefined ? (step > 0 ? least : most) : within(start);
  const stop = end === undefined ? (step > 0 ? most : least) : within(end);
  const picked = [];
  for (let index = first; (stop - index) * step > 0; index += step) picked.push(items[index]);
  return picked;
}

/** Reads paths in one document. All its reads share one budget of steps. */
export class Reader {
  readonly #root: unknown;
  #path = '';
  #steps = 0;

  constructor(root: unknown) {
    this.#root = root;
  }

  read(path: string | undefined): Match {
    this.#path = path ?? '';
    let value: unknown = null;
    const found = this.#some(this.#root, parsePath(path), 0, (first) => {
      value = first ?? null;
      return true;
    });
    return { found, value };
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= MAX_STEPS) return;
    throw new PathError(this.#path, `takes more than ${MAX_STEPS} steps in this document; use fewer "..", "*" and "?"`);
  }

  /** Offers the matches in the document's order, until one is accepted. */
  #some(node: unknown, segments: Segment[], at: number, accepts: (match: unknown) => boolean): boolean {
    const segment = segments[at];
    if (!segment) return accepts(node);
    // A list in place of recursion, since a document may be deeper than the call stack.
    const pending = [node];
    while (pending.length > 0) {
      const parent = pending.pop();
      for (const selector of segment.selectors) {
        this.#spend(1);
        for (const child of this.#candidates(parent, selector)) {
          if (selector.kind === 'filter' && !this.#passes(child, selector.test)) continue;
          if (this.#some(child, segments, at + 1, accepts)) return true;
        }
      }
      if (segment.descends) for (const child of this.#childrenOf(parent).toReversed()) pending.push(child);
    }
    return false;
  }

  #childrenOf(node: unknown): unknown[] {
    const children = Array.isArray(node) ? node : isRecord(node) ? Object.values(node) : [];
    this.#spend(children.length);
    return children;
  }

  #candidates(node: unknown, selector: Selector): unknown[] {
    switch (selector.kind) {
      case 'name':
        return isRecord(node) && Object.hasOwn(node, selector.name) ? [node[selector.name]] : [];
      case 'index':
        return Array.isArray(node) && node.at(selector.index) !== undefined ? [node.at(selector.index)] : [];
      case 'slice':
        return Array.isArray(node) ? sliceOf(this.#childrenOf(node), selector) : [];
      default:
        return this.#childrenOf(node);
    }
  }

  #passes(node: unknown, test: Test): boolean {
    this.#spend(1);
    switch (test.kind) {
      case 'and':
        return test.tests.every((part) => this.#passes(node, part));
      case 'or':
        return test.tests.some((part) => this.#passes(node, part));
      case 'not':
        return !this.#passes(node, test.test);
      case 'query':
        return this.#some(test.from === '$' ? this.#root : node, test.segments, 0, () => true);
      case 'comparison': {
        const rights = this.#valuesOf(node, test.right);
        return this.#valuesOf(node, test.left).some((left) => {
          this.#spend(rights.length * (1 + (typeof left === 'string' ? left.length / CHARACTERS_PER_STEP : 0)));
          return rights.some((right) => holds(left, test.operator, right));
        });
      }
    }
  }

  #valuesOf(node: unknown, operand: Operand): unknown[] {
    if (operand.kind === 'literal') return [operand.value];
    const values: unknown[] = [];
    this.#some(operand.from === '$' ? this.#root : node, operand.segments, 0, (value) => {
      values.push(value);
      return false;
    });
    return values.length > 0 ? values : [undefined];
  }
}

/** The first match. Throws `INVALID_PATH` if the path is malformed or takes too many steps. */
export function readPath(path: string | undefined, document: unknown): Match {
  return new Reader(document).read(path);
}
