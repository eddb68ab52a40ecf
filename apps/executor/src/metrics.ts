import type { Runnable } from '@isomer/protocol/versions';
import {
  BoundedHistogram,
  collect,
  Distribution,
  type Labels,
  type Registry,
  type Sample,
  type ServiceContext,
  single,
} from '@isomer/service';
import type { InstanceDriver, Pool } from './drivers/driver.ts';
import type { FleetBase } from './fleet/fleet-base.ts';
import type { PhaseTimes } from './fleet/start-timer.ts';
import { fleetKeyOf } from './versions/fleet-key.ts';

const START_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
const RUNNING_SECONDS = Array.from({ length: 16 }, (_, index) => 2 ** index);

const labelsOf = ({ metadata, version }: Runnable) => ({
  function_name: metadata.name,
  function_namespace: metadata.namespace,
  ...(version && { function_version: version.name }),
});

/** What has happened to one function or version. */
class Counts {
  readonly labels: Labels;
  starts = 0;
  startErrors = 0;
  rejections = 0;
  transitions = 0;
  readonly provisionedStarts = { success: 0, error: 0 };
  readonly running = new Distribution(RUNNING_SECONDS);

  constructor(fn: Runnable) {
    this.labels = labelsOf(fn);
  }
}

export interface ExecutorReadings {
  fleets(): Iterable<FleetBase>;
  pools(): Pool[];
  driver: Pick<InstanceDriver, 'readyPools'>;
  hasEnvironment(namespace: string, name: string): boolean;
  maxInstances: number;
}

/** The executor's metrics, under Fission's names where it has them. */
export class ExecutorMetrics {
  readonly #counts = new Map<string, Counts>();
  readonly #starts: BoundedHistogram<'function_namespace' | 'environment'>;
  readonly #phases: BoundedHistogram<'function_namespace' | 'environment' | 'phase'>;

  constructor({ registry, clock }: Pick<ServiceContext, 'registry' | 'clock'>, readings: ExecutorReadings) {
    // By environment: a histogram for each phase of each function would be most of a scrape.
    const starts = {
      ...{ registry, clock, buckets: START_SECONDS },
      chosen: ['function_namespace', 'environment'] as const,
      exists: (labels: { function_namespace: string; environment: string }) =>
        readings.hasEnvironment(labels.function_namespace, labels.environment),
    };
    this.#starts = new BoundedHistogram({
      ...starts,
      name: 'isomer_cold_start_seconds',
      help: 'From the decision to start an instance until it had loaded the function',
    });
    this.#phases = new BoundedHistogram<'function_namespace' | 'environment' | 'phase'>({
      ...starts,
      name: 'isomer_cold_start_phase_seconds',
      help: 'The parts of a cold start',
    });
    this.#collectCounts(registry);
    collectFleets(registry, readings);
    collectPools(registry, readings);
  }

  /** Without `times` if it failed. */
  coldStart(fn: Runnable, times: PhaseTimes | undefined): void {
    this.#of(fn)[times ? 'starts' : 'startErrors']++;
    if (!times) return;
    const labels = { function_namespace: fn.metadata.namespace, environment: fn.spec.environment?.name ?? '' };
    let total = 0;
    for (const [phase, seconds] of times) {
      this.#phases.observe({ ...labels, phase }, seconds);
      total += seconds;
    }
    this.#starts.observe(labels, total);
  }

  startRejected(fn: Runnable): void {
    this.#of(fn).rejections++;
  }

  provisionedStart(fn: Runnable, succeeded: boolean): void {
    this.#of(fn).provisionedStarts[succeeded ? 'success' : 'error']++;
  }

  windowTransition(fn: Runnable): void {
    this.#of(fn).transitions++;
  }

  instanceEnded(fn: Runnable, usedSeconds: number): void {
    this.#of(fn).running.observe(usedSeconds);
  }

  forget(fn: Runnable): void {
    this.#counts.delete(fleetKeyOf(fn));
  }

  #of(fn: Runnable): Counts {
    const counts = this.#counts.get(fleetKeyOf(fn)) ?? new Counts(fn);
    this.#counts.set(fleetKeyOf(fn), counts);
    return counts;
  }

  #collectCounts(registry: Registry): void {
    const each = (name: string, help: string, samplesOf: (counts: Counts) => Sample[]) =>
      collect(registry, { name, help, type: name.endsWith('_total') ? 'counter' : 'histogram' }, () =>
        [...this.#counts.values()].values().flatMap(samplesOf),
      );
    // Those that alerts watch are there from the first start, since Prometheus sees no rise in a series' first sample.
    for (const [name, help, field] of [
      ['fission_function_cold_starts_total', 'Instances specialized', 'starts'],
      ['fission_function_cold_start_errors_total', 'Instances that could not be specialized', 'startErrors'],
      ['fission_executor_specializations_rejected_total', 'Starts refused at a limit on instances', 'rejections'],
    ] as const) {
      each(name, help, (counts) => [{ labels: counts.labels, value: counts[field] }]);
    }
    each('fission_function_running_seconds', "Time from an instance's start to its last use", ({ labels, running }) =>
      running.count > 0 ? running.samples(labels) : [],
    );
    each(
      'fission_provisioned_eager_specializations_total',
      'Instances started for provisioned concurrency',
      ({ labels, provisionedStarts }) =>
        Object.entries(provisionedStarts).flatMap(([outcome, value]) =>
          value > 0 ? { labels: { ...labels, outcome }, value } : [],
        ),
    );
    each(
      'fission_provisioned_window_transitions_total',
      'Times that a window has changed the provisioned target',
      ({ labels, transitions }) => (transitions > 0 ? [{ labels, value: transitions }] : []),
    );
  }
}

