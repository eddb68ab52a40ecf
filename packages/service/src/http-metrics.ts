import type { MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import { collect, Distribution, type Registry } from './metrics.ts';

/** Requests of one path pattern and method. */
export class RequestSeries {
  inFlight = 0;
  readonly duration = new Distribution();
  readonly byStatus = new Map<number, number>();

  begin(): void {
    this.inFlight++;
  }

  end(status: number, seconds: number): void {
    this.inFlight--;
    this.duration.observe(seconds);
    this.byStatus.set(status, (this.byStatus.get(status) ?? 0) + 1);
  }
}

/** Fission's `http_requests_*` families. Paths must be patterns, never what a caller sent, so that they stay few. */
export class HttpMetrics {
  readonly #byPath = new Map<string, Map<string, RequestSeries>>();

  /** `service` keeps the series of several services apart when they share a registry. */
  constructor(registry: Registry, service: string) {
    const all = () =>
      [...this.#byPath].flatMap(([path, byMethod]) =>
        [...byMethod].map(([method, series]) => ({ labels: { path, method, server: service }, series })),
      );
    collect(registry, { name: 'http_requests_total', help: 'Requests answered', type: 'counter' }, () =>
      all().flatMap(({ labels, series }) =>
        [...series.byStatus].map(([code, value]) => ({ labels: { ...labels, code: String(code) }, value })),
      ),
    );
    collect(registry, { name: 'http_requests_duration_seconds', help: 'Time to answer', type: 'histogram' }, () =>
      all().flatMap(({ labels, series }) => [...series.duration.samples(labels)]),
    );
    collect(registry, { name: 'http_requests_in_flight', help: 'Requests being served', type: 'gauge' }, () =>
      all().map(({ labels, series }) => ({ labels, value: series.inFlight })),
    );
  }

  series(path: string, method: string): RequestSeries {
    let byMethod = this.#byPath.get(path);
    if (!byMethod) {
      byMethod = new Map();
      this.#byPath.set(path, byMethod);
    }
    let series = byMethod.get(method);
    if (!series) {
      series = new RequestSeries();
      byMethod.set(method, series);
    }
    return series;
  }

  forget(path: string): void {
    this.#byPath.delete(path);
  }

  /** Counts every request of a Hono app. */
  middleware(): MiddlewareHandler {
    return async (c, next) => {
      const route = matchedRoutes(c).findLast(({ method }) => method !== 'ALL');
      const series = this.series(route?.path ?? '<not found>', c.req.method);
      const start = performance.now();
      series.begin();
      try {
        await next();
      } finally {
        series.end(c.res.status, (performance.now() - start) / 1000);
      }
    };
  }
}
