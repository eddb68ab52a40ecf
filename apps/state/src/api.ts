import type { IncomingMessage } from 'node:http';
import {
  CAS_SUFFIX,
  type KeyList,
  STATE_ERRORS,
  STATE_PATH,
  STATE_TTL_HEADER,
  STATE_VERSION_HEADER,
  type StateFailure,
} from '@isomer/protocol/state-api';
import { declaredLength, describeError, type HttpMetrics, type Logger } from '@isomer/service';
import type { KeyValues, SetOptions } from '@isomer/statestore';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import type { Caller, Identify } from './access.ts';
import type { Terms } from './claims.ts';
import {
  badRequest,
  keyspaceFull,
  Refusal,
  refusalFor,
  unavailable,
  valueTooLarge,
  versionConflict,
} from './failures.ts';
import type { Keyspaces } from './keyspaces.ts';
import type { StateMetrics } from './metrics.ts';
import { casBodyBytes, casIn, keyIn, pageIn, queryOf, rawPath, readBody, ttlIn, versionIn } from './requests.ts';
import { Room } from './room.ts';
import type { Tenants } from './tenants.ts';

export interface ApiOptions {
  kv: KeyValues;
  keyspaces: Keyspaces;
  tenants: Tenants;
  identify: Identify;
  metrics: StateMetrics;
  httpMetrics: HttpMetrics;
  log: Logger;
}

type Env = {
  Bindings: { incoming: IncomingMessage };
  Variables: { caller: Caller; reserve: (bytes: number) => void };
};
type Call = Context<Env>;

const KEY_PATH = `${STATE_PATH}/:key`;
/** What a request is taken to cost apart from its body, which bounds their number too. */
const REQUEST_BYTES = 8 * 1024;
/** The tenant of bodies whose signature is still to be checked. No namespace has this name. */
const STRANGERS = '';