function collectFleets(registry: Registry, { fleets, maxInstances }: ExecutorReadings): void {
  const each = (name: string, help: string, read: (fleet: FleetBase) => number | undefined) =>
    collect(registry, { name, help, type: 'gauge' }, function* () {
      for (const fleet of [...fleets()]) {
        const value = read(fleet);
        if (value !== undefined) yield { labels: labelsOf(fleet.fn), value };
      }
    });
  each('fission_provisioned_target', 'Provisioned instances wanted now', ({ provisioned }) => provisioned?.target);
  each('fission_provisioned_ready', 'Provisioned instances that are ready', ({ provisioned }) => provisioned?.ready);
  each('isomer_function_instances', 'Specialized instances', ({ roster }) =>
    roster.isEmpty ? undefined : roster.members().length,
  );
  collect(
    registry,
    { name: 'isomer_executor_instances_limit', help: 'Instances that all functions together may have', type: 'gauge' },
    () => single(maxInstances),
  );
}

/** An Environment has a pool for each memory size that its functions need, and these are added up. */
function collectPools(registry: Registry, { pools, driver }: ExecutorReadings): void {
  function byEnvironment(sized: Pool[]): Sample[] {
    const sums = new Map<string, Sample>();
    for (const { template, size } of sized) {
      const { namespace, name } = template.environment.metadata;
      const value = (sums.get(`${namespace}/${name}`)?.value ?? 0) + size;
      sums.set(`${namespace}/${name}`, { labels: { function_namespace: namespace, environment: name }, value });
    }
    return [...sums.values()];
  }
  collect(registry, { name: 'isomer_pool_size', help: 'Spare instances wanted', type: 'gauge' }, () =>
    byEnvironment(pools()),
  );
  collect(registry, { name: 'isomer_pool_ready', help: 'Spare instances that are ready', type: 'gauge' }, () =>
    byEnvironment([
      ...pools().map(({ template }) => ({ template, size: 0 })),
      ...driver.readyPools().map(({ template, ready }) => ({ template, size: ready })),
    ]),
  );
}
