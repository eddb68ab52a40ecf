import { type CallDetail, type CallRecord, type CallSource, DEFAULT_MEMORY_MB } from '@isomer/protocol/usage';
import type { Instance } from '../queue/instance.ts';
import type { Target } from '../routes/function-table.ts';

/** What started a call. */
export type Origin = Pick<CallSource, 'trigger' | 'triggerName'>;

/** What a call may be waiting for its client to do. Both can hold at once. */
export const CLIENT = { upload: 1, download: 2 } as const;
type ClientWait = (typeof CLIENT)[keyof typeof CLIENT];

/** The most that one call has free for a cause that its tenant could bring about. */
export const MAX_FREE_MS = 300_000;
/** A function could be its own slow client, so free time beyond the first seconds has to be earned by moving bytes. */
const SLOW_CLIENT = { firstMs: 10_000, bytesPerSecond: 32 * 1024 };

/** How much of a call's time may be put down to its client. A function that calls is the tenant's own code. */
export function slowClientAllowanceMs(trigger: string, bytes: number): number {
  if (trigger === 'function') return 0;
  return Math.min(MAX_FREE_MS, SLOW_CLIENT.firstMs + (1000 * bytes) / SLOW_CLIENT.bytesPerSecond);
}

/**
 * One call's measurements, with times from `performance.now()`. It is apart from the call so that it can outlast the
 * answer without keeping the request, the response and their socket.
 */
export class Usage {
  readonly id: string;
  readonly target: Target;
  readonly origin: Origin;
  /** By the router's `Clock`. */
  readonly beganAt: number;
  /** In the meter's list; -1 once it has had its last record. */
  index = -1;
  /** The one that has the call, or had it to its end. */
  instance: Instance | undefined;
  /** 0 until there is an answer. */
  status = 0;
  bytesIn = 0;
  bytesOut = 0;
  detail: CallDetail | undefined;
  /** The runtime has said that work may go on after the answer. */
  mayLinger = false;
  /** When the answer ended, if the call is being followed beyond it. */
  answeredAt: number | undefined;
  readonly #arrivedAt: number;
  #startedAt = 0;
  #clientWaits = 0;
  #blockedSince = 0;
  #blockedMs = 0;
  #earlierMs: number | undefined;
  #version = '';
  #memoryMb = DEFAULT_MEMORY_MB;

  constructor(id: string, target: Target, origin: Origin, beganAt: number, arrivedAt: number) {
    this.id = id;
    this.target = target;
    this.origin = origin;
    this.beganAt = beganAt;
    this.#arrivedAt = arrivedAt;
  }

  get source(): CallSource {
    return this.target.sources.get(this.origin, this.#version);
  }

  get hasRecord(): boolean {
    return this.#earlierMs !== undefined;
  }

  /** No runtime lets work outlast this. */
  get timeoutAt(): number {
    return this.#startedAt + this.target.settings.timeoutSeconds * 1000;
  }

  /** The request is on the wire. */
  start(instance: Instance): void {
    this.instance = instance;
    this.#startedAt = performance.now();
    this.#blockedMs = 0;
    // A call's records add up only if they agree in these.
    if (this.hasRecord) return;
    this.#version = instance.address.revision ?? '';
    this.#memoryMb = instance.address.memoryMb || DEFAULT_MEMORY_MB;
  }

  /** The instance did not take the call after all. */
  unstart(): void {
    this.instance = undefined;
    if (!this.hasRecord) this.#version = '';
  }

  waitForClient(wait: ClientWait, isWaiting: boolean): void {
    const before = this.#clientWaits;
    this.#clientWaits = isWaiting ? before | wait : before & ~wait;
    if (before === 0 && this.#clientWaits !== 0) this.#blockedSince = performance.now();
    else if (before !== 0 && this.#clientWaits === 0) this.#blockedMs += performance.now() - this.#blockedSince;
  }

  runMsAt(now: number): number {
    if (!this.instance) return 0;
    const blockedMs = this.#blockedMs + (this.#clientWaits === 0 ? 0 : Math.max(0, now - this.#blockedSince));
    const freeMs =
      blockedMs && Math.min(blockedMs, slowClientAllowanceMs(this.origin.trigger, this.bytesIn + this.bytesOut));
    // An allowance that has grown does not undo what was recorded.
    return Math.max(Math.ceil(now - this.#startedAt - freeMs), this.#earlierMs ?? 1);
  }

  /** Fills in the state of the call at `now`. The next record will build on this one. */
  writeTo(record: CallRecord, now: number): void {
    const { instance } = this;
    record.id = this.id;
    record.waitMs = Math.round((instance ? this.#startedAt : now) - this.#arrivedAt);
    record.runMs = this.runMsAt(now);
    record.earlierMs = this.#earlierMs;
    record.memoryMb = this.#memoryMb;
    record.status = this.status;
    record.isCold = instance !== undefined && instance.knownSince > this.#arrivedAt;
    record.bytesIn = this.bytesIn;
    record.bytesOut = this.bytesOut;
    record.detail = this.detail;
    this.#earlierMs = record.runMs;
  }
}
