import { bars, type Dashboard, graph, stat } from '../grafana.ts';
import { failedShare, max, NAMESPACE, rate, select, sum, top } from '../promql.ts';

const TENANT = 'function_namespace';
const LEGEND = '{{function_namespace}}';
const BY_QUOTA = 'function_namespace, quota';
const used = (...matchers: string[]) => sum(select('isomer_tenant_quota_used', NAMESPACE, ...matchers), BY_QUOTA);
const limit = (...matchers: string[]) => max(select('isomer_tenant_quota_limit', NAMESPACE, ...matchers), BY_QUOTA);
/** A function at exactly its allowed memory is no sign of running out. */
const fullness = `${used('quota!="memoryPerFunction"')} / (${limit()} > 0)`;
const refusals = select('isomer_router_quota_refusals_total', NAMESPACE);

function quota(title: string, name: string, unit: 'short' | 'bytes', description: string) {
  const largest = top(used(`quota="${name}"`));
  return graph(title, unit, `${description} The ten tenants that use most, with their limits.`, {
    [LEGEND]: largest,
    [`${LEGEND} limit`]: `${limit(`quota="${name}"`)} and ${largest}`,
  });
}

export const tenants: Dashboard = {
  name: 'tenants',
  title: 'Tenants',
  description: 'Who uses the platform, and who is near a quota.',
  variables: [{ name: 'namespace', series: 'isomer_tenant_quota_used', label: TENANT }],
  rows: {
    Tenants: [
      [
        stat('Tenants', 'short', 'Those that are served.', `count(${used('quota="functions"')})`),
        stat('Quotas nearly used', 'short', 'Those at 90% or more.', sum(`${fullness} >= bool 0.9`), { above: 1 }),
        stat('Refusals', 'reqps', 'Requests that a router refused for a quota or a suspension.', rate(refusals)),
      ],
      [
        bars(
          'Fullest quotas',
          'percentunit',
          'The ten that are nearest their limit now.',
          { [`${LEGEND} {{quota}}`]: `sort_desc(${top(fullness)})` },
          { above: 0.9 },
        ),
        graph('Refusals', 'reqps', 'The ten tenants and quotas with the most.', {
          [`${LEGEND} {{limit}}`]: top(rate(refusals, `${TENANT}, limit`)),
        }),
      ],
      [
        graph('Calls', 'reqps', 'The ten busiest namespaces.', {
          [LEGEND]: top(rate(select('fission_function_calls_total', NAMESPACE), TENANT)),
        }),
        graph('Failures', 'percentunit', 'The ten namespaces with the largest share of 5xx.', {
          [LEGEND]: top(failedShare(NAMESPACE, TENANT)),
        }),
      ],
    ],
    Quotas: [
      [
        quota('Calls a minute', 'callsPerMinute', 'short', 'Counted only where it is limited.'),
        quota('Concurrent calls', 'concurrentCalls', 'short', 'Waiting or running.'),
        quota('Instances', 'instances', 'short', 'Without spares.'),
      ],
      [
        quota('Functions', 'functions', 'short', 'With any beyond the quota.'),
        quota('Largest function', 'memoryPerFunction', 'bytes', 'By its memory limit.'),
        quota('Stored', 'storedBytes', 'bytes', 'Code, state, topics, runs and asynchronous calls.'),
      ],
    ],
  },
};
