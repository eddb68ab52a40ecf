import type { Lane, Leased, Queues, Settlement } from '../queues.ts';
import { type Clock, isUnavailable, systemClock } from '../store.ts';
import { FairShares, type Turn } from './fair-shares.ts';
import { Holding, type HoldingContext } from './holding.ts';

export interface ConsumerOptions {
  queues: Queues;
  queue: string;
  /**
   * Does the work, for as long as it takes: the lease is renewed meanwhile. `signal` aborts if the lease is lost or the
   * consumer is stopped. If it rejects, the attempt counts as cut short, and the message is delivered again.
   */
  handle(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement>;
  /**
   * The most messages in hand, each counting once for every 128 KiB begun; default 1,024. A namespace gets at most half
   * of what others leave free, and a lane half of that.
   */
  concurrency?: number | undefined;
  /** The most messages of one lane in hand. Asked before each lease. */
  capacityOf?: ((lane: Lane) => number) | undefined;
  /** Default 20 s, which is how long a crash can hold a message up. */
  leaseMs?: number | undefined;
  /** Default 1 s. */
  pollMs?: number | undefined;
  clock?: Clock | undefined;
  /** Hears of a handler's rejection, and once of each outage. */
  onError?: ((error: unknown) => void) | undefined;
}

export interface Consumer {
  /** Takes no more, and after `graceMs` aborts what is still running and hands it back, which may take 2 s more. */
  stop(graceMs?: number): Promise<void>;
}

/** Leaves most of a store's connections to its other users. */
const MAX_LEASING = 4;
/** SQLite writes a whole row to lease it, and the event loop stands still meanwhile. */
const MAX_LEASE_BYTES = 8 * 1024 * 1024;
/** A database or a handler that hangs must not hang a stop: the leases run out by themselves. */
const HAND_BACK_MS = 2000;

const keyOf = ({ namespace, lane }: Lane) => `${namespace}\0${lane}`;

class QueueConsumer implements Consumer {
  readonly #queue: string;
  readonly #context: HoldingContext;
  readonly #shares: FairShares;
  readonly #pollMs: number;
  readonly #holdings = new Set<Holding>();
  readonly #timers = new Set<() => void>();
  readonly #unwatch: () => void;
  readonly #idle = Promise.withResolvers<void>();
  /** Once after each poll, a lane's turn goes to messages that were cut short, or they would wait out its backlog. */
  #mayHaveLapsed = new Set<string>();
  #leasing = 0;
  #isPolling = false;
  #isPumpDue = false;
  #isStopping = false;
  #isStoreDown = false;
  #storeBackAt = Number.NEGATIVE_INFINITY;

  constructor(options: ConsumerOptions) {
    const { queues, queue, handle, clock = systemClock, leaseMs = 20_000, pollMs = 1000 } = options;
    const onError = (error: unknown) => {
      if (!this.#isInOutage || !isUnavailable(error)) options.onError?.(error);
      if (isUnavailable(error)) this.#isStoreDown = true;
    };
    this.#queue = queue;
    this.#context = { queues, clock, leaseMs, handle, onError };
    this.#shares = new FairShares(options.concurrency ?? 1024, options.capacityOf ?? (() => Number.POSITIVE_INFINITY));
    this.#pollMs = Math.min(pollMs, leaseMs / 4);
    this.#unwatch = queues.watch((lane) => lane.queue === queue && this.#wake(lane));
    this.#tick();
  }

  async stop(graceMs = 0): Promise<void> {
    this.#isStopping = true;
    this.#unwatch();
    const interrupt = () => {
      for (const holding of this.#holdings) holding.interrupt('The consumer is stopping.');
      this.#after(HAND_BACK_MS, this.#idle.resolve);
    };
    if (graceMs > 0) this.#after(graceMs, interrupt);
    else interrupt();
    this.#pumpSoon();
    await this.#idle.promise;
    for (const cancel of this.#timers) cancel();
  }

  /** It counts as going on for a quarter of a lease after the store has answered again. */
  get #isInOutage(): boolean {
    const { clock, leaseMs } = this.#context;
    return this.#isStoreDown || clock.now() - this.#storeBackAt < leaseMs / 4;
  }

  #after(ms: number, callback: () => void): void {
    const cancel = this.#context.clock.after(ms, () => {
      this.#timers.delete(cancel);
      callback();
    });
    this.#timers.add(cancel);
  }

