import type { Clock, HttpMetrics } from '@isomer/service';
import { Hono } from 'hono';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { JwtAuth } from './jwt.ts';

export const PROBE_PATHS = ['/router-healthz', '/readyz'];
export const VERSION_PATH = '/_version';

const MAX_LOGIN_BYTES = 16 * 1024;
const LOGIN_READ_MS = 10_000;
const credentials = z.object({ username: z.string().default(''), password: z.string().default('') });

export interface OwnPathsOptions {
  login: { path: string; auth: JwtAuth } | undefined;
  ready(): boolean;
  clock: Clock;
  metrics: HttpMetrics;
}

/** Anyone may send this body, so it is bounded in size and in time. */
function readLogin({ body }: Request): Promise<unknown> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_LOGIN_BYTES) throw new RangeError('the body is too large');
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(limit, { signal: AbortSignal.timeout(LOGIN_READ_MS) })).json();
}

/** What the public listener answers by itself. */
export function createOwnPaths({ login, ready, clock, metrics }: OwnPathsOptions): Hono {
  const app = new Hono()
    .use(metrics.middleware())
    .get('/', (c) => c.body(null, 200))
    .get('/router-healthz', (c) => c.body(null, 200))
    .get('/readyz', (c) => c.body(null, ready() ? 200 : 503))
    .get(VERSION_PATH, (c) =>
      c.json({
        Build: { GitCommit: '', BuildDate: '', Version: `v${manifest.version}` },
        ServerTime: { Timezone: 'UTC', CurrentTime: new Date(clock.now()).toISOString() },
      }),
    )
    .notFound((c) => c.text('405 method not allowed\n', 405));
  if (!login) return app;

  return app.post(login.path, async (c) => {
    const given = credentials.safeParse(await readLogin(c.req.raw).catch(() => undefined));
    if (!given.success) return c.text('the body must be JSON with "username" and "password"\n', 400);
    const accesstoken = await login.auth.login(given.data.username, given.data.password);
    if (!accesstoken) return c.text('unauthorized: invalid username or password\n', 401);
    return c.json({ accesstoken, tokentype: 'Bearer' }, 201);
  });
}
