import type { Clock } from '@isomer/service';
import { describeError, PlatformError } from '@isomer/service';
import { type EventLog, LIMITS, type NewEvent } from '@isomer/statestore';
import { type Change, decode, encode, type RunEvent } from '../core/events.ts';
import { apply, type Bookmark, bookmarkBefore, skipTo } from '../core/fold.ts';
import { RECENT_EVENTS, type RecentEvent, recentEventOf } from '../core/projection.ts';
import { type RunState, UNSTARTED } from '../core/state.ts';
import { weightOf } from '../core/values.ts';

/** A batch ends with the event that reaches any of these. It then fits into an append, and other runs get their turn. */
const BATCH = { events: 256, bytes: 4 * 1024 * 1024, ms: 20 };
const PAGE_BYTES = 4 * 1024 * 1024;

function intact<T>(read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new PlatformError('HISTORY_CORRUPT', `The run's history cannot be read: ${describeError(cause)}`, {
      hint: 'Delete the run, and start a new one.',
      cause,
    });
  }
}

export async function* eventsOf(log: EventLog, stream: string, after = 0): AsyncGenerator<RunEvent> {
  for (let last = after; ; ) {
    const page = await log.read(stream, { after: last, maxBytes: PAGE_BYTES });
    for (const logged of page) yield intact(() => decode(logged));
    const bytes = page.reduce((sum, { payload }) => sum + payload.length, 0);
    if (page.length < LIMITS.pageSize && bytes < PAGE_BYTES) return;
    last += page.length;
  }
}

export async function firstEventOf(log: EventLog, stream: string): Promise<RunEvent | undefined> {
  const [first] = await log.read(stream, { limit: 1 });
  return first && intact(() => decode(first));
}

/** One reader's view of a run's log, and the only way to add to it. Its methods must not overlap. */
export class Journal {
  /** The last event seen, also while the state is not in memory. */
  head = 0;
  recent: RecentEvent[] = [];
  /** The log was as `state` shows it at some moment after this one. */
  confirmedAt = Number.NEGATIVE_INFINITY;
  /** Whether the last append stopped at the bound of a batch, so that there may be more to add. */
  wasCutShort = false;
  readonly #log: EventLog;
  readonly #stream: string;
  readonly #clock: Clock;
  readonly #onEvent: ((event: RunEvent) => void) | undefined;
  #state: RunState | undefined;
  #bookmark: Bookmark | undefined;
  #startBytes = 0;
  #startValues = 0;
  /** Of the events that `heldBytes` counts. */
  #values = 0;

  constructor(log: EventLog, stream: string, clock: Clock, onEvent?: (event: RunEvent) => void) {
    this.#log = log;
    this.#stream = stream;
    this.#clock = clock;
    this.#onEvent = onEvent;
  }

  get state(): RunState | undefined {
    return this.#state;
  }

  /** About how much JSON the state holds. */
  get heldBytes(): number {
    return (this.#state?.bytes ?? 0) - (this.#bookmark ? this.#bookmark.bytes - this.#startBytes : 0);
  }

  /** About how much memory the state takes. */
  get weight(): number {
    return weightOf(this.heldBytes, this.#values);
  }

  unload(): void {
    this.#state = undefined;
  }

  /** Catches up with the log. */
  async read(): Promise<RunState> {
    const began = this.#clock.now();
    let state = this.#state ?? (await this.#opening());
    this.#state = undefined;
    for await (const event of eventsOf(this.#log, this.#stream, state.seq)) state = this.#take(state, event);
    if (state.seq < this.head || state.seq === this.#bookmark?.seq) {
      this.#forget();
      return this.read();
    }
    this.confirmedAt = began;
    this.#state = state;
    return state;
  }

  /**
   * Appends, as one batch, what `next` gives for the state and then for each state that follows, unless the log has
   * grown since it was read. After a conflict or a rejection, only `read` can tell what the log holds.
   */
  async append(next: (state: RunState) => Change | undefined): Promise<RunEvent[] | 'conflict'> {
    const before = this.#state;
    if (!before) return 'conflict';
    const now = this.#clock.now();
    const events: RunEvent[] = [];
    const batch: NewEvent[] = [];
    this.wasCutShort = true;
    for (let state = before; events.length < BATCH.events && state.bytes - before.bytes < BATCH.bytes; ) {
      const change = next(state);
      if (!change) {
        this.wasCutShort = false;
        break;
      }
      const { event, stored } = encode(change, state.seq + 1, now);
      state = apply(state, event);
      events.push(event);
      batch.push(stored);
      if (this.#clock.now() - now >= BATCH.ms) break;
    }
    if (events.length === 0) return events;
    const { status, head } = await this.#log.append(this.#stream, batch, { expectedHead: before.seq });
    if (head < before.seq) this.#forget();
    if (status !== 'appended') return 'conflict';
    this.#state = events.reduce((state, event) => this.#take(state, event), before);
    this.confirmedAt = now;
    return events;
  }

  async #opening(): Promise<RunState> {
    const bookmark = this.#bookmark;
    const first = bookmark && (await firstEventOf(this.#log, this.#stream));
    return bookmark && first ? skipTo(bookmark, apply(UNSTARTED, first)) : UNSTARTED;
  }

  #take(before: RunState, event: RunEvent): RunState {
    const state = intact(() => apply(before, event));
    if (event.seq <= this.head) return state;
    this.head = event.seq;
    if (event.seq === 1) [this.#startBytes, this.#startValues] = [event.size, event.values];
    const bookmark = bookmarkBefore(event, before);
    this.#bookmark = bookmark ?? this.#bookmark;
    this.#values = (bookmark ? this.#startValues : this.#values) + event.values;
    this.recent = [...this.recent.slice(1 - RECENT_EVENTS), recentEventOf(event)];
    this.#onEvent?.(event);
    return state;
  }

  /** The log has become shorter: it was removed, or the database was restored. */
  #forget(): void {
    this.head = 0;
    this.#values = 0;
    this.recent = [];
    this.#state = undefined;
    this.#bookmark = undefined;
  }
}
