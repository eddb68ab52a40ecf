import { BoundedCounter, Counter, collect, type Registry } from '@isomer/service';
import type { Shares } from './shares.ts';

/** No label names a tool, since tenants choose how many there are. */
export function createMetrics(
  registry: Registry,
  shares: Record<string, Shares>,
  serves: (namespace: string) => boolean,
) {
  collect(registry, { name: 'isomer_mcp_open', help: 'Calls, requests and streams under way.', type: 'gauge' }, () =>
    Object.entries(shares).map(([kind, { inUse }]) => ({ labels: { kind }, value: inUse })),
  );
  return {
    calls: new BoundedCounter<'namespace' | 'function_namespace' | 'outcome'>({
      name: 'isomer_mcp_calls_total',
      help: 'Calls of tools that have ended.',
      registry,
      chosen: ['namespace', 'function_namespace'],
      exists: ({ namespace }) => serves(namespace),
    }),
    refusals: new Counter({
      name: 'isomer_mcp_refusals_total',
      help: 'Requests refused before they reached the protocol.',
      labelNames: ['status'],
      registers: [registry],
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
