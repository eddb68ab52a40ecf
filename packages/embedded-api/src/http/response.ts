import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '@isomer/service';

/** A JSON response that is written no faster than its client reads. */
export class JsonStream {
  readonly #response: ServerResponse;
  readonly #clock: Clock;
  readonly #stalledMs: number;
  readonly #closed = new AbortController();

  constructor(response: ServerResponse, clock: Clock, stalledMs: number) {
    this.#response = response;
    this.#clock = clock;
    this.#stalledMs = stalledMs;
    if (response.destroyed) this.#closed.abort();
    response.once('close', () => this.#closed.abort());
    response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Resolves when more may be written, and never before other requests have had a turn. Drops a stalled client. */
  async write(text: string): Promise<void> {
    if (!this.closed.aborted && !this.#response.write(text)) {
      const cancel = this.#clock.after(this.#stalledMs, () => this.#response.destroy());
      // A failure to drain also closes the response, which is what callers look at.
      await once(this.#response, 'drain', { signal: this.closed }).catch(() => {});
      cancel();
    }
    await nextTurn();
  }

  end(text = ''): void {
    this.#response.end(text);
  }
}

export function jsonResponse(json: string, status = 200): Response {
  return new Response(json, { status, headers: { 'content-type': 'application/json' } });
}
