// For families with labels whose values users choose, and whose owners hold no counts of their own.
import { type Clock, systemClock } from './clock.ts';
import { collect, Distribution, type Family, type Labels, type Registry, type Sample } from './metrics.ts';

/** What a label says when there is no room for its own value. */
export const OTHER = '(other)';
/** Of one family. */
export const MAX_SERIES = 5000;
/** A series that has not changed for so long is dropped if its family is full, or has no `exists` to ask. */
export const IDLE_SERIES_MS = 24 * 3_600_000;

export interface BoundedOptions<Label extends string> extends Omit<Family, 'type'> {
  registry: Registry;
  clock?: Clock | undefined;
  /** The labels that become `OTHER` past `MAX_SERIES`. */
  chosen: readonly NoInfer<Label>[];
  /** Asked at each scrape. A series whose owner has gone is dropped. */
  exists?: ((labels: Record<Label, string>) => boolean) | undefined;
}

class SeriesTable<Label extends string, Value> {
  readonly #options: BoundedOptions<Label>;
  readonly #clock: Clock;
  readonly #create: () => Value;
  readonly #series = new Map<string, { labels: Record<Label, string>; value: Value; usedAt: number }>();

  constructor(options: BoundedOptions<Label>, create: () => Value) {
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#create = create;
  }

  /** Labels must always come in the same order. */
  of(given: Record<Label, string>): Value {
    const keyOf = (labels: Labels) => JSON.stringify(Object.values(labels));
    const hasRoom = this.#series.size < MAX_SERIES || this.#series.has(keyOf(given));
    const labels = { ...given };
    if (!hasRoom) for (const name of this.#options.chosen) labels[name] = OTHER;
    const key = keyOf(labels);
    const value = this.#series.get(key)?.value ?? this.#create();
    this.#series.set(key, { labels, value, usedAt: this.#clock.now() });
    return value;
  }

  publish(type: Family['type'], samplesOf: (value: Value, labels: Labels) => Sample[]): void {
    const { registry, name, help, chosen, exists } = this.#options;
    collect(registry, { name, help, type }, () => {
      // Prometheus sees no rise in a series that comes back at 1, so a nightly job would never be counted.
      const keepsIdle = exists && this.#series.size < MAX_SERIES;
      const oldest = keepsIdle ? Number.NEGATIVE_INFINITY : this.#clock.now() - IDLE_SERIES_MS;
      for (const [key, { labels, usedAt }] of this.#series) {
        const isShared = chosen.every((label) => labels[label] === OTHER);
        if (usedAt < oldest || (!isShared && exists?.(labels) === false)) this.#series.delete(key);
      }
      return [...this.#series.values()].values().flatMap(({ labels, value }) => samplesOf(value, labels));
    });
  }
}

export class BoundedCounter<Label extends string> {
  readonly #table: SeriesTable<Label, { count: number }>;

  constructor(options: BoundedOptions<Label>) {
    this.#table = new SeriesTable(options, () => ({ count: 0 }));
    this.#table.publish('counter', ({ count }, labels) => [{ labels, value: count }]);
  }

  inc(labels: Record<Label, string>, by = 1): void {
    this.#table.of(labels).count += by;
  }
}

export class BoundedHistogram<Label extends string> {
  readonly #table: SeriesTable<Label, Distribution>;

  constructor(options: BoundedOptions<Label> & { buckets: readonly number[] }) {
    this.#table = new SeriesTable(options, () => new Distribution(options.buckets));
    this.#table.publish('histogram', (distribution, labels) => distribution.samples(labels));
  }

  observe(labels: Record<Label, string>, value: number): void {
    this.#table.of(labels).observe(value);
  }
}
