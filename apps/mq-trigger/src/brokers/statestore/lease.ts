import type { Clock } from '@isomer/service';
import type { Cursor, CursorId, Cursors, StoredCursor } from '@isomer/topics';
import { Alarm } from '../alarm.ts';
import type { Signals } from '../broker.ts';

const RENEWALS_PER_LEASE = 5;
/** After this share of a lease without a renewal, its holder starts no call: another may be about to take over. */
const TRUSTED_SHARE = 2 / 3;
const RETRY_MS = 500;

export interface LeaseOptions {
  cursors: Cursors;
  id: CursorId;
  leaseMs: number;
  clock: Clock;
  /** The subscription's. */
  signals: Signals;
}

/**
 * A cursor that this replica has just taken. Every write is a compare-and-swap, so one that was taken over cannot move
 * it. Writes go on beside the deliveries, each with the latest position, and each renews the lease.
 */
export class CursorLease {
  /** The subscription's, which also abort when the lease is in doubt (`stopping`) or lost (both). */
  readonly signals: Signals;
  /** Why the last write failed, if it did. */
  failure: unknown;
  readonly #options: LeaseOptions;
  readonly #doubted = new AbortController();
  readonly #lost = new AbortController();
  readonly #alarm: Alarm;
  readonly #holder: string | undefined;
  readonly #writing: Promise<void>;
  #cursor: Cursor;
  #saved: StoredCursor;
  #cancelDoubt = () => {};

  constructor(taken: StoredCursor, takenAt: number, options: LeaseOptions) {
    const { stopping, cut } = options.signals;
    this.signals = {
      stopping: AbortSignal.any([stopping, this.#doubted.signal, this.#lost.signal]),
      cut: AbortSignal.any([cut, this.#lost.signal]),
    };
    this.#options = options;
    this.#alarm = new Alarm(options.clock);
    this.#saved = taken;
    this.#cursor = taken.cursor;
    this.#holder = taken.cursor.holder;
    this.#trustFrom(takenAt);
    this.#writing = this.#keepWriting();
  }

  get cursor(): Readonly<Cursor> {
    return this.#cursor;
  }

  moveTo(seq: number, dropped = 0): void {
    this.#cursor = { ...this.#cursor, seq, dropped: this.#cursor.dropped + dropped };
    this.#alarm.ring();
  }

  /** Lets another replica take over at once. A position that is not yet saved is worth waiting for, until `cut`. */
  release(): Promise<void> {
    this.#cursor = { ...this.#cursor, holder: undefined };
    this.#alarm.ring();
    return this.#writing;
  }

  async #keepWriting(): Promise<void> {
    const renewMs = this.#options.leaseMs / RENEWALS_PER_LEASE;
    while (this.#saved.cursor.holder !== undefined && !this.#lost.signal.aborted) {
      await this.#alarm.wait(this.failure ? Math.min(RETRY_MS, renewMs) : renewMs);
      const isLast = this.#cursor.holder === undefined;
      try {
        await this.#write();
        this.failure = undefined;
      } catch (error) {
        this.failure = error;
        if (isLast && (this.signals.cut.aborted || this.#saved.cursor.seq === this.#cursor.seq)) break;
      }
    }
    this.#cancelDoubt();
  }

  async #write(): Promise<void> {
    const { cursors, id, clock, signals } = this.#options;
    const startedAt = clock.now();
    if (!signals.stopping.aborted) this.#cursor = { ...this.#cursor, wantedAt: startedAt };
    const cursor = this.#cursor;
    const version = await cursors.save(id, cursor, this.#saved.version);
    if (version !== undefined) {
      this.#saved = { cursor, version };
      return this.#trustFrom(startedAt);
    }
    // A write that seemed to fail may have landed, and then the conflict is with ourselves.
    const stored = await cursors.get(id);
    if (!stored || stored.cursor.holder !== this.#holder) return this.#lost.abort();
    this.#saved = stored;
    this.#alarm.ring();
  }

  #trustFrom(time: number): void {
    const { clock, leaseMs } = this.#options;
    this.#cancelDoubt();
    this.#cancelDoubt = clock.after(Math.max(time + leaseMs * TRUSTED_SHARE - clock.now(), 0), () =>
      this.#doubted.abort(),
    );
  }
}
