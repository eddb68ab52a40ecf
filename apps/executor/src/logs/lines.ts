import type { Readable } from 'node:stream';

export const MAX_LINE_BYTES = 16 * 1024;

/** Cuts bytes into lines of text. A longer line than the bound is cut short, and says so. */
export class LineSplitter {
  readonly #onLine: (line: string) => void;
  #pieces: Buffer[] = [];
  #length = 0;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      this.#keep(chunk.subarray(start, end));
      this.#emit();
      start = end + 1;
    }
    this.#keep(chunk.subarray(start));
  }

  end(): void {
    if (this.#length > 0) this.#emit();
  }

  #keep(piece: Buffer): void {
    const room = MAX_LINE_BYTES - this.#length;
    if (room > 0 && piece.length > 0) this.#pieces.push(piece.subarray(0, room));
    this.#length += piece.length;
  }

  #emit(): void {
    const text = Buffer.concat(this.#pieces).toString();
    const dropped = this.#length - MAX_LINE_BYTES;
    this.#pieces = [];
    this.#length = 0;
    this.#onLine(dropped > 0 ? `${text}… (${dropped} more bytes)` : text.replace(/\r$/, ''));
  }
}

/** A function that prints faster than this is made to wait, so that it cannot take the platform's CPU. */
const RATE = { windowMs: 100, lines: 5000, bytes: 4 * 1024 * 1024 };

export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let window = { startedAt: 0, lines: 0, bytes: 0 };
  const splitter = new LineSplitter((line) => {
    window.lines++;
    onLine(line);
  });
  stream.on('data', (chunk: Buffer) => {
    const now = performance.now();
    if (now - window.startedAt >= RATE.windowMs) window = { startedAt: now, lines: 0, bytes: 0 };
    window.bytes += chunk.length;
    splitter.write(chunk);
    const used = Math.max(window.lines / RATE.lines, window.bytes / RATE.bytes);
    if (used < 1) return;
    stream.pause();
    setTimeout(() => stream.resume(), window.startedAt + used * RATE.windowMs - now);
  });
  stream.on('close', () => splitter.end());
  stream.on('error', () => {});
}
