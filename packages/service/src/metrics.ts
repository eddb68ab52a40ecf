import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';

export { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** A registry that also reports the process's CPU, memory and event loop. One per process. */
export function createProcessRegistry(): Registry {
  const registry = new Registry();
  // The default samples the event loop every 10 ms, which keeps an idle service awake.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 200 });
  return registry;
}

export type Labels = Readonly<Record<string, string>>;

export interface Sample {
  labels: Labels;
  value: number;
  /** Appended to the family's name: `_bucket`, `_sum` or `_count`. */
  suffix?: string;
}

export interface Family {
  name: string;
  help: string;
  type: 'counter' | 'gauge' | 'histogram';
}

const sources = new WeakMap<object, (() => Iterable<Sample>)[]>();

/**
 * Adds samples that are read at scrape time. prom-client builds a key on every labelled call, so a hot path counts in
 * plain numbers instead. Services that share a registry may each add samples to one family.
 */
export function collect(registry: Registry, family: Family, read: () => Iterable<Sample>): void {
  const existing = registry.getSingleMetric(family.name);
  const known = existing && sources.get(existing);
  if (known) return void known.push(read);

  const readers = [read];
  const values = () =>
    readers.flatMap((reader) =>
      Array.from(reader(), ({ labels, value, suffix = '' }) => ({ metricName: family.name + suffix, labels, value })),
    );
  const metric = { ...family, get: async () => ({ ...family, aggregator: 'sum', values: values() }), reset() {} };
  sources.set(metric, readers);
  // A registry needs only a name and `get`, but its type admits prom-client's own classes alone.
  registry.registerMetric(metric as unknown as Metric);
}

/** Prometheus's default buckets. */
const DEFAULT_BOUNDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

/** One series of a histogram in plain numbers, for use with `collect`. */
export class Distribution {
  count = 0;
  #sum = 0;
  readonly #bounds: readonly number[];
  readonly #buckets: number[];

  constructor(bounds: readonly number[] = DEFAULT_BOUNDS) {
    this.#bounds = bounds;
    this.#buckets = bounds.map(() => 0);
  }

  observe(value: number): void {
    this.count++;
    this.#sum += value;
    const index = this.#bounds.findIndex((bound) => value <= bound);
    if (index >= 0) this.#buckets[index] = (this.#buckets[index] ?? 0) + 1;
  }

  *samples(labels: Labels): Iterable<Sample> {
    let total = 0;
    for (const [index, bound] of this.#bounds.entries()) {
      total += this.#buckets[index] ?? 0;
      yield { suffix: '_bucket', labels: { ...labels, le: String(bound) }, value: total };
    }
    yield { suffix: '_bucket', labels: { ...labels, le: '+Inf' }, value: this.count };
    yield { suffix: '_sum', labels, value: this.#sum };
    yield { suffix: '_count', labels, value: this.count };
  }
}
