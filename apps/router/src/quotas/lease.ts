import type { Clock } from '@isomer/service';
import { type Ask, type Grant, LEASE_MS, type Ledger, type Limit, type Limits, NO_POSITION } from './ledger.ts';

const RENEW_MS = 2000;
const WHILE_CONTENDED_MS = 50;
/** The least time between two exchanges, whatever the traffic. */
const GAP_MS = 5;
/** Less than the ledger's own term, whose clock may run faster. */
const TRUSTED_MS = LEASE_MS - 1000;
/** With no call for this long, all is handed back and the exchanges stop. */
const IDLE_MS = 10_000;
const MIN_SPARE = 8;
const NEVER = Number.POSITIVE_INFINITY;

/** The calls that a lease is for. */
export interface Demand {
  readonly limits: Limits;
  readonly running: number;
  readonly waiting: number;
  /** Those started in the last second or two. */
  latest(): number;
  /** The lease has changed, or the ledger has gone. */
  onAnswer(): void;
}

/**
 * One router's part of one account's tokens and slots. Calls draw on it in memory, and it is topped up behind them. Its
 * clock must never go back.
 */
export class Lease {
  /** Of all leases, since the ledger would take a second one's asks for the same account as the first one's, resent. */
  static #serial = 0;
  /** The minute's tokens are all spent until then. */
  spentUntil = 0;
  /** The last answer gave less than was needed. */
  isShort = false;
  readonly #account: string;
  readonly #ledger: Ledger;
  readonly #demand: Demand;
  readonly #clock: Clock;
  readonly #unfollow: () => void;
  #tokens = 0;
  #slots = 0;
  /** What the ledger has down for this router. */
  #booked = { tokens: 0, slots: 0 };
  #refillBelow = 0;
  #trustedUntil = 0;
  #isContended = false;
  /** These three are since the last ask. */
  #spent = 0;
  #peak = 0;
  #refused = { callsPerMinute: 0, concurrentCalls: 0 };
  /** Sinks slowly, so that a lull does not cost the slots that the next burst needs. */
  #highWater = 0;
  #sankAt = 0;
  #usedAt = -NEVER;
  #askedAt = -NEVER;
  #dueAt = NEVER;
  #cancelTimer: (() => void) | undefined;
  #exchange: Promise<void> | undefined;
  #isClosed = false;

  constructor(account: string, ledger: Ledger, demand: Demand, clock: Clock) {
    this.#account = account;
    this.#ledger = ledger;
    this.#demand = demand;
    this.#clock = clock;
    this.#unfollow = ledger.follow(account, () => this.review());
  }

