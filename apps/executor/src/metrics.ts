import type { FissionFunction, Stored } from '@isomer/api';
import { Counter, collect, Histogram, type Registry } from '@isomer/service';
import type { FleetBase } from './fleet/fleet-base.ts';

const labelNames = ['function_name', 'function_namespace'] as const;
type FunctionLabel = (typeof labelNames)[number];

const labelsOf = ({ metadata }: Stored<FissionFunction>) => ({
  function_name: metadata.name,
  function_namespace: metadata.namespace,
});

/** The executor's metrics, under Fission's names where it has them. */
export class ExecutorMetrics {
  readonly #starts: Counter<FunctionLabel>;
  readonly #startErrors: Counter<FunctionLabel>;
  readonly #running: Histogram<FunctionLabel>;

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
    collect(registry, { name: 'isomer_function_instances', help: 'Specialized instances', type: 'gauge' }, () =>
      [...fleets()]
        .filter(({ roster }) => !roster.isEmpty)
        .map(({ fn, roster }) => ({ labels: labelsOf(fn), value: roster.members().length })),
    );
  }

  coldStart(fn: Stored<FissionFunction>, succeeded: boolean): void {
    (succeeded ? this.#starts : this.#startErrors).inc(labelsOf(fn));
  }

  instanceEnded(fn: Stored<FissionFunction>, usedSeconds: number): void {
    this.#running.observe(labelsOf(fn), usedSeconds);
  }

  forget(fn: Stored<FissionFunction>): void {
    for (const metric of [this.#starts, this.#startErrors, this.#running]) metric.remove(labelsOf(fn));
  }
}
