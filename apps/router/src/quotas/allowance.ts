import type { Clock } from '@isomer/service';
import { type Demand, Lease } from './lease.ts';
import type { Ledger, Limit, Limits } from './ledger.ts';
import { MinuteWindow } from './minute-window.ts';
import { steadyClock } from './steady-clock.ts';

/** Calls that may wait for the ledger's answer. */
const MAX_WAITING = 10_000;
/** Nobody knows when a slot will come free. */
const RETRY_MS = 1000;
const UNLIMITED = Number.POSITIVE_INFINITY;

export interface Denial {
  limit: Limit;
  retryInMs: number;
}

/** Undefined lets the call start, and it must then `leave`. */
export type Decision = Denial | undefined;

/**
 * Decides which of one tenant's calls may start on this router. It always holds them to the whole of each limit, which
 * is all there is to do while the ledger is away. While the ledger is up, a call must also be covered by the lease.
 */
export class Allowance implements Demand {
  limits: Limits = {};
  running = 0;
  readonly #ledger: Ledger | undefined;
  readonly #lease: Lease | undefined;
  readonly #clock: Clock;
  readonly #started = new MinuteWindow();
  #waiters: { since: number; decide(decision: Decision): void }[] = [];
  #isLimited = false;
  /** A call has waited in vain, so until the lease is no longer short, others are refused without waiting. */
  #isRefusing = false;
  #refusedAt = -UNLIMITED;

  constructor(account: string, ledger: Ledger | undefined, clock: Clock) {
    this.#ledger = ledger;
    this.#clock = steadyClock(clock);
    this.#lease = ledger && new Lease(account, ledger, this, this.#clock);
  }

  get waiting(): number {
    return this.#waiters.length;
  }

  latest(): number {
    return this.#started.latest(this.#clock.now());
  }

  /** In the last minute. */
  startedLately(): number {
    return this.#started.count(this.#clock.now());
  }

  /** Calls that are running count against the new limits. */
  setLimits({ callsPerMinute, concurrentCalls }: Limits): void {
    if (callsPerMinute === this.limits.callsPerMinute && concurrentCalls === this.limits.concurrentCalls) return;
    this.limits = { callsPerMinute, concurrentCalls };
    this.#isLimited = callsPerMinute !== undefined || concurrentCalls !== undefined;
    this.#isRefusing = false;
    if (this.#lease) this.#lease.spentUntil = 0;
    this.#lease?.review();
    this.#serveWaiters();
  }

  /** A promise only if the ledger has to be asked first. */
  enter(): Decision | Promise<Decision> {
    if (!this.#isLimited) return void this.running++;
    const now = this.#clock.now();
    const denial = this.#denial(now, this.waiting);
    if (denial) return denial;
    const lacking = this.#lacking(now);
    if (!lacking) return this.#start(now);
    if (this.#isRefusing || this.waiting >= MAX_WAITING) return this.#refuse(lacking, now);
    return new Promise((decide) => {
      this.#waiters.push({ since: now, decide });
      this.#lease?.onLacking(now);
    });
  }

  leave(): void {
    this.running--;
    if (!this.#isLimited) return;
    this.#serveWaiters();
    this.#lease?.onEnded();
  }

  /** How many more calls are worth trying now. */
  room(): number {
    if (!this.#isLimited) return UNLIMITED;
    const now = this.#clock.now();
    const { callsPerMinute = UNLIMITED, concurrentCalls = UNLIMITED } = this.limits;
    const own = Math.min(callsPerMinute - this.#started.count(now), concurrentCalls - this.running) - this.waiting;
    const lease = this.#liveLease();
    if (!lease || (now >= lease.spentUntil && now - this.#refusedAt >= RETRY_MS)) return Math.max(0, own);
    return Math.max(0, Math.min(own, lease.room('callsPerMinute', now), lease.room('concurrentCalls', now)));
  }

  onAnswer(): void {
    if (!this.#lease?.isShort) this.#isRefusing = false;
    this.#serveWaiters();
  }

  async close(): Promise<void> {
    const closed = this.#lease?.close();
    this.setLimits({});
    await closed;
  }

  #liveLease(): Lease | undefined {
    return this.#isLimited && this.#ledger?.isUp ? this.#lease : undefined;
  }

  /** What no answer from the ledger would change. */
  #denial(now: number, ahead: number): Decision {
    const { callsPerMinute, concurrentCalls = UNLIMITED } = this.limits;
    if (callsPerMinute !== undefined) {
      const spentForMs = (this.#liveLease()?.spentUntil ?? 0) - now;
      if (spentForMs > 0 || this.#started.count(now) + ahead >= callsPerMinute) {
        const retryInMs = Math.max(spentForMs, this.#started.msUntilBelow(callsPerMinute, now), RETRY_MS);
        return { limit: 'callsPerMinute', retryInMs };
      }
    }
    return this.running + ahead >= concurrentCalls ? { limit: 'concurrentCalls', retryInMs: RETRY_MS } : undefined;
  }

  #lacking(now: number): Limit | undefined {
    const lease = this.#liveLease();
    if (!lease) return undefined;
    if (lease.room('concurrentCalls', now) <= 0) return 'concurrentCalls';
    return lease.room('callsPerMinute', now) <= 0 ? 'callsPerMinute' : undefined;
  }

  #start(now: number): undefined {
    this.running++;
    if (this.limits.callsPerMinute !== undefined) this.#started.add(now);
    this.#liveLease()?.onStarted(now);
  }

  #refuse(limit: Limit, now: number): Denial {
    this.#refusedAt = now;
    this.#lease?.onLacking(now, limit);
    return { limit, retryInMs: RETRY_MS };
  }

  #serveWaiters(): void {
    for (let waiter = this.#waiters[0]; waiter; waiter = this.#waiters[0]) {
      const now = this.#clock.now();
      const denial = this.#denial(now, 0);
      const lacking = denial ? undefined : this.#lacking(now);
      const hasWaitedInVain = this.#lease?.isShort && now - waiter.since >= (this.#ledger?.patienceMs ?? 0);
      if (lacking && !hasWaitedInVain) return;
      this.#waiters.shift();
      if (lacking) this.#isRefusing = true;
      waiter.decide(denial ?? (lacking ? this.#refuse(lacking, now) : this.#start(now)));
    }
  }
}
