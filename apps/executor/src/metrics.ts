import type { Runnable } from '@isomer/protocol/versions';
import { Counter, collect, Histogram, type Registry } from '@isomer/service';
import type { FleetBase } from './fleet/fleet-base.ts';

const labelNames = ['function_name', 'function_namespace', 'function_version'] as const;
type FunctionLabel = (typeof labelNames)[number];

const labelsOf = ({ metadata, version }: Runnable) => ({
  function_name: metadata.name,
  function_namespace: metadata.namespace,
  ...(version && { function_version: version.name }),
});

/** The executor's metrics, under Fission's names where it has them. */
export class ExecutorMetrics {
  readonly #starts: Counter<FunctionLabel>;
  readonly #startErrors: Counter<FunctionLabel>;
  readonly #running: Histogram<FunctionLabel>;
  readonly #provisionedStarts: Counter<FunctionLabel | 'outcome'>;
  readonly #transitions: Counter<FunctionLabel>;

  constructor(registry: Registry, fleets: () => Iterable<FleetBase>) {
    const shared = { labelNames, registers: [registry] };
    this.#starts = new Counter({
      ...shared,
      name: 'fission_function_cold_starts_total',
      help: 'Instances specialized',
    });
    this.#startErrors = new Counter({
      ...shared,
      name: 'fission_function_cold_start_errors_total',
      help: 'Instances that could not be specialized',
    });
    this.#running = new Histogram({
      ...shared,
      name: 'fission_function_running_seconds',
      help: "Time from an instance's start to its last use",
      buckets: Array.from({ length: 16 }, (_, index) => 2 ** index),
    });
    this.#provisionedStarts = new Counter({
      ...shared,
      labelNames: [...labelNames, 'outcome'],
      name: 'fission_provisioned_eager_specializations_total',
      help: 'Instances started for provisioned concurrency',
    });
    this.#transitions = new Counter({
      ...shared,
      name: 'fission_provisioned_window_transitions_total',
      help: 'Times that a window has changed the provisioned target',
    });
    for (const [field, help] of [
      ['target', 'Provisioned instances wanted now'],
      ['ready', 'Provisioned instances that are ready'],
    ] as const) {
      collect(registry, { name: `fission_provisioned_${field}`, help, type: 'gauge' }, () =>
        [...fleets()].flatMap(({ fn, provisioned }) =>
          provisioned ? { labels: labelsOf(fn), value: provisioned[field] } : [],
        ),
      );
    }
    collect(registry, { name: 'isomer_function_instances', help: 'Specialized instances', type: 'gauge' }, () =>
      [...fleets()]
        .filter(({ roster }) => !roster.isEmpty)
        .map(({ fn, roster }) => ({ labels: labelsOf(fn), value: roster.members().length })),
    );
  }

  coldStart(fn: Runnable, succeeded: boolean): void {
    (succeeded ? this.#starts : this.#startErrors).inc(labelsOf(fn));
  }

  provisionedStart(fn: Runnable, succeeded: boolean): void {
    this.#provisionedStarts.inc({ ...labelsOf(fn), outcome: succeeded ? 'success' : 'error' });
  }

  windowTransition(fn: Runnable): void {
    this.#transitions.inc(labelsOf(fn));
  }

  instanceEnded(fn: Runnable, usedSeconds: number): void {
    this.#running.observe(labelsOf(fn), usedSeconds);
  }

  forget(fn: Runnable): void {
    for (const metric of [this.#starts, this.#startErrors, this.#running, this.#transitions])
      metric.remove(labelsOf(fn));
    for (const outcome of ['success', 'error']) this.#provisionedStarts.remove({ ...labelsOf(fn), outcome });
  }
}
