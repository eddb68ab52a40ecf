import { collect, Distribution, type Registry } from '@isomer/service';

export type Outcome = 'success' | 'conflict' | 'error' | 'terminal';

/** The names are those of Go's controllers, so that existing dashboards work. */
export class QueueMetrics {
  readonly #duration = new Distribution();
  readonly #outcomes: Record<Outcome, number> = { success: 0, conflict: 0, error: 0, terminal: 0 };

  record(outcome: Outcome, seconds: number): void {
    this.#outcomes[outcome]++;
    this.#duration.observe(seconds);
  }

  publish(registry: Registry, name: string, depth: () => number): void {
    collect(registry, { name: 'workqueue_depth', help: 'Keys waiting for a worker', type: 'gauge' }, () => [
      { labels: { name }, value: depth() },
    ]);
    collect(registry, { name: 'workqueue_work_duration_seconds', help: 'Time to reconcile', type: 'histogram' }, () =>
      this.#duration.samples({ name }),
    );
    collect(registry, { name: 'controller_runtime_reconcile_total', help: 'Reconciliations', type: 'counter' }, () =>
      Object.entries(this.#outcomes).map(([result, value]) => ({ labels: { controller: name, result }, value })),
    );
  }
}
