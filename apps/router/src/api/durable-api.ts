import type { Authorize } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { describeError, type ServiceContext } from '@isomer/service';
import { isUnavailable, type Store } from '@isomer/statestore';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { Backlogs } from '../async/backlogs.ts';
import { NOT_FOUND } from '../listeners/admission.ts';
import type { Quotas } from '../quotas/quotas.ts';
import type { RouterSettings } from '../settings.ts';
import { MAX_API_BODY_BYTES, requireAccess } from './access.ts';
import { invocationRoutes } from './invocations.ts';
import { topicRoutes } from './topics.ts';

export interface DurableApiDeps extends ServiceContext {
  store: Store | undefined;
  masters: Masters | undefined;
  authorize: Authorize;
  quotas: Quotas;
  backlogs?: Backlogs | undefined;
  settings: Pick<RouterSettings, 'MESSAGE_QUEUE_URL'>;
}

/** What the internal listener serves from the state store. */
export function createDurableApi(deps: DurableApiDeps): Hono {
  const { store, masters, authorize, quotas, backlogs, settings, registry, tracer, log } = deps;
  const hasKafka = Boolean(settings.MESSAGE_QUEUE_URL);
  const app = new Hono()
    .use(requireAccess(masters, authorize))
    .use(bodyLimit({ maxSize: MAX_API_BODY_BYTES, onError: (c) => c.text('The body may have 1 MiB.\n', 413) }))
    .notFound((c) => c.text(`${NOT_FOUND}\n`, 404))
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.text(error.message, error.status);
      // The store reports an outage by itself, and not once for each request.
      const level = isUnavailable(error) ? 'debug' : 'error';
      log[level]({ path: c.req.path, cause: describeError(error) }, 'a request to the state store failed');
      if (!isUnavailable(error)) return c.text("The request failed. The router's log says why.\n", 500);
      return c.text("The state store is not answering. Try again; the router's log says why.\n", 503, {
        'Retry-After': '2',
      });
    });
  if (store)
    return app
      .route('/', invocationRoutes(store.queues))
      .route('/', topicRoutes({ store, quotas, backlogs, hasKafka, registry, tracer }));
  return app.all('/v1/:api{async|eventing}/*', (c) =>
    c.text(
      'There is no state store. Set STATESTORE_DSN or, in the chart, statestore.enabled and asyncInvocation.enabled.\n',
      501,
    ),
  );
}
