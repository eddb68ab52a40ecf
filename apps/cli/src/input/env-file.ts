import { PlatformError } from '@isomer/service/errors';
import { lineAt, readTextFile } from './text.ts';

const BLANK_OR_COMMENT = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const NAME = /[^\S\n]*(?:export[^\S\n]+)?([A-Za-z_][\w.-]*)[^\S\n]*=/y;
const OPENING_QUOTE = /[^\S\n]*(["'`])/y;
const REST_OF_LINE = /([^\n]*)\n?/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** No message holds any of the file's text but a variable's name: the rest may be a secret. */
class EnvFileReader {
  readonly #text: string;
  readonly #file: string;
  #at = 0;

  constructor(text: string, file: string) {
    this.#text = text;
    this.#file = file;
  }

  *entries(): Iterable<[string, string]> {
    while (this.#at < this.#text.length) {
      if (this.#take(BLANK_OR_COMMENT) !== undefined) continue;
      const name = this.#take(NAME);
      if (name === undefined) {
        throw this.#problem(
          this.#at,
          'expected NAME=value.',
          'A name has letters, digits and "_"; a comment starts with "#"; a value of several lines needs quotes.',
        );
      }
      const quote = this.#take(OPENING_QUOTE);
      yield [name, quote ? this.#quoted(name, quote) : this.#bare(name)];
    }
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (!match) return undefined;
    this.#at = pattern.lastIndex;
    return match[1] ?? '';
  }

  #bare(name: string): string {
    const start = this.#at;
    const value = (this.#take(REST_OF_LINE) ?? '').replace(/\s#.*/s, '').trim();
    if (/^[“”„‘’].*[“”‘’]$/s.test(value)) {
      throw this.#problem(start, `the value of ${name} is in curly quotes.`, `Use straight quotes (" or ').`);
    }
    return value;
  }

  #quoted(name: string, quote: string): string {
    const start = this.#at;
    let end = start;
    while (end < this.#text.length && this.#text[end] !== quote) {
      end += quote === '"' && this.#text[end] === '\\' ? 2 : 1;
    }
    this.#at = end + 1;
    if (end >= this.#text.length || this.#take(BLANK_OR_COMMENT) === undefined) {
      throw this.#problem(
        start,
        `the quoted value of ${name} does not end with its closing ${quote}.`,
        'Close the quote; if the value itself holds that quote, wrap it in the other kind.',
      );
    }
    const raw = this.#text.slice(start, end);
    return quote === '"' ? raw.replace(/\\([nrt"\\$])/g, (_, letter: string) => ESCAPES[letter] ?? letter) : raw;
  }

  #problem(offset: number, message: string, hint: string): PlatformError {
    return new PlatformError('BAD_ENV_FILE', `${this.#file}:${lineAt(this.#text, offset)}: ${message}`, { hint });
  }
}

/** The variables of a `.env` file. `$NAME` is not expanded, and of two lines with one name the later wins. */
export function parseEnvFile(text: string, file: string): Map<string, string> {
  return new Map(new EnvFileReader(text, file).entries());
}

export async function readEnvFile(path: string): Promise<Map<string, string>> {
  return parseEnvFile(await readTextFile(path), path);
}
