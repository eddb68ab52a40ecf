import { BoundedCounter, Counter, Histogram, type Registry } from '@isomer/service';

const LATENESS_SECONDS = [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 3600];

/** `kind` is `timer` or `watch`. No label names a trigger, since tenants choose how many there are. */
export function createMetrics(registry: Registry, serves = (_namespace: string) => true) {
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `isomer_event_${name}_total`, help, labelNames, registers: [registry] });
  return {
    enqueued: counter('enqueued', 'Ticks and changes that were stored for delivery.', 'kind'),
    deliveries: new BoundedCounter<'kind' | 'namespace' | 'function_namespace' | 'outcome'>({
      name: 'isomer_event_deliveries_total',
      help: 'Ticks and changes whose tries have ended.',
      registry,
      chosen: ['namespace', 'function_namespace'],
      exists: ({ namespace }) => serves(namespace),
    }),
    retries: counter('retries', 'Attempts that failed and are to be repeated.', 'kind'),
    waits: counter('waits', 'Calls that the platform could not make.', 'kind', 'reason'),
    missed: counter('missed_ticks', 'Ticks that the policy for missed ones left out.'),
    relists: counter('relists', 'Watches that had lost their place, and listed again.'),
    lateness: new Histogram({
      name: 'isomer_event_lateness_seconds',
      help: 'From when a tick was due, or a change was seen, to the start of its first attempt.',
      labelNames: ['kind'],
      buckets: LATENESS_SECONDS,
      registers: [registry],
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
