import { functions, isDnsLabel, tenants } from '@isomer/api';
import type { Access, Authorize } from '@isomer/controller';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { EXPORT_CONTENT_TYPE, TENANT_ERRORS } from '@isomer/protocol/tenant-api';
import { errorCode } from '@isomer/service';
import { type Context, Hono } from 'hono';
import { exportText } from './data/export.ts';
import { type PurgeDependencies, purge } from './data/purge.ts';
import { failureOf, Refusal } from './failures.ts';

const MAX_EXPORTS = 8;
/** So that one tenant's developers cannot keep the others from exporting. */
export const MAX_EXPORTS_PER_NAMESPACE = 2;
const MAX_PURGES = 4;
const RETRY_AFTER_SECONDS = '1';

/** A binding in one namespace must not count, so these are asked of the whole cluster. */
const onTenants = (verb: string): Access => ({ namespace: '', verb, resource: tenants.plural });

/** Bounds the requests of one kind that run at once. Taking a place returns the function that frees it. */
function places(what: string, total: number, each: number): (namespace: string) => () => void {
  const taken = new Set<{ namespace: string }>();
  return (namespace) => {
    const own = [...taken].filter((place) => place.namespace === namespace).length;
    if (taken.size >= total || own >= each) {
      const bound = `${total} ${what} run at once, ${each} for one namespace`;
      throw new Refusal('busy', `At most ${bound}. Try again when one has ended.`);
    }
    const place = { namespace };
    taken.add(place);
    return () => void taken.delete(place);
  };
}

function namespaceIn(c: Context): string {
  const namespace = c.req.param('namespace') ?? '';
  if (isDnsLabel(namespace)) return namespace;
  throw new Refusal('bad_request', 'A namespace\'s name has at most 63 lower-case letters, digits and "-".');
}

export function createTenantApi(deps: PurgeDependencies & { authorize: Authorize }): Hono {
  const { authorize, store, clock, log } = deps;
  const takeExport = places('exports', MAX_EXPORTS, MAX_EXPORTS_PER_NAMESPACE);
  const takePurge = places('purges', MAX_PURGES, 1);

  async function admit(c: Context, anyOf: Access[], who: string): Promise<void> {
    const token = c.req.header(USER_TOKEN_HEADER) ?? '';
    let isKnown = false;
    for (const access of anyOf) {
      const verdict = await authorize(token, access);
      if (verdict === 'allowed') return;
      isKnown ||= verdict === 'forbidden';
    }
    if (isKnown) throw new Refusal('forbidden', `This is for those who may ${who}. Ask an administrator.`);
    throw new Refusal('unauthorized', `Send a token that the Kubernetes API accepts, in ${USER_TOKEN_HEADER}.`);
  }

  const app = new Hono();
  app.get('/v1/namespaces/:namespace/export', async (c) => {
    const namespace = namespaceIn(c);
    const asDeveloper = { namespace, verb: 'update', resource: functions.plural };
    await admit(c, [onTenants('get'), asDeveloper], `get FissionTenants, or update Functions in "${namespace}"`);
    await store?.ready();
    const headers = { 'content-type': EXPORT_CONTENT_TYPE };
    const { signal } = c.req.raw;
    // Nobody would read these bodies, and so nothing would free their places.
    if (c.req.method === 'HEAD' || signal.aborted) return c.body(null, { headers });
    const free = takeExport(namespace);
    signal.addEventListener('abort', free);
    const text = exportText(store, { namespace, now: clock.now(), describe: (error) => failureOf(error, log) });
    async function* bytes() {
      for await (const chunk of text) yield Buffer.from(chunk);
      free();
    }
    return c.body(ReadableStream.from(bytes()), { headers });
  });

  app.post('/v1/namespaces/:namespace/purge', async (c) => {
    const namespace = namespaceIn(c);
    await admit(c, [onTenants('delete')], 'delete FissionTenants');
    const free = takePurge(namespace);
    try {
      return c.json(await purge(deps, namespace));
    } catch (error) {
      if (errorCode(error) !== 'CONFLICT') throw error;
      throw new Refusal('busy', `Someone else is purging or onboarding namespace "${namespace}". Try again.`);
    } finally {
      free();
    }
  });

  app.notFound(() => {
    throw new Refusal('not_found', 'This service has GET /v1/namespaces/<name>/export and POST …/purge.');
  });
  app.onError((error, c) => {
    const failure = failureOf(error, log);
    if (failure.code === 'busy') c.header('retry-after', RETRY_AFTER_SECONDS);
    return c.json(failure, TENANT_ERRORS[failure.code]);
  });
  return app;
}
