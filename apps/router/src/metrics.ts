import { Counter, collect, HttpMetrics, type Labels, type Registry, type Sample, single } from '@isomer/service';
import type { CallEntry } from './call-counts.ts';
import type { QueueContext } from './queue/function-queue.ts';
import type { FunctionTable, Target } from './routes/function-table.ts';

function functionLabels({ resource: { metadata, version } }: Target): Labels {
  const labels = { function_name: metadata.name, function_namespace: metadata.namespace };
  return version ? { ...labels, function_version: version.name } : labels;
}

export interface RouterReadings {
  functions: FunctionTable;
  queues: Required<Pick<QueueContext, 'room' | 'totals' | 'executor'>>;
  publicRoutes(): number;
}

/** The router's metrics, under Fission's names where it has them. */
export class RouterMetrics {
  readonly http: HttpMetrics;
  readonly failures: Counter<'component' | 'reason'>;
  readonly routeApplies: Counter<'result'>;

  constructor(registry: Registry, readings: RouterReadings) {
    const { functions, publicRoutes } = readings;
    this.http = new HttpMetrics(registry, 'router');
    this.failures = new Counter({
      name: 'fission_invocation_failures_total',
      help: 'Calls that the platform failed',
      labelNames: ['component', 'reason'],
      registers: [registry],
    });
    this.routeApplies = new Counter({
      name: 'fission_router_route_table_applies_total',
      help: 'Trigger changes applied to the route table',
      labelNames: ['result'],
      registers: [registry],
    });
    collect(registry, { name: 'fission_router_routes', help: 'Routes being served', type: 'gauge' }, () => [
      { labels: { listener: 'public' }, value: publicRoutes() },
      { labels: { listener: 'internal' }, value: functions.size },
    ]);
    collectFunctions(registry, functions);
    collectTotals(registry, readings);
  }
}

const counter = (name: string, help: string) => ({ name, help, type: 'counter' }) as const;
const gauge = (name: string, help: string) => ({ name, help, type: 'gauge' }) as const;
const histogram = (name: string, help: string) => ({ name, help, type: 'histogram' }) as const;

function collectFunctions(registry: Registry, functions: FunctionTable): void {
  const each = (family: Parameters<typeof collect>[1], samplesOf: (target: Target) => Sample[]) =>
    collect(registry, family, () => [...functions.values()].values().flatMap(samplesOf));
  const calls = (samplesOf: (entry: CallEntry, labels: Labels) => Sample[]) => (target: Target) =>
    target.series.entries().flatMap((entry) => samplesOf(entry, { ...functionLabels(target), ...entry.labels }));
  const one = (target: Target, value: number, isShown: boolean) =>
    isShown ? [{ labels: functionLabels(target), value }] : [];
  const level = (target: Target, value: number) => one(target, value, value + target.queue.slots.instanceCount > 0);

  each(
    counter('fission_function_calls_total', 'Calls'),
    calls(({ times }, labels) => [{ labels, value: times.count }]),
  );
  each(
    counter('fission_function_errors_total', 'Calls with status 400 or above'),
    calls(({ times, isError }, labels) => (isError ? [{ labels, value: times.count }] : [])),
  );
  each(
    histogram('fission_function_overhead_seconds', 'Time to response headers'),
    calls(({ times }, labels) => times.samples(labels)),
  );
  each(gauge('isomer_router_calls_waiting', 'Calls waiting now'), (target) => level(target, target.queue.waiting));
  each(gauge('isomer_router_calls_running', 'Calls running now'), (target) =>
    level(target, target.queue.slots.running),
  );
  each(
    histogram('isomer_router_queue_wait_seconds', 'How long calls that found no free slot waited for one'),
    (target) => target.queue.waits?.samples(functionLabels(target)) ?? [],
  );
  each(counter('fission_router_sticky_requests_total', 'Calls to a sticky function that had their key'), (target) =>
    one(target, target.queue.keyedCalls, target.queue.isSticky),
  );
  each(counter('fission_router_sticky_key_missing_total', 'Calls to a sticky function that had no key'), (target) =>
    one(target, target.queue.unkeyedCalls, target.queue.isSticky),
  );
}

function collectTotals(registry: Registry, { functions, queues: { room, totals, executor } }: RouterReadings): void {
  const places = room.free;
  const cache = 'fission_router_endpointcache';
  const values = [
    [gauge('isomer_router_waiting_limit', 'Calls that may wait, of all functions together'), () => places],
    [gauge('isomer_router_executor_linked', '1 while the link is up'), () => Number(executor.downSince === undefined)],
    [counter(`${cache}_hits_total`, 'Calls whose function had an instance'), () => totals.hits],
    [counter(`${cache}_misses_total`, 'Calls whose function had no instance'), () => totals.misses],
    [counter(`${cache}_quarantines_total`, 'Times that a faulty instance was set aside'), () => totals.quarantines],
    [
      gauge(`${cache}_size`, 'Functions with instances'),
      () => [...functions.values()].filter(({ queue }) => queue.slots.instanceCount > 0).length,
    ],
  ] as const;
  for (const [family, read] of values) collect(registry, family, () => single(read()));
  collect(registry, gauge(`${cache}_mode`, 'Always 1: routers always call instances directly'), () => [
    { labels: { requested: 'on', effective: 'on', endpoint_lb: 'true' }, value: 1 },
  ]);
}
