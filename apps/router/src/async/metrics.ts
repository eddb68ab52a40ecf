import { ASYNC_QUEUE, egressQueue } from '@isomer/protocol/async-calls';
import { type Clock, Counter, Gauge, Histogram, type Registry } from '@isomer/service';
import type { Queues } from '@isomer/statestore';
import { EGRESS_TYPES } from './backlogs.ts';
import { isSuccess } from './verdict.ts';

/** A scrape waits this long for the store, and then reports what was last known. */
const SCRAPE_MS = 1000;
/** A count reads every message, so it may keep the database busy for only a fiftieth of the time. */
const REST_FACTOR = 50;
const WAIT_SECONDS = [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 3600];

interface Backlog {
  depth: number;
  dead: number;
  oldestSeconds: number;
}

/** Under Fission's names where it has them. The gauges are of the whole store, so every router reports the same. */
export class AsyncMetrics {
  readonly accepted: Counter<'outcome'>;
  readonly retries: Counter;
  readonly deaths: Counter<'reason'>;
  readonly #destinations: Counter<'outcome'>;
  readonly #depthCaps: Counter;
  readonly #waits: Histogram;
  readonly #deliveries: Counter<'condition'>;
  readonly #queues: Queues;
  readonly #clock: Clock;
  #reading = { up: 0, depth: 0, dead: 0, oldestSeconds: 0 };
  readonly #egress = new Map<string, Backlog>();
  #refreshed: Promise<void> | undefined;
  #restUntil = 0;

  constructor(registry: Registry, queues: Queues, clock: Clock) {
    this.#queues = queues;
    this.#clock = clock;
    const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
      new Counter({ name, help, labelNames, registers: [registry] });
    this.accepted = counter('isomer_async_requests_total', 'Asynchronous calls accepted or refused', 'outcome');
    this.retries = counter('fission_async_retries_total', 'Failed deliveries that will be tried again');
    this.deaths = counter('fission_async_dlq_total', 'Calls that became dead letters', 'reason');
    this.#depthCaps = counter('fission_async_depth_cap_total', 'Destinations left out of a chain that was too deep');
    this.#waits = new Histogram({
      name: 'isomer_async_wait_seconds',
      help: 'From when a call was accepted until its first delivery began',
      buckets: WAIT_SECONDS,
      registers: [registry],
    });
    this.#destinations = counter('fission_async_destinations_total', 'Messages for destinations', 'outcome');
    this.#deliveries = counter('fission_async_deliveries_total', 'Deliveries that ended', 'condition');

    const gauges = [
      ['isomer_statestore_up', 'Whether the state store answers', 'up'],
      ['fission_async_queue_depth', 'Calls that are queued or running', 'depth'],
      ['isomer_async_dead_letters', 'Calls that are dead letters', 'dead'],
      ['fission_async_oldest_age_seconds', 'How long the most overdue call has been due', 'oldestSeconds'],
    ] as const;
    for (const [name, help, field] of gauges) {
      const collect = async () => gauge.set((await this.#read())[field]);
      const gauge: Gauge = new Gauge({ name, help, registers: [registry], collect });
    }
    for (const [name, help, field] of [
      ['fission_eventing_egress_queue_depth', 'Messages on their way to a topic', 'depth'],
      ['fission_eventing_egress_oldest_age_seconds', 'How long the most overdue of them has been due', 'oldestSeconds'],
    ] as const) {
      const collect = async () => {
        await this.#read();
        for (const [mqType, backlog] of this.#egress) gauge.set({ mqType }, backlog[field]);
      };
      const gauge: Gauge = new Gauge({ name, help, labelNames: ['mqType'], registers: [registry], collect });
    }
  }

  onDestination(isEnqueued: boolean): void {
    this.#destinations.inc({ outcome: isEnqueued ? 'enqueued' : 'depth_capped' });
    if (!isEnqueued) this.#depthCaps.inc();
  }

  onFirstDelivery(waitedMs: number): void {
    this.#waits.observe(Math.max(0, waitedMs) / 1000);
  }

  onDelivery(status: number): void {
    const failure = status === 0 ? 'transport_error' : `http_${Math.floor(status / 100)}xx`;
    this.#deliveries.inc({ condition: isSuccess(status) ? 'success' : failure });
  }

  async #read() {
    if (this.#clock.now() >= this.#restUntil) {
      this.#restUntil = Number.POSITIVE_INFINITY;
      this.#refreshed = new Promise((resolve) => {
        const cancel = this.#clock.after(SCRAPE_MS, resolve);
        void this.#refresh().then(cancel).then(resolve);
      });
    }
    await this.#refreshed;
    return this.#reading;
  }

  async #backlogOf(queue: string, lanes: readonly { dueAt: number }[]): Promise<Backlog> {
    const now = this.#clock.now();
    const { live, dead } = await this.#queues.stats({ queue });
    const oldest = lanes.reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), now);
    return { depth: live.messages, dead: dead.messages, oldestSeconds: (now - oldest) / 1000 };
  }

  async #refresh(): Promise<void> {
    let countedFrom: number | undefined;
    try {
      const lanes = await this.#queues.lanes(ASYNC_QUEUE);
      countedFrom = this.#clock.now();
      const calls = await this.#backlogOf(ASYNC_QUEUE, lanes);
      for (const type of EGRESS_TYPES) {
        const queue = egressQueue(type);
        this.#egress.set(type, await this.#backlogOf(queue, await this.#queues.lanes(queue)));
      }
      this.#reading = { up: 1, ...calls };
    } catch {
      this.#reading.up = 0;
    }
    const now = this.#clock.now();
    // A wait for a store that hangs is no work, and a rest after it would hide the store's return.
    this.#restUntil = now + Math.min((now - (countedFrom ?? now)) * REST_FACTOR, 120_000);
  }
}
