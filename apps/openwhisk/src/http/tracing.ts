import type { Tracer } from '@isomer/service/tracing';
import type { MiddlewareHandler } from 'hono';
import { type Api, type ApiEnv, NAMESPACE_PATH } from './request.ts';

/** Gives a span to each request that runs actions. It must come before their routes. A path may hold a secret, so none is named. */
export function traceInvocations(api: Api, tracer: Tracer): void {
  const traced =
    (label: string): MiddlewareHandler<ApiEnv> =>
    async (c, next) => {
      const parent = tracer.extract((name) => c.req.header(name), 'outsider');
      const attributes = { 'http.request.method': c.req.method, 'isomer.transaction_id': c.get('transactionId') };
      const span = tracer.start(label, { kind: 'server', parent, attributes });
      c.set('trace', span.context);
      await next();
      span.set({ 'http.response.status_code': c.res.status });
      if (c.res.status >= 500) span.fail(String(c.res.status));
      span.end();
    };
  api.post(`${NAMESPACE_PATH}/actions/*`, traced('invoke'));
  api.post(`${NAMESPACE_PATH}/triggers/*`, traced('fire'));
  api.all('/api/v1/web/*', traced('web request'));
}
