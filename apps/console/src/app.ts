import type { HttpMetrics } from '@isomer/service';
import { Hono } from 'hono';
import { loadAssets } from './assets/index.ts';
import type { ConsoleDependencies } from './dependencies.ts';
import { Allowance } from './http/allowance.ts';
import { answerFailures, refuse } from './http/failures.ts';
import { checkHost, checkOrigin, securityHeaders } from './http/guards.ts';
import { nameIn } from './http/input.ts';
import { global, namespaced } from './routes/index.ts';
import { sessionRoutes } from './routes/session.ts';
import { Sessions } from './sessions/sessions.ts';
import type { Allowances, UserEnv } from './user.ts';

export interface AppDependencies extends ConsoleDependencies {
  metrics: HttpMetrics;
  stopping: AbortSignal;
}

const createAllowances = (): Allowances => ({
  requests: new Allowance('requests', { each: 48, total: 512 }),
  logStreams: new Allowance('followed logs', { each: 8, total: 128 }),
  archives: new Allowance('readings of archives', { each: 3, total: 6 }),
  testCalls: new Allowance('test calls', { each: 4, total: 32 }),
});

function createApi(deps: AppDependencies): Hono<UserEnv> {
  const { settings, clock, stopping } = deps;
  const sessions = new Sessions(deps);
  const allowances = createAllowances();
  return new Hono<UserEnv>()
    .use(checkOrigin(settings))
    .route('/session', sessionRoutes(deps, sessions))
    .use(async (c, next) => {
      const session = sessions.read(c);
      if (!session) throw refuse('SIGNED_OUT', 'You are not signed in, or your session has ended.');
      const take = (what: keyof Allowances) => allowances[what].take(session.user);
      using _ = take('requests');
      c.set('platform', sessions.platformOf(session));
      c.set('user', session.user);
      c.set('take', take);
      c.set('clock', clock);
      c.set('stopping', stopping);
      await next();
    })
    .use('/namespaces/:namespace/*', (c, next) => {
      c.set('platform', { ...c.var.platform, namespace: nameIn(c, 'namespace') });
      return next();
    })
    .route('/namespaces/:namespace', namespaced)
    .route('/', global)
    .all('*', () => {
      throw refuse('NOT_FOUND', 'The console has no such request.', 'It may have been upgraded: reload the page.');
    });
}

export function createApp(deps: AppDependencies): Hono {
  return new Hono()
    .use(deps.metrics.middleware())
    .use(securityHeaders)
    .use(checkHost(deps.settings))
    .route('/api', createApi(deps))
    .get('*', async (c) => {
      // Every other path is one of the app's own pages.
      const isAsset = c.req.path.startsWith('/assets/');
      const file = (await loadAssets()).get(isAsset ? c.req.path : '/index.html');
      if (!file) return c.notFound();
      if (isAsset) c.header('cache-control', 'public, max-age=31536000, immutable');
      return c.body(file.body, 200, { 'content-type': file.type });
    })
    .onError(answerFailures(deps));
}
