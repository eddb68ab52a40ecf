import { hash } from 'node:crypto';
import { describeError, type ServiceContext } from '@isomer/service';
import type { KeyValues } from '@isomer/statestore';
import type { Claim } from '../core/state.ts';

const SCOPE = { namespace: '', owner: 'workflow', keyspace: 'replicas' };
const LEAVING = ':leaving';
const BEATS_PER_LEASE = 4;
/** What the replicas' clocks may differ by. */
const SKEW_MS = 1000;

export interface ReplicasOptions extends Pick<ServiceContext, 'log' | 'clock'> {
  kv: KeyValues;
  /** 0 says that there is no other replica. */
  leaseMs: number;
  random(): number;
  /** After each heartbeat. `hasChanged` if some runs may have a new home, or hints may have been missed. */
  onBeat(hasChanged: boolean): void;
}

/**
 * Who else is at work, by heartbeats in the store. It only saves calls from being made twice: whatever it gets wrong,
 * the log stays right.
 */
export class Replicas {
  readonly self: string;
  readonly #startedAt: number;
  readonly #options: ReplicasOptions;
  readonly #stopping = new AbortController();
  #keys = new Set<string>();
  #homes: string[] = [];
  #beatAt = Number.NEGATIVE_INFINITY;
  #listedAt = Number.NEGATIVE_INFINITY;
  #patientUntil = 0;
  #isLeaving = false;
  #isInTrouble = false;
  #beats: Promise<void> = Promise.resolve();

  constructor(options: ReplicasOptions) {
    this.#options = options;
    this.self = options.random().toString(36).slice(2);
    this.#startedAt = options.clock.now();
    if (options.leaseMs === 0) this.#homes = [this.self];
  }

  /** Whether others can see this replica, so that they will respect its claims. */
  get mayClaim(): boolean {
    const { clock, leaseMs } = this.#options;
    return !this.#isLeaving && (leaseMs === 0 || clock.now() < this.#beatAt + leaseMs);
  }

  /** Each run has one replica that starts it, fires its timers and takes over its calls. Few move when one joins. */
  isHomeOf(key: string): boolean {
    if (this.#isLeaving || !this.#homes.includes(this.self)) return false;
    if (this.#homes.length === 1) return true;
    const rank = (replica: string) => hash('sha1', `${replica}/${key}`);
    const own = rank(this.self);
    return this.#homes.every((replica) => replica === this.self || rank(replica) < own);
  }

  isAbandoned({ by, at }: Claim): boolean {
    if (by === this.self) return false;
    // A claim made since is a rival's that should not exist. The two must not go on taking calls from each other.
    if (this.#options.leaseMs === 0) return at < this.#startedAt || at > this.#options.clock.now();
    // A replica that joined after the last list is not in it.
    return !this.#keys.has(by) && !this.#keys.has(by + LEAVING) && this.#listedAt > at + SKEW_MS;
  }

  /** It does not wait for the store. */
  start(): void {
    const { clock, leaseMs } = this.#options;
    if (leaseMs === 0) return;
    const { signal } = this.#stopping;
    void (async () => {
      while (!signal.aborted) {
        await this.#beatNext();
        await clock.sleep(leaseMs / BEATS_PER_LEASE, signal).catch(() => {});
      }
    })();
  }

  /** Others then take its runs, but leave it the calls that it has. */
  leave(): void {
    this.#isLeaving = true;
    if (this.#options.leaseMs > 0) void this.#beatNext();
  }

  async stop(): Promise<void> {
    const { kv, leaseMs } = this.#options;
    this.#stopping.abort();
    if (leaseMs === 0) return;
    await this.#beats;
    await Promise.allSettled([this.self, this.self + LEAVING].map((key) => kv.delete(SCOPE, key)));
  }

  #beatNext(): Promise<void> {
    const { log } = this.#options;
    this.#beats = this.#beats.then(() =>
      this.#beat().catch((error: unknown) => {
        if (!this.#isInTrouble) log.warn({ cause: describeError(error) }, 'cannot tell other replicas of this one');
        this.#isInTrouble = true;
      }),
    );
    return this.#beats;
  }

  async #beat(): Promise<void> {
    const { kv, clock, leaseMs, onBeat } = this.#options;
    const began = clock.now();
    const isLeaving = this.#isLeaving;
    await kv.set(SCOPE, isLeaving ? this.self + LEAVING : this.self, new Uint8Array(), { ttlMs: leaseMs });
    if (isLeaving) await kv.delete(SCOPE, this.self);
    const listed = new Set(await kv.list(SCOPE));
    // An outage of the store silences everyone. The others get time to be heard again.
    const wasAway = this.#isInTrouble || clock.now() > this.#beatAt + leaseMs / 2;
    if (wasAway) this.#patientUntil = clock.now() + leaseMs / 2;
    const keys = clock.now() < this.#patientUntil ? listed.union(this.#keys) : listed;
    const hasChanged = this.#isInTrouble || !this.mayClaim || keys.symmetricDifference(this.#keys).size > 0;
    this.#keys = keys;
    this.#homes = [...keys].filter((key) => !key.endsWith(LEAVING));
    this.#beatAt = began;
    this.#listedAt = began;
    this.#isInTrouble = false;
    onBeat(hasChanged);
  }
}