  #tick(): void {
    for (const holding of this.#holdings) holding.renewIfDue();
    if (!this.#isPolling && !this.#isStopping) void this.#poll();
    this.#after(this.#pollMs, () => this.#tick());
  }

  async #poll(): Promise<void> {
    const { queues, clock, onError } = this.#context;
    const { marks } = this.#shares;
    this.#isPolling = true;
    try {
      const lanes = await queues.lanes(this.#queue);
      if (this.#isStoreDown) this.#storeBackAt = clock.now();
      this.#isStoreDown = false;
      this.#mayHaveLapsed = new Set(lanes.filter(({ dueAt }) => dueAt <= clock.now()).map(keyOf));
      for (const { dueAt, ...lane } of lanes) this.#wakeIn(dueAt - clock.now(), lane);
      this.#shares.keepMarkedSince(marks);
    } catch (error) {
      if (!this.#isStopping) onError(error);
    }
    this.#isPolling = false;
  }

  /** Anything further off is left to a later poll. */
  #wakeIn(ms: number, lane: Lane): void {
    if (ms <= 0) this.#wake(lane);
    // A timer may fire a moment before the clock agrees.
    else if (ms <= this.#pollMs && !this.#isStopping) this.#after(ms + 1, () => this.#wake(lane));
  }

  #wake(lane: Lane): void {
    this.#shares.markReady(lane);
    this.#pumpSoon();
  }

  #pumpSoon(): void {
    if (this.#isPumpDue) return;
    this.#isPumpDue = true;
    setImmediate(() => {
      this.#isPumpDue = false;
      if (this.#isStopping && this.#holdings.size + this.#leasing === 0) this.#idle.resolve();
      while (!this.#isStopping && !this.#isStoreDown && this.#leasing < MAX_LEASING) {
        const turn = this.#shares.nextTurn();
        if (!turn) return;
        void this.#take(turn);
      }
    });
  }

  async #take(turn: Turn): Promise<void> {
    const { queues, leaseMs, onError } = this.#context;
    // After an outage every lease has run out. Their holders get time to renew.
    const skipLapsed = this.#isInOutage;
    const onlyLapsed = !skipLapsed && this.#mayHaveLapsed.delete(keyOf(turn.lane));
    const options = { max: turn.max, maxBytes: MAX_LEASE_BYTES, forMs: leaseMs, skipLapsed, onlyLapsed };
    this.#leasing++;
    const leased = await queues.lease(turn.lane, options).catch((error) => {
      onError(error);
      return [];
    });
    const fitting = this.#shares.endTurn(turn, this.#isStopping ? [] : leased.map(({ size }) => size));
    for (const message of leased.slice(0, fitting)) void this.#hold(message, turn.lane);
    const handBack = (message: Leased) => queues.settle(message, { action: 'release', delayMs: 0 }).catch(onError);
    if (fitting < leased.length) await Promise.all(leased.slice(fitting).map(handBack));
    const isFull = leased.length === turn.max || leased.reduce((sum, { size }) => sum + size, 0) >= MAX_LEASE_BYTES;
    if (onlyLapsed && isFull) this.#mayHaveLapsed.add(keyOf(turn.lane));
    if (onlyLapsed || isFull) this.#shares.markReady(turn.lane);
    this.#leasing--;
    this.#pumpSoon();
  }

  async #hold(message: Leased, lane: Lane): Promise<void> {
    const holding = new Holding(message, this.#context);
    this.#holdings.add(holding);
    const settlement = await holding.run();
    this.#holdings.delete(holding);
    this.#shares.onFinished(lane, message.size);
    if (settlement && 'delayMs' in settlement) this.#wakeIn(settlement.delayMs, lane);
    this.#pumpSoon();
  }
}

/** Delivers each message at least once, fairly between namespaces and lanes, until it is stopped. */
export function consume(options: ConsumerOptions): Consumer {
  return new QueueConsumer(options);
}
