import { isLabelValue, isQualifiedName } from '@isomer/api';
import { badRequest } from '../status.ts';

export type Labels = Readonly<Record<string, string>>;
export type LabelTest = (labels: Labels) => boolean;

const WHOLE_NUMBER = /^\d+$/;
const TOKEN = /==|!=|[=!<>(),]|[^\s=!<>(),]+/g;
const SYMBOL = /^[=!<>(),]/;

class Parser {
  readonly #text: string;
  readonly #tokens: string[];
  #position = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = text.match(TOKEN) ?? [];
  }

  selector(): LabelTest[] {
    if (this.#tokens.length === 0) return [];
    const tests = [this.#requirement()];
    while (this.#take(',')) tests.push(this.#requirement());
    if (this.#next !== undefined) this.#fail('a comma');
    return tests;
  }

  get #next(): string | undefined {
    return this.#tokens[this.#position];
  }

  #take(token: string): boolean {
    if (this.#next !== token) return false;
    this.#position++;
    return true;
  }

  #fail(expected: string): never {
    const found = this.#next === undefined ? 'its end' : JSON.stringify(this.#next);
    throw badRequest(`invalid label selector ${JSON.stringify(this.#text)}: expected ${expected}, found ${found}`);
  }

  #word(isValid: (word: string) => boolean, expected: string): string {
    const word = this.#next;
    if (word === undefined || !isValid(word)) this.#fail(expected);
    this.#position++;
    return word;
  }

  #requirement(): LabelTest {
    const negated = this.#take('!');
    const key = this.#word(isQualifiedName, 'a label key');
    const test = negated ? (value: string | undefined) => value === undefined : this.#comparison();
    return (labels) => test(Object.hasOwn(labels, key) ? labels[key] : undefined);
  }

  #comparison(): (value: string | undefined) => boolean {
    if (this.#next === undefined || this.#next === ',') return (value) => value !== undefined;
    if (this.#take('=') || this.#take('==')) return oneOf([this.#value()], true);
    if (this.#take('!=')) return oneOf([this.#value()], false);
    if (this.#take('in')) return oneOf(this.#values(), true);
    if (this.#take('notin')) return oneOf(this.#values(), false);
    if (this.#take('>')) return this.#beyond(1);
    if (this.#take('<')) return this.#beyond(-1);
    return this.#fail('one of =, ==, !=, in, notin, >, <');
  }

  #beyond(side: 1 | -1): (value: string | undefined) => boolean {
    const bound = Number(this.#word((word) => WHOLE_NUMBER.test(word), 'a whole number'));
    return (value = '') => WHOLE_NUMBER.test(value) && Math.sign(Number(value) - bound) === side;
  }

  #value(): string {
    if (this.#next === undefined || SYMBOL.test(this.#next)) return '';
    return this.#word(isLabelValue, 'a label value');
  }

  #values(): string[] {
    if (!this.#take('(')) this.#fail('"("');
    const values = [this.#value()];
    while (this.#take(',')) values.push(this.#value());
    if (!this.#take(')')) this.#fail('")"');
    return values;
  }
}

function oneOf(values: readonly (string | undefined)[], wanted: boolean): (value: string | undefined) => boolean {
  return (value) => values.includes(value) === wanted;
}

/** The requirements of a selector such as `app=shop,tier in (web, api),!canary`. All must hold. */
export function parseLabelSelector(text: string): LabelTest[] {
  return new Parser(text).selector();
}
