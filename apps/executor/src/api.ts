import type { Authorize } from '@isomer/controller';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import { describeError, type HttpMetrics, MultiMap } from '@isomer/service';
import { Hono } from 'hono';
import { z } from 'zod';
import type { LogStore } from './logs/log-store.ts';
import { streamLogs } from './logs/log-stream.ts';

export interface ExecutorApiDeps {
  authorize: Authorize;
  logs: LogStore;
  /** Brings the function's stored lines up to date. */
  collectOutput(key: string): Promise<void>;
  functionExists(key: string): boolean;
  instances(namespace: string): InstanceSummary[];
  /** The most that one namespace may have of `total`, where that is less. */
  shareOf?(namespace: string, total: number): number | undefined;
  metrics: HttpMetrics;
  stopping: AbortSignal;
}

const MAX_LOG_READERS = 256;
/** How often a follower's function has its pods' logs read. */
const COLLECT_MS = 500;

const logQuery = z.object({
  tail: z.coerce.number().int().min(0).optional(),
  follow: z.stringbool().optional(),
  callId: z.string().optional(),
  requestId: z.string().optional(),
  traceId: z.string().optional(),
  instance: z.string().optional(),
  version: z.string().optional(),
});

/** What users may ask of the executor, with their own Kubernetes credentials. */
export function createExecutorApi(deps: ExecutorApiDeps): Hono {
  let logReaders = 0;
  const readersIn = new MultiMap<object>();
  return new Hono()
    .use(deps.metrics.middleware())
    .get('/healthz', (c) => c.body(null, 200))
    .get('/readyz', (c) => c.body(null, deps.stopping.aborted ? 503 : 200))
    .use('/v1/namespaces/:namespace/*', async (c, next) => {
      const namespace = c.req.param('namespace');
      const token = c.req.header(USER_TOKEN_HEADER);
      const verdict = token
        ? await deps.authorize(token, { namespace, verb: 'get', resource: 'functions' })
        : undefined;
      if (verdict === 'allowed') return next();
      return verdict === 'forbidden'
        ? c.json({ code: 'FORBIDDEN', message: `You may not read the functions of namespace "${namespace}".` }, 403)
        : c.json({ code: 'UNAUTHORIZED', message: `Send a valid Kubernetes token in ${USER_TOKEN_HEADER}.` }, 401);
    })
    .get('/v1/namespaces/:namespace/instances', (c) => {
      const wanted = c.req.query('version');
      return c.json(deps.instances(c.req.param('namespace')).filter(({ version }) => !wanted || version === wanted));
    })
    .get('/v1/namespaces/:namespace/functions/:name/logs', async (c) => {
      const { namespace, name } = c.req.param();
      const query = logQuery.safeParse(c.req.query());
      if (!query.success) return c.json({ code: 'INVALID', message: z.prettifyError(query.error) }, 400);
      if (!deps.functionExists(`${namespace}/${name}`)) {
        return c.json({ code: 'NOT_FOUND', message: `Namespace "${namespace}" has no function "${name}".` }, 404);
      }
      const share = deps.shareOf?.(namespace, MAX_LOG_READERS) ?? MAX_LOG_READERS;
      if (logReaders >= MAX_LOG_READERS || readersIn.get(namespace).size >= share) {
        const count = logReaders >= MAX_LOG_READERS ? MAX_LOG_READERS : share;
        return c.json({ code: 'TOO_MANY_READERS', message: `${count} clients are following logs. End one.` }, 429);
      }
      // Hono answers HEAD from this handler and drops the body unread, which would leave a follower behind.
      if (c.req.method === 'HEAD') return c.body(null, 200);
      logReaders++;
      readersIn.add(namespace, c);
      const key = `${namespace}/${name}`;
      await deps.collectOutput(key);
      const collecting = setInterval(() => void deps.collectOutput(key), COLLECT_MS);
      const body = streamLogs(deps.logs, key, query.data, deps.stopping, () => {
        clearInterval(collecting);
        logReaders--;
        readersIn.delete(namespace, c);
      });
      return c.body(body, 200, { 'Content-Type': 'application/x-ndjson' });
    })
    .onError((error, c) => c.json({ code: 'UNAVAILABLE', message: describeError(error) }, 503));
}