export function createStateApi(options: ApiOptions): Hono<Env> {
  const { kv, keyspaces, tenants, identify, metrics, httpMetrics, log } = options;
  const room = new Room();

  async function termsFor(caller: Caller): Promise<Terms> {
    const { scope, isFunction } = caller;
    tenants.checkAccess(caller);
    const { inUse, closing, terms } = await keyspaces.standingOf(scope);
    if (isFunction && !inUse) {
      const problem = `No function in namespace "${scope.namespace}" uses keyspace "${scope.keyspace}".`;
      throw new Refusal('forbidden', `${problem} Check that the function exists and has spec.state.`);
    }
    if (closing) throw unavailable("A deleted function's keys are being removed from this keyspace.");
    return terms;
  }

  const admit: MiddlewareHandler<Env> = async (c, next) => {
    const taken: (() => void)[] = [];
    try {
      const caller = await identify(c.env.incoming, (bytes) => taken.push(room.take(STRANGERS, bytes)));
      const reserve = (bytes: number) => void taken.push(room.take(caller.scope.namespace, bytes));
      reserve(REQUEST_BYTES);
      if (caller.isFunction) await termsFor(caller);
      c.set('caller', caller);
      c.set('reserve', reserve);
      await next();
    } finally {
      for (const giveBack of taken) giveBack();
    }
  };

  async function bodyOf(c: Call, limit: number, { maxValueBytes }: Terms): Promise<Buffer> {
    let { body } = c.get('caller');
    const expected = declaredLength(c.env.incoming) ?? limit;
    if (!body && expected <= limit) {
      c.get('reserve')(expected);
      body = await readBody(c.env.incoming, limit);
    }
    if (!body || body.length > limit) throw valueTooLarge(maxValueBytes);
    return body;
  }

  async function write(c: Call, key: string, value: Buffer, { ifVersion, ttlMs }: SetOptions): Promise<Response> {
    const caller = c.get('caller');
    // Asked again: a write that outlasted its function's clean-up would be left behind for the next of that name.
    const { maxKeys, defaultTtlMs } = await termsFor(caller);
    tenants.checkRoom(caller);
    const options = { ifVersion, maxKeys, ttlMs: ttlMs ?? defaultTtlMs };
    const result = await metrics.count('set', kv.set(caller.scope, key, value, options));
    if (result.status === 'conflict') throw versionConflict(ifVersion);
    if (result.status === 'full') throw keyspaceFull(maxKeys);
    return c.body(null, 204, { [STATE_VERSION_HEADER]: String(result.version) });
  }

  function refuse(error: unknown, c: Call): Response {
    const { code, message, cause } = refusalFor(error);
    if (code === 'quota_keys') metrics.rejections.keys++;
    if (code === 'quota_value_bytes') metrics.rejections.value_bytes++;
    if (code === 'internal') log.error({ err: cause }, 'a request failed');
    else if (cause) log.debug({ cause: describeError(cause) }, 'cannot serve a request');
    if (code === 'capability_unavailable') c.header('retry-after', '1');
    if (code === 'quota_stored_bytes') {
      metrics.rejections.stored_bytes++;
      c.header('retry-after', '30');
      c.header('x-isomer-limit', 'storedBytes');
    }
    return c.json({ error: message, code } satisfies StateFailure, STATE_ERRORS[code]);
  }

  const app = new Hono<Env>({ getPath: (_, options) => (options?.env ? rawPath(options.env.incoming) : '') });
  app.use(httpMetrics.middleware());
  app.on('GET', ['/healthz', '/readyz'], (c) => c.body(null, 200));

  app.get(STATE_PATH, admit, async (c) => {
    const { scope } = c.get('caller');
    const page = pageIn(queryOf(c.env.incoming));
    const keys = await metrics.count('list', kv.list(scope, page));
    const last = keys[page.limit - 1];
    const beyond = last ? await metrics.count('list', kv.list(scope, { ...page, after: last, limit: 1 })) : [];
    return c.json((last && beyond.length > 0 ? { keys, cursor: last } : { keys }) satisfies KeyList);
  });

  app.get(KEY_PATH, admit, async (c) => {
    const entry = await metrics.count('get', kv.get(c.get('caller').scope, keyIn(c.req.path)));
    if (!entry) throw new Refusal('not_found', 'The key does not exist, or has expired.');
    const headers = { 'content-type': 'application/octet-stream', [STATE_VERSION_HEADER]: String(entry.version) };
    return c.body(entry.value as Uint8Array<ArrayBuffer>, 200, headers);
  });

  app.put(KEY_PATH, admit, async (c) => {
    const key = keyIn(c.req.path);
    const options = { ifVersion: versionIn(c.req.header('if-match'), 0), ttlMs: ttlIn(c.req.header(STATE_TTL_HEADER)) };
    const terms = await termsFor(c.get('caller'));
    return write(c, key, await bodyOf(c, terms.maxValueBytes, terms), options);
  });

  app.post(KEY_PATH + CAS_SUFFIX, admit, async (c) => {
    const key = keyIn(c.req.path);
    const terms = await termsFor(c.get('caller'));
    const body = await bodyOf(c, casBodyBytes(terms.maxValueBytes), terms);
    const { value, ifVersion } = casIn(body, terms.maxValueBytes);
    return write(c, key, value, { ifVersion });
  });

  app.delete(KEY_PATH, admit, async (c) => {
    const [key, ifVersion] = [keyIn(c.req.path), versionIn(c.req.header('if-match'), 1)];
    const result = await metrics.count('delete', kv.delete(c.get('caller').scope, key, { ifVersion }));
    if (result === 'conflict') throw versionConflict(ifVersion);
    return c.body(null, 204);
  });

  // Never 404, which a client would take for a key that is absent.
  app.notFound((c) => {
    const routes = `GET, PUT and DELETE ${STATE_PATH}/KEY, POST ${STATE_PATH}/KEY${CAS_SUFFIX} and GET ${STATE_PATH}`;
    return refuse(badRequest(`There are only ${routes}. A key is not empty, "." or "..", and has "/" as %2F.`), c);
  });
  app.onError(refuse);
  return app;
}
