import type { LogEntry } from '../../../src/contract/index.ts';

export const MAX_LINES = 1000;

/** The newest lines, each once, though every reconnection sends them again. */
export class LogBuffer {
  readonly #lines = new Map<string, LogEntry>();

  add(line: LogEntry): void {
    // The sequence starts again with each executor.
    const key = `${line.time}/${line.sequence}`;
    if (!this.#lines.has(key)) this.#lines.set(key, line);
    for (const oldest of this.#lines.keys()) {
      if (this.#lines.size <= MAX_LINES) break;
      this.#lines.delete(oldest);
    }
  }

  get lines(): LogEntry[] {
    return [...this.#lines.values()];
  }
}
