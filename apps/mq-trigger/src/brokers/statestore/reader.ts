import { type Clock, describeError, type Logger } from '@isomer/service';
import type { EventLog, LoggedEvent, StreamInfo } from '@isomer/statestore';
import { traceOfEvent } from '@isomer/topics';
import { withTrace } from '../../delivery/tracing.ts';
import type { Metrics } from '../../metrics.ts';
import type { Alarm } from '../alarm.ts';
import type { Obstacle, Subscriber } from '../broker.ts';
import type { CursorLease } from './lease.ts';

/** What one trigger holds in memory. */
const PAGE = { limit: 64, maxBytes: 1024 * 1024 };
/** For when the store fails to tell of an append. */
const POLL_MS = 2000;

export const storeObstacle = (error: unknown): Obstacle => ({
  reason: 'StoreUnavailable',
  message: `The state store cannot be used: ${describeError(error)}`,
});

export interface ReaderOptions {
  events: EventLog;
  stream: string;
  lease: CursorLease;
  subscriber: Subscriber;
  /** Rings when the stream grows. */
  alarm: Alarm;
  clock: Clock;
  log: Logger;
  metrics: Metrics;
}

/** Hands a topic's events over, in order, for as long as one lease is good. */
export class Reader {
  readonly #options: ReaderOptions;
  #info: Pick<StreamInfo, 'head' | 'trimmed'> = { head: 0, trimmed: 0 };
  /** The last event in memory, where retention cannot reach it. */
  #fetched = 0;
  #failure: unknown;

  constructor(options: ReaderOptions) {
    this.#options = options;
  }

  async run(): Promise<void> {
    const { lease, alarm, subscriber } = this.#options;
    const { stopping } = lease.signals;
    while (!stopping.aborted) {
      if (subscriber.memory?.hasRoom === false) {
        await subscriber.memory.room(stopping).catch(() => {});
        continue;
      }
      const page = await this.#nextPage().catch((error) => {
        this.#failure = error;
        return [];
      });
      this.#report();
      await (page.length > 0 ? this.#deliver(page) : alarm.wait(POLL_MS, stopping));
    }
  }

  async #nextPage(): Promise<LoggedEvent[]> {
    const { events, stream, lease } = this.#options;
    await this.#look();
    // The stream was removed, and has started again.
    if (this.#info.head < lease.cursor.seq) lease.moveTo(0);
    this.#skipTo(this.#info.trimmed);
    const after = lease.cursor.seq;
    const page = this.#info.head > after ? await events.read(stream, { after, ...PAGE }) : [];
    if (page[0]) this.#skipTo(page[0].seq - 1);
    this.#fetched = lease.cursor.seq + page.length;
    return page;
  }

  async #deliver(page: readonly LoggedEvent[]): Promise<void> {
    const { lease, subscriber, clock } = this.#options;
    const done = new AbortController();
    // One event can take days, and meanwhile the backlog and its losses must still show.
    const watching = (async () => {
      for (;;) {
        await clock.sleep(POLL_MS, done.signal);
        await this.#look().catch((error) => {
          this.#failure = error;
        });
        this.#report();
      }
    })().catch(() => {});
    const size = page.reduce((sum, { payload }) => sum + payload.length, 0);
    subscriber.memory?.add(size);
    try {
      for (const event of page) {
        const { seq, type, payload } = event;
        if (lease.signals.stopping.aborted) return;
        const message = { partition: '0', offset: String(seq), contentType: type || undefined, payload };
        await subscriber.handle(withTrace(message, traceOfEvent(event)), lease.signals);
        lease.moveTo(seq);
      }
    } catch (error) {
      if (!lease.signals.stopping.aborted) throw error;
    } finally {
      subscriber.memory?.add(-size);
      done.abort();
      await watching;
    }
  }

  async #look(): Promise<void> {
    this.#info = await this.#options.events.info(this.#options.stream);
    this.#failure = undefined;
  }

  #skipTo(seq: number): void {
    const { lease, metrics, log } = this.#options;
    const dropped = seq - lease.cursor.seq;
    if (dropped <= 0) return;
    lease.moveTo(seq, dropped);
    metrics.gaps.inc(dropped);
    log.warn({ dropped }, 'retention removed events before the trigger read them');
  }

  #report(): void {
    const { lease, subscriber } = this.#options;
    const { seq, dropped } = lease.cursor;
    const { head, trimmed } = this.#info;
    const gone = Math.max(trimmed - Math.max(seq, this.#fetched), 0);
    const failure = this.#failure ?? lease.failure;
    subscriber.report({
      isReading: true,
      obstacle: failure ? storeObstacle(failure) : undefined,
      lag: { 0: Math.max(head - seq - gone, 0) },
      dropped: dropped + gone,
    });
  }
}
