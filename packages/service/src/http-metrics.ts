import type { MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import { OTHER } from './bounded-series.ts';
import { collect, Distribution, type Registry } from './metrics.ts';

/** Of one service. Requests on further patterns share the series of `OTHER`. */
export const MAX_PATHS = 20_000;
/** Of one pattern and method. Further statuses are counted by their class. */
export const MAX_STATUSES = 20;

const METHODS = new Set(['GET', 'POST', 'PUT', 'DELETE', 'PATCH', 'HEAD', 'OPTIONS', 'CONNECT', 'TRACE']);

export const methodLabel = (method: string) => (METHODS.has(method) ? method : 'OTHER');

/** Such as `4xx`, which `code=~"4.."` still matches. A function may answer with up to 999. */
export const statusClass = (status: number) => `${Math.min(5, Math.floor(status / 100))}xx`;

/** Requests of one path pattern and method. */
export class RequestSeries {
  inFlight = 0;
  readonly duration = new Distribution();
  readonly byStatus = new Map<number | string, number>();

  begin(): void {
    this.inFlight++;
  }

  end(status: number, seconds: number): void {
    this.inFlight--;
    this.duration.observe(seconds);
    const code = this.byStatus.size < MAX_STATUSES || this.byStatus.has(status) ? status : statusClass(status);
    this.byStatus.set(code, (this.byStatus.get(code) ?? 0) + 1);
  }
}

/** Fission's `http_requests_*` families. Paths must be patterns, never what a caller sent, so that they stay few. */
export class HttpMetrics {
  readonly #byPath = new Map<string, Map<string, RequestSeries>>();

  /** `service` keeps the series of several services apart when they share a registry. */
  constructor(registry: Registry, service: string) {
    const all = () =>
      [...this.#byPath.keys()].values().flatMap((path) =>
        Array.from(this.#byPath.get(path) ?? [], ([method, series]) => ({
          labels: { path, method, server: service },
          series,
        })),
      );
    collect(registry, { name: 'http_requests_total', help: 'Requests answered', type: 'counter' }, () =>
      all().flatMap(({ labels, series }) =>
        [...series.byStatus].map(([code, value]) => ({ labels: { ...labels, code: String(code) }, value })),
      ),
    );
    collect(registry, { name: 'http_requests_duration_seconds', help: 'Time to answer', type: 'histogram' }, () =>
      all().flatMap(({ labels, series }) => series.duration.samples(labels)),
    );
    collect(registry, { name: 'http_requests_in_flight', help: 'Requests being served', type: 'gauge' }, () =>
      all().map(({ labels, series }) => ({ labels, value: series.inFlight })),
    );
  }

  series(path: string, method: string): RequestSeries {
    return this.#byPath.get(path)?.get(method) ?? this.#add(path, methodLabel(method));
  }

  #add(pattern: string, method: string): RequestSeries {
    const path = this.#byPath.size < MAX_PATHS || this.#byPath.has(pattern) ? pattern : OTHER;
    const byMethod = this.#byPath.get(path) ?? new Map<string, RequestSeries>();
    const series = byMethod.get(method) ?? new RequestSeries();
    this.#byPath.set(path, byMethod.set(method, series));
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
