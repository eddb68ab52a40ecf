import { Hono } from 'hono';
import { expose } from './exposition.ts';
import type { Registry } from './metrics.ts';

export interface HealthOptions {
  registry: Registry;
  /** Whether the service should be sent traffic. */
  ready(): boolean;
}

/** `/healthz`, `/readyz` and `/metrics`: what Kubernetes and Prometheus ask of a process. */
export function createHealthApi({ registry, ready }: HealthOptions): Hono {
  return new Hono()
    .get('/healthz', (c) => c.body(null, 200))
    .get('/readyz', (c) => c.body(null, ready() ? 200 : 503))
    .get('/metrics', (c) =>
      c.body(ReadableStream.from(expose(registry)), 200, { 'Content-Type': registry.contentType }),
    );
}
