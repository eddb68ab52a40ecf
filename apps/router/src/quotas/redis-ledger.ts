import { randomUUID } from 'node:crypto';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { Redis, RedisOptions } from 'ioredis';
import { type Ask, type Grant, type Ledger, NO_POSITION } from './ledger.ts';
import { LEDGER_SCRIPT, NOTICE_CHANNEL } from './ledger-script.ts';

const KEY_PREFIX = 'isomer:quota:';
const PROBE_MS = 1000;
/** A connection that owes an answer for this long is replaced. */
const SILENCE_MS = 3000;

export interface RedisLedgerOptions {
  url: string;
  patienceMs: number;
  clock: Clock;
  log: Logger;
}

type Scripted = Redis & { exchange(key: string, ask: string): Promise<string> };

/** It starts as down, and connects and reconnects by itself. Nothing is queued while Redis is away. */
export class RedisLedger implements Ledger {
  readonly patienceMs: number;
  readonly #options: RedisLedgerOptions;
  readonly #router = randomUUID();
  readonly #commands: Scripted;
  readonly #notices: Redis;
  readonly #listeners = new Map<string, () => void>();
  #state: 'starting' | 'up' | 'down' | 'closed' = 'starting';
  #probes = 0;
  #cancelProbe: (() => void) | undefined;

  /** A router without Redis does not load its client. */
  static async open(options: RedisLedgerOptions): Promise<RedisLedger> {
    const { default: ioredis } = await import('ioredis');
    const connection = {
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      connectTimeout: SILENCE_MS,
      socketTimeout: SILENCE_MS + options.patienceMs,
      disconnectTimeout: 0,
      retryStrategy: (tries: number) => Math.min(50 * tries, PROBE_MS),
      // After a failover, the old primary takes connections and refuses writes.
      reconnectOnError: (error: Error) => error.message.includes('READONLY'),
    } satisfies RedisOptions;
    return new RedisLedger(options, () => new ioredis.Redis(options.url, connection));
  }

  private constructor(options: RedisLedgerOptions, connect: () => Redis) {
    this.#options = options;
    this.patienceMs = options.patienceMs;
    this.#commands = connect() as Scripted;
    this.#commands.defineCommand('exchange', { numberOfKeys: 1, lua: LEDGER_SCRIPT });
    this.#notices = connect().on('message', (_channel: string, notice: string) => {
      const [sender, key = ''] = notice.split(' ');
      if (sender !== this.#router) this.#listeners.get(key)?.();
    });
    const both = [this.#commands, this.#notices];
    for (const connection of both) {
      connection.on('error', (error) => this.#become('down', error));
      connection.on('close', () => this.#become('down', new Error('the connection closed')));
      connection.on('ready', () => both.every(({ status }) => status === 'ready') && void this.#probe());
    }
  }

  get isUp(): boolean {
    return this.#state === 'up';
  }

  async exchange(account: string, ask: Ask): Promise<Grant | undefined> {
    const text = JSON.stringify({ ...ask, router: this.#router });
    const answer = await this.#unlessLate(this.#commands.exchange(KEY_PREFIX + account, text));
    return answer === undefined ? undefined : JSON.parse(answer);
  }

  follow(account: string, listener: () => void): () => void {
    const key = KEY_PREFIX + account;
    this.#listeners.set(key, listener);
    return () => this.#listeners.get(key) === listener && this.#listeners.delete(key);
  }

  close(): void {
    this.#state = 'closed';
    this.#cancelProbe?.();
    this.#commands.disconnect();
    this.#notices.disconnect();
  }

  /** It runs the script, since a Redis that is full or forbids scripts would still answer a ping. */
  async #probe(): Promise<void> {
    if (this.#state === 'closed') return;
    this.#cancelProbe?.();
    this.#cancelProbe = this.#options.clock.after(PROBE_MS, () => void this.#probe());
    const ask = { serial: ++this.#probes, spent: 0, tokens: NO_POSITION, slots: NO_POSITION };
    const answers = await Promise.all([
      this.exchange('probe', ask),
      this.#unlessLate(this.#notices.subscribe(NOTICE_CHANNEL)),
    ]);
    if (!answers.includes(undefined)) this.#become('up');
  }

  async #unlessLate<T>(command: Promise<T>): Promise<T | undefined> {
    const late = Promise.withResolvers<never>();
    // If it was this process that stalled, the answer is in the socket, and is read before an immediate runs.
    const cancel = this.#options.clock.after(this.patienceMs, () =>
      setImmediate(late.reject, new Error(`no answer within ${this.patienceMs} ms`)),
    );
    try {
      return await Promise.race([command, late.promise]);
    } catch (error) {
      this.#become('down', error);
      return undefined;
    } finally {
      cancel();
    }
  }

  #become(state: 'up' | 'down', cause?: unknown): void {
    if (this.#state === state || this.#state === 'closed') return;
    const { log } = this.#options;
    this.#state = state;
    if (state === 'up') log.info('quotas are shared through Redis');
    else log.warn({ cause: describeError(cause) }, 'Redis is away, so this router applies each quota by itself');
    for (const listener of this.#listeners.values()) listener();
  }
}
