import { collect, Distribution, type Registry } from '@isomer/service';

export type Outcome = 'success' | 'conflict' | 'error' | 'terminal';

/** The latest queue of each name. A leader makes a new one for every term, and a scrape must not repeat a series. */
const published = new WeakMap<Registry, Map<string, { metrics: QueueMetrics; depth: () => number }>>();

/** The names are those of Go's controllers, so that existing dashboards work. */
export class QueueMetrics {
  readonly #duration = new Distribution();
  readonly #outcomes: Record<Outcome, number> = { success: 0, conflict: 0, error: 0, terminal: 0 };

  record(outcome: Outcome, seconds: number): void {
    this.#outcomes[outcome]++;
    this.#duration.observe(seconds);
  }

  publish(registry: Registry, name: string, depth: () => number): void {
    const queues = published.get(registry) ?? new Map();
    published.set(registry, queues);
    const earlier = queues.get(name);
    if (earlier) return void Object.assign(earlier, { metrics: this, depth });
    const latest = { metrics: this, depth };
    queues.set(name, latest);
    collect(registry, { name: 'workqueue_depth', help: 'Keys waiting for a worker', type: 'gauge' }, () => [
      { labels: { name }, value: latest.depth() },
    ]);
    collect(registry, { name: 'workqueue_work_duration_seconds', help: 'Time to reconcile', type: 'histogram' }, () =>
      latest.metrics.#duration.samples({ name }),
    );
    collect(registry, { name: 'controller_runtime_reconcile_total', help: 'Reconciliations', type: 'counter' }, () =>
      Object.entries(latest.metrics.#outcomes).map(([result, value]) => ({
        labels: { controller: name, result },
        value,
      })),
    );
  }
}
