import { ASYNC_QUEUE } from '@isomer/protocol/async-calls';
import { type Clock, Counter, Gauge, type Registry } from '@isomer/service';
import type { Queues } from '@isomer/statestore';

/** A scrape waits this long for the store, and then reports what was last known. */
const SCRAPE_MS = 1000;
/** A count reads every message, so it may keep the database busy for only a fiftieth of the time. */
const REST_FACTOR = 50;

/** Under Fission's names where it has them. The gauges are of the whole store, so every router reports the same. */
export class AsyncMetrics {
  readonly accepted: Counter<'outcome'>;
  readonly retries: Counter;
  readonly deaths: Counter<'reason'>;
  readonly destinations: Counter<'outcome'>;
  readonly #deliveries: Counter<'condition'>;
  readonly #queues: Queues;
  readonly #clock: Clock;
  #reading = { up: 0, depth: 0, dead: 0, oldestSeconds: 0 };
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
    this.destinations = counter('fission_async_destinations_total', 'Messages for destinations', 'outcome');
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
  }

  onDelivery(status: number): void {
    const failure = status === 0 ? 'transport_error' : `http_${Math.floor(status / 100)}xx`;
    this.#deliveries.inc({ condition: status >= 200 && status < 300 ? 'success' : failure });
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

  async #refresh(): Promise<void> {
    let countedFrom: number | undefined;
    try {
      const lanes = await this.#queues.lanes(ASYNC_QUEUE);
      countedFrom = this.#clock.now();
      const { live, dead } = await this.#queues.stats({ queue: ASYNC_QUEUE });
      const oldest = lanes.reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), countedFrom);
      this.#reading = {
        up: 1,
        depth: live.messages,
        dead: dead.messages,
        oldestSeconds: (countedFrom - oldest) / 1000,
      };
    } catch {
      this.#reading.up = 0;
    }
    const now = this.#clock.now();
    // A wait for a store that hangs is no work, and a rest after it would hide the store's return.
    this.#restUntil = now + Math.min((now - (countedFrom ?? now)) * REST_FACTOR, 120_000);
  }
}
