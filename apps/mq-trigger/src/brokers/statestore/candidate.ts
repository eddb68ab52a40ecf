import { randomUUID } from 'node:crypto';
import type { EventLog } from '@isomer/statestore';
import { type Cursor, positionAt, type StoredCursor } from '@isomer/topics';
import type { Binding } from '../../triggers/binding.ts';
import { CursorLease, type LeaseOptions } from './lease.ts';

/** A reader goes on with the old topic for a moment after an edit, so the new one starts this much earlier. */
const EDIT_NOTICE_MS = 2000;

/** One replica's attempts to become a trigger's reader. */
export class Candidate {
  readonly #binding: Binding;
  readonly #log: EventLog;
  readonly #options: LeaseOptions;
  readonly #holder = randomUUID();
  /** A lease runs out when we have watched it go unrenewed, so replicas need not agree on the time. */
  #watched: { version: number; since: number } | undefined;

  constructor(binding: Binding, log: EventLog, options: LeaseOptions) {
    this.#binding = binding;
    this.#log = log;
    this.#options = options;
  }

  async tryToLead(): Promise<CursorLease | undefined> {
    try {
      return await this.#tryToLead();
    } catch (error) {
      // While the store is away the holder cannot renew either, so it gets a whole lease afterwards.
      this.#watched = undefined;
      throw error;
    }
  }

  async #tryToLead(): Promise<CursorLease | undefined> {
    const { cursors, id, clock } = this.#options;
    const { generation } = this.#binding;
    const stored = await cursors.get(id);
    if (stored && !this.#isFree(stored)) return undefined;

    // These are from topics that the trigger had before or, if our copy of it is stale, has by now.
    const otherIds = (await cursors.list(id.namespace)).filter(
      ({ subscriber, topic }) => subscriber === id.subscriber && topic !== id.topic,
    );
    const others = (await Promise.all(otherIds.map((other) => cursors.get(other)))).flatMap(
      (found) => found?.cursor ?? [],
    );
    if (others.some((other) => other.generation > generation)) return undefined;

    const { seq, dropped } = stored?.cursor ?? { seq: await this.#firstPosition(others), dropped: 0 };
    const now = clock.now();
    const cursor = { seq, dropped, generation, wantedAt: now, holder: this.#holder };
    const version = await cursors.save(id, cursor, stored?.version ?? 0);
    if (version === undefined) return undefined;
    await Promise.all(otherIds.map((other) => cursors.remove(other)));
    return new CursorLease({ cursor, version }, now, this.#options);
  }

  #isFree({ cursor, version }: StoredCursor): boolean {
    const { clock, leaseMs } = this.#options;
    if (cursor.generation > this.#binding.generation) return false;
    if (cursor.holder === undefined || cursor.holder === this.#holder) return true;
    if (this.#watched?.version !== version) this.#watched = { version, since: clock.now() };
    return clock.now() - this.#watched.since >= leaseMs;
  }

  /** By time and not at the head, which would miss what was published before we heard of the trigger. */
  #firstPosition(earlier: readonly Cursor[]): Promise<number> {
    const since = Math.max(this.#binding.createdAt, ...earlier.map(({ wantedAt }) => wantedAt - EDIT_NOTICE_MS));
    return positionAt(this.#log, this.#options.id, since);
  }
}
