import { Counter, collect, Distribution, HttpMetrics, type Labels, type Registry } from '@isomer/service';
import type { FunctionTable, Target } from './routes/function-table.ts';

/** One function's calls on one route pattern, by method and status. They are collected at scrape time. */
export class CallSeries {
  readonly #byMethod = new Map<string, Map<number, Distribution>>();

  observe(method: string, status: number, secondsToHead: number): void {
    const byStatus = this.#byMethod.get(method) ?? put(this.#byMethod, method, new Map());
    (byStatus.get(status) ?? put(byStatus, status, new Distribution())).observe(secondsToHead);
  }

  *entries(): Iterable<{ labels: Labels; status: number; times: Distribution }> {
    for (const [method, byStatus] of this.#byMethod) {
      for (const [status, times] of byStatus) yield { labels: { method, code: String(status) }, status, times };
    }
  }
}

function put<Key, Value>(map: Map<Key, Value>, key: Key, value: NoInfer<Value>): Value {
  map.set(key, value);
  return value;
}

function functionLabels({ resource: { metadata, version } }: Target): Labels {
  const labels = { function_name: metadata.name, function_namespace: metadata.namespace };
  return version ? { ...labels, function_version: version.name } : labels;
}

/** The router's metrics, under Fission's names where it has them. */
export class RouterMetrics {
  readonly http: HttpMetrics;
  readonly failures: Counter<'component' | 'reason'>;
  readonly routeApplies: Counter<'result'>;

  constructor(registry: Registry, functions: FunctionTable, publicRoutes: () => number) {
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
    collectCalls(registry, functions);
    collectQueues(registry, functions);
  }
}

function collectCalls(registry: Registry, functions: FunctionTable): void {
  const all = () =>
    [...functions.values()].flatMap((target) =>
      [...target.series].flatMap(([path, series]) =>
        Array.from(series.entries(), (entry) => ({
          ...entry,
          labels: { ...functionLabels(target), path, ...entry.labels },
        })),
      ),
    );
  const counts = (series: ReturnType<typeof all>) =>
    series.map(({ labels, times }) => ({ labels, value: times.count }));
  collect(registry, { name: 'fission_function_calls_total', help: 'Calls', type: 'counter' }, () => counts(all()));
  collect(
    registry,
    { name: 'fission_function_errors_total', help: 'Calls with status 400 or above', type: 'counter' },
    () => counts(all().filter(({ status }) => status >= 400)),
  );
  collect(
    registry,
    { name: 'fission_function_overhead_seconds', help: 'Time to response headers', type: 'histogram' },
    () => all().flatMap(({ labels, times }) => [...times.samples(labels)]),
  );
}

function collectQueues(registry: Registry, functions: FunctionTable): void {
  const counts = { waiting: ({ queue }: Target) => queue.waiting, running: ({ queue }: Target) => queue.slots.running };
  for (const [state, count] of Object.entries(counts)) {
    collect(registry, { name: `isomer_router_calls_${state}`, help: `Calls ${state} now`, type: 'gauge' }, () =>
      [...functions.values()]
        .filter((target) => target.queue.slots.instanceCount > 0 || count(target) > 0)
        .map((target) => ({ labels: functionLabels(target), value: count(target) })),
    );
  }
  collect(
    registry,
    { name: 'fission_router_endpointcache_size', help: 'Functions with instances', type: 'gauge' },
    () => [{ labels: {}, value: [...functions.values()].filter(({ queue }) => queue.slots.instanceCount > 0).length }],
  );
}
