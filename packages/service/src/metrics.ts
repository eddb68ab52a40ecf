import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';
import { apiRequests } from './api-requests.ts';

export { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** A registry that also reports the process's CPU, memory, event loop and requests to Kubernetes. One per process. */
export function createProcessRegistry(): Registry {
  const registry = new Registry();
  // The default samples the event loop every 10 ms, which keeps an idle service awake.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 200 });
  const requests = { name: 'rest_client_requests_total', help: 'Requests to the API server', type: 'counter' } as const;
  collect(registry, requests, apiRequests);
  return registry;
}

export type Labels = Readonly<Record<string, string>>;

export interface Sample {
  labels: Labels;
  value: number;
  /** Appended to the family's name: `_bucket`, `_sum` or `_count`. */
  suffix?: string;
  /** A bucket's bound. It is apart, so that all the samples of one histogram can share their `labels`. */
  le?: string;
}

export interface Family {
  name: string;
  help: string;
  type: 'counter' | 'gauge' | 'histogram';
}

type Reader = () => Iterable<Sample>;

const sources = new WeakMap<object, Set<Reader>>();

/** Undefined for a metric that `collect` did not make. */
export function samplesOf(metric: object): Iterable<Sample> | undefined {
  const readers = sources.get(metric);
  return readers && [...readers].values().flatMap((read) => read());
}

/**
 * Adds samples that are read at scrape time, until `signal` aborts. prom-client builds a key on every labelled call, so
 * a hot path counts in plain numbers instead. Services that share a registry may each add samples to one family.
 *
 * Other work goes on between samples. So a large family is a generator, which walks a copy of its list of owners.
 */
export function collect(registry: Registry, family: Family, read: Reader, signal?: AbortSignal): void {
  if (signal?.aborted) return;
  const existing = registry.getSingleMetric(family.name);
  const readers = (existing && sources.get(existing)) ?? register(registry, family);
  readers.add(read);
  signal?.addEventListener('abort', () => readers.delete(read), { once: true });
}

function register(registry: Registry, family: Family): Set<Reader> {
  async function get() {
    const values = Array.from(samplesOf(metric) ?? [], ({ labels, le, value, suffix = '' }) => ({
      metricName: family.name + suffix,
      labels: le ? { ...labels, le } : labels,
      value,
    }));
    return { ...family, aggregator: 'sum', values };
  }
  const metric = { ...family, get, reset() {} };
  const readers = new Set<Reader>();
  sources.set(metric, readers);
  // A registry needs only a name and `get`, but its type admits prom-client's own classes alone.
  registry.registerMetric(metric as unknown as Metric);
  return readers;
}

/** One sample with no labels. */
export const single = (value: number): Sample[] => [{ labels: {}, value }];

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

  /** All of one moment, so that the buckets agree however slowly they are read. */
  samples(labels: Labels): Sample[] {
    let total = 0;
    const buckets = this.#bounds.map((bound, index) => {
      total += this.#buckets[index] ?? 0;
      return { suffix: '_bucket', labels, le: String(bound), value: total };
    });
    return [
      ...buckets,
      { suffix: '_bucket', labels, le: '+Inf', value: this.count },
      { suffix: '_sum', labels, value: this.#sum },
      { suffix: '_count', labels, value: this.count },
    ];
  }
}
