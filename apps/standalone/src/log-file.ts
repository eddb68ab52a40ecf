import { closeSync, fstatSync, mkdirSync, openSync, renameSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { logPaths } from './record.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** The newest lines of the log, for `isomer support dump`. They are written at once, so they outlast a crash. */
export class LogFile implements Disposable {
  readonly #paths: ReturnType<typeof logPaths>;
  readonly #maxBytes: number;
  #open: { descriptor: number; bytes: number } | undefined;

  constructor(dataDirectory: string, maxBytes = MAX_FILE_BYTES) {
    this.#paths = logPaths(dataDirectory);
    this.#maxBytes = maxBytes;
  }

  write(line: string): void {
    try {
      this.#open ??= this.#openCurrent();
      this.#open.bytes += writeSync(this.#open.descriptor, line);
      if (this.#open.bytes < this.#maxBytes) return;
      this[Symbol.dispose]();
      renameSync(this.#paths.current, this.#paths.previous);
    } catch {
      // A full disk costs this copy of a line, and the next one tries again. Standard error still has it.
    }
  }

  #openCurrent() {
    mkdirSync(dirname(this.#paths.current), { recursive: true, mode: 0o700 });
    const descriptor = openSync(this.#paths.current, 'a', 0o600);
    return { descriptor, bytes: fstatSync(descriptor).size };
  }

  [Symbol.dispose](): void {
    if (this.#open) closeSync(this.#open.descriptor);
    this.#open = undefined;
  }
}
