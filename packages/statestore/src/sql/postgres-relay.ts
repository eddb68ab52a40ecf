import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from 'pg';
import type { Hint, Relay } from './engine.ts';
import { loadPg } from './postgres-pool.ts';
import type { Sockets } from './postgres-sockets.ts';

const CHANNEL = 'isomer_statestore';
/** Between two notifications. A consumer that was just woken finds whatever has come since. */
const GAP_MS = 10;
const RECONNECT_MS = 1000;
/** Any more are left to polling. */
const MAX_UNSENT = 1000;

/**
 * LISTEN and NOTIFY on one connection of its own. Hints go after the commit and not in it, because PostgreSQL makes
 * all transactions that notify commit one at a time.
 */
export class PostgresRelay implements Relay {
  readonly #dsn: string;
  readonly #sockets: Sockets;
  readonly #onError: (error: unknown) => void;
  readonly #origin = randomUUID();
  readonly #unsent = new Set<string>();
  readonly #closing = new AbortController();
  #listener: ((hint: Hint) => void) | undefined;
  #running: Promise<void> | undefined;
  #wake = () => {};

  constructor(dsn: string, sockets: Sockets, onError: (error: unknown) => void) {
    this.#dsn = dsn;
    this.#sockets = sockets;
    this.#onError = onError;
  }

  send(hint: Hint): void {
    if (this.#unsent.size < MAX_UNSENT) this.#unsent.add(JSON.stringify([this.#origin, hint]));
    this.#running ??= this.#run();
    this.#wake();
  }

  listen(listener: (hint: Hint) => void): void {
    this.#listener = listener;
    this.#running ??= this.#run();
    this.#wake();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#wake();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    const { pg, config } = await loadPg(this.#dsn, this.#sockets);
    let hasComplained = false;
    do {
      let client: Client | undefined;
      try {
        client = new pg.Client(config).on('error', () => {});
        await client.connect();
        hasComplained = false;
        await this.#serve(client);
      } catch (error) {
        if (!hasComplained && !signal.aborted) this.#onError(error);
        hasComplained = true;
      }
      await client?.end();
      await delay(RECONNECT_MS, undefined, { signal }).catch(() => {});
    } while (!signal.aborted);
  }

  /** Until the relay is closed and has sent all, or the connection breaks. */
  async #serve(client: Client): Promise<void> {
    let failure: Error | undefined;
    let isListening = false;
    client.on('notification', ({ payload }) => this.#hear(payload ?? ''));
    client.on('error', (error) => {
      failure = error;
      this.#wake();
    });
    while (!failure) {
      if (this.#listener && !isListening) {
        await client.query(`listen ${CHANNEL}`);
        isListening = true;
      } else if (this.#unsent.size > 0) {
        const payloads = [...this.#unsent];
        this.#unsent.clear();
        await client.query('select pg_notify($1, payload) from unnest($2::text[]) as payload', [CHANNEL, payloads]);
        await delay(GAP_MS);
      } else if (this.#closing.signal.aborted) return;
      else {
        const woken = Promise.withResolvers<void>();
        this.#wake = woken.resolve;
        await woken.promise;
      }
    }
    throw failure;
  }

  #hear(payload: string): void {
    try {
      const [origin, hint] = JSON.parse(payload) as [string, Hint];
      if (origin !== this.#origin && ('lane' in hint || 'stream' in hint)) this.#listener?.(hint);
    } catch {
      // Not one of ours.
    }
  }
}