  /** How many calls it covers now. */
  room(limit: Limit, now: number): number {
    if (this.#demand.limits[limit] === undefined) return NEVER;
    if (now >= this.#trustedUntil) return 0;
    return limit === 'callsPerMinute' ? this.#tokens : this.#slots - this.#demand.running;
  }

  onStarted(now: number): void {
    this.#usedAt = now;
    this.#peak = Math.max(this.#peak, this.#demand.running);
    if (this.#demand.limits.callsPerMinute === undefined) return;
    this.#spent++;
    if (--this.#tokens < this.#refillBelow) this.#askIn(0);
  }

  onEnded(): void {
    if (this.#isContended && !this.#exchange && this.#owesSlots()) this.#askIn(0);
  }

  /** A call that it does not cover waits, or has been refused for want of `refusedFor`. */
  onLacking(now: number, refusedFor?: Limit): void {
    this.#usedAt = now;
    if (refusedFor) this.#refused[refusedFor]++;
    this.#askIn(this.isShort ? WHILE_CONTENDED_MS : 0);
  }

  /** Something has changed: the limits, the ledger's state, or what other routers need. */
  review(): void {
    if (!this.#ledger.isUp) this.#lose();
    else if (this.#hasStake()) this.#askIn(0);
  }

  /** Hands everything back. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelTimer?.();
    this.#unfollow();
    await this.#exchange;
    if (!this.#ledger.isUp || this.#askedAt === -NEVER) return;
    await this.#ledger.exchange(this.#account, {
      serial: ++Lease.#serial,
      spent: this.#spent,
      tokens: NO_POSITION,
      slots: NO_POSITION,
    });
  }

  #hasStake(): boolean {
    const { running, waiting, limits } = this.#demand;
    const counted = limits.concurrentCalls === undefined ? 0 : running;
    return this.isShort || this.#booked.tokens + this.#booked.slots + counted + waiting > 0;
  }

  #owesSlots(): boolean {
    return this.#booked.slots > this.#slots && this.#demand.running < this.#booked.slots;
  }

  #askIn(ms: number): void {
    const now = this.#clock.now();
    const dueAt = Math.max(now + ms, this.#askedAt + GAP_MS);
    if (dueAt >= this.#dueAt || this.#isClosed) return;
    this.#dueAt = dueAt;
    if (this.#exchange) return;
    this.#cancelTimer?.();
    if (dueAt <= now) this.#ask();
    else this.#cancelTimer = this.#clock.after(dueAt - now, () => this.#ask());
  }

  #ask(): void {
    this.#dueAt = NEVER;
    if (!this.#ledger.isUp) return;
    this.#askedAt = this.#clock.now();
    const ask = this.#nextAsk(this.#askedAt);
    // An ask whose answer never comes may have been granted in full.
    this.#book(ask, { tokens: ask.tokens.want, slots: ask.slots.want });
    this.#exchange = this.#ledger.exchange(this.#account, ask).then((grant) => {
      const wantedInMs = this.#dueAt - this.#clock.now();
      this.#exchange = undefined;
      this.#dueAt = NEVER;
      if (grant && this.#ledger.isUp) this.#take(ask, grant);
      else this.#lose();
      this.#askIn(Math.min(wantedInMs, this.#restMs()));
    });
  }

  #restMs(): number {
    if (this.#exchange) return NEVER;
    const owes = this.#owesSlots() || this.#booked.tokens > this.#tokens + this.#spent;
    if (this.#isContended) return owes ? 0 : WHILE_CONTENDED_MS;
    if (this.#demand.waiting > 0) return 0;
    return this.#hasStake() || this.#spent > 0 ? RENEW_MS : NEVER;
  }

  /** What is not wanted is given up here, before the ledger can give it to another. */
  #nextAsk(now: number): Ask {
    const { running, waiting, limits } = this.#demand;
    const busiest = Math.max(this.#peak, running + waiting);
    if (now - this.#sankAt >= RENEW_MS) [this.#highWater, this.#sankAt] = [this.#highWater >> 1, now];
    this.#highWater = Math.max(this.#highWater, busiest);
    const position = (limit: number, need: number, spare: number) => ({
      limit,
      need: Math.min(limit, need),
      want: Math.min(limit, need + (now - this.#usedAt < IDLE_MS ? Math.max(MIN_SPARE, spare) : 0)),
    });
    const { callsPerMinute = 0, concurrentCalls = 0 } = limits;
    const tokens = position(callsPerMinute, waiting + this.#refused.callsPerMinute, 3 * this.#demand.latest());
    const slots = position(concurrentCalls, busiest + this.#refused.concurrentCalls, this.#highWater);
    const isTrusted = now < this.#trustedUntil;
    this.#tokens = isTrusted ? Math.min(this.#tokens, tokens.want) : 0;
    this.#slots = isTrusted ? Math.min(this.#slots, slots.want) : 0;
    const ask = {
      serial: ++Lease.#serial,
      spent: this.#spent,
      tokens: { ...tokens, keep: this.#tokens },
      slots: { ...slots, keep: concurrentCalls && Math.max(this.#slots, running) },
    };
    this.#spent = this.#peak = this.#refillBelow = 0;
    this.#refused = { callsPerMinute: 0, concurrentCalls: 0 };
    return ask;
  }

  #book({ tokens, slots }: Ask, given: Pick<Grant, 'tokens' | 'slots'>): void {
    this.#booked = { tokens: Math.max(tokens.keep, given.tokens), slots: Math.max(slots.keep, given.slots) };
  }

  #take(ask: Ask, grant: Grant): void {
    const { tokens, slots } = ask;
    this.#tokens = Math.max(0, grant.tokens - this.#spent);
    this.#slots = grant.slots;
    this.#book(ask, grant);
    this.#refillBelow = grant.tokens >> 1;
    this.#trustedUntil = this.#askedAt + TRUSTED_MS;
    this.#isContended = grant.isContended;
    // The limit may have been raised while the answer was on its way.
    const isSpent = grant.spentForMs > 0 && tokens.limit === this.#demand.limits.callsPerMinute;
    this.spentUntil = isSpent ? this.#clock.now() + grant.spentForMs : 0;
    this.isShort = !isSpent && (grant.tokens < tokens.need || grant.slots < slots.need);
    this.#demand.onAnswer();
  }

  /** What is booked stays so, to be put right when the ledger is back. */
  #lose(): void {
    this.#tokens = this.#slots = this.#trustedUntil = this.spentUntil = 0;
    this.isShort = this.#isContended = false;
    this.#demand.onAnswer();
  }
}
