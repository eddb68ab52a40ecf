import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describeError } from '@isomer/service/errors';
import { printable } from './printable.ts';

export interface Streams {
  stdin: Readable & { isTTY?: boolean };
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable;
}

const NEWLINE = 0x0a;

async function* asPrintable(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let last = '\n';
  for await (const chunk of chunks) {
    last = printable(decoder.decode(chunk, { stream: true }));
    yield last;
  }
  if (!last.endsWith('\n')) yield '\n';
}

/** Results go to standard output and everything else to standard error, with control codes spelled out. */
export class Terminal {
  /** 0: only warnings and errors. 1: progress too. 2: stacks too. */
  verbosity = 1;
  /** How the user starts this program. */
  readonly program: string;
  readonly #streams: Streams;
  /** Copied bytes ended with no line break. Where both outputs go to one log, a note would run on from them. */
  #midLine = false;

  constructor(streams: Streams, program = 'isomer') {
    this.#streams = streams;
    this.program = program;
  }

  /** For text that is already safe. */
  write(text: string): void {
    this.#streams.stdout.write(text);
  }

  result(text: string): void {
    this.write(`${printable(text)}\n`);
  }

  /** Copies bytes to standard output: exactly, unless it is a terminal. */
  async copy(source: AsyncIterable<Uint8Array>): Promise<void> {
    const { stdout } = this.#streams;
    await pipeline(stdout.isTTY ? asPrintable(source) : this.#noting(source), stdout, { end: false });
  }

  async *#noting(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      if (chunk.length > 0) this.#midLine = chunk.at(-1) !== NEWLINE;
      yield chunk;
    }
  }

  /** Standard error, at any verbosity. A command in backquotes is spelled as this user has to type it. */
  note(text: string): void {
    if (this.#midLine) this.#streams.stderr.write('\n');
    this.#midLine = false;
    this.#streams.stderr.write(`${printable(text.replaceAll('`isomer ', () => `\`${this.program} `))}\n`);
  }

  progress(text: string): void {
    if (this.verbosity >= 1) this.note(text);
  }

  warn(text: string): void {
    this.note(`warning: ${text}`);
  }

  fail(error: unknown): void {
    this.note(`error: ${describeError(error)}`);
    if (this.verbosity < 2) return;
    for (let cause = error; Error.isError(cause); cause = cause.cause) this.note(cause.stack ?? '');
  }
}
