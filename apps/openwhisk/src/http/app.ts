import { randomUUID } from 'node:crypto';
import { describeError, errorCode } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import { Hono } from 'hono';
import type { Services } from '../services.ts';
import { concurrentChange, forbidden, notFound, unauthenticated, WhiskError } from './errors.ts';
import type { Gate } from './gate.ts';
import { type Api, type ApiContext, type ApiEnv, NAMESPACE_PATH } from './request.ts';

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': 'Authorization, Origin, X-Requested-With, Content-Type, Accept, User-Agent',
  'access-control-allow-methods': 'GET, DELETE, POST, PUT, HEAD',
};

/** For the API server's and storage's refusals, whose messages name the cause. */
const STATUSES: Record<string, WhiskError['status']> = {
  INVALID: 400,
  FORBIDDEN: 403,
  QUOTA_EXCEEDED: 403,
  ARCHIVE_NOT_FOUND: 404,
  TOO_LARGE: 413,
  ARCHIVE_TOO_LARGE: 413,
  THROTTLED: 429,
};
const OUTAGES = ['UNREACHABLE', 'EXPIRED', 'STORAGE_UNREACHABLE', 'STORAGE_BUSY', 'STORAGE_FULL'];

function refusalFor(error: unknown): WhiskError | undefined {
  if (error instanceof WhiskError) return error;
  const code = errorCode(error) ?? '';
  if (code === 'CONFLICT' || code === 'ALREADY_EXISTS') return concurrentChange();
  if (OUTAGES.includes(code) || isUnavailable(error))
    return new WhiskError(503, 'The server is currently unavailable. Try again in a moment.');
  const status = STATUSES[code];
  return status && new WhiskError(status, describeError(error));
}

/** These have a gate of their own, so that slow actions cannot keep their owner from changing them. */
const isInvocation = ({ req }: ApiContext) =>
  req.method === 'POST' && /^\/api\/v1\/namespaces\/(?!whisk\.system\/)[^/]+\/(actions|triggers)\//.test(req.path);

function refuse(c: ApiContext, { status, message }: WhiskError): Response {
  if (status === 401) c.header('www-authenticate', 'Basic realm="OpenWhisk secure realm",charset=UTF-8');
  return c.json({ error: message, code: c.get('transactionId') }, status);
}

/** Knows the caller, and answers failures as OpenWhisk does. Routes that open `/whisk.system` go in `addSystemRoutes`. */
export function createApp({ keyring, log }: Services, gate: Gate, addSystemRoutes: (api: Api) => void): Api {
  const api = new Hono<ApiEnv>();
  api.onError((error, c) => {
    const refusal = refusalFor(error);
    if (!refusal || refusal.status >= 500)
      log.warn({ cause: describeError(error), transactionId: c.get('transactionId') }, 'a request failed');
    return refuse(c, refusal ?? new WhiskError(500, 'There was an error processing your request.'));
  });
  api.notFound((c) => refuse(c, notFound()));
  api.use((c, next) => {
    c.set('transactionId', randomUUID().replaceAll('-', ''));
    return next();
  });
  api.use('/api/v1/namespaces/*', async (c, next) => {
    for (const [name, value] of Object.entries(CORS)) c.header(name, value);
    if (c.req.method === 'OPTIONS') return c.body(null, 200);
    const identity = keyring.authenticate(c.req.header('authorization'));
    if (!identity) throw unauthenticated();
    c.set('identity', identity);
    return isInvocation(c) ? next() : gate.pass(identity.namespace, next);
  });
  addSystemRoutes(api);
  api.use(`${NAMESPACE_PATH}/*`, (c, next) => {
    const named = c.req.param('namespace');
    if (named !== '_' && named !== c.get('identity').name) throw forbidden(named);
    return next();
  });
  return api;
}

/** A gateway may pass `/v1/…` on as it is, and clients end the paths of collections with a slash or without. */
export function withAliases(api: Api): Hono {
  return new Hono().all('*', (c) => {
    const url = new URL(c.req.url);
    const path = url.pathname.replace(/^\/v1(?=\/|$)/, '/api/v1');
    // Only below `actions` and in web actions does that slash mean something.
    const keepsSlash = /^\/api\/v1\/(web\/|namespaces\/[^/]+\/actions\/[^/]+\/$)|^\/$/.test(path);
    const usual = keepsSlash ? path : path.replace(/\/$/, '');
    if (usual === url.pathname) return api.fetch(c.req.raw, c.env);
    url.pathname = usual;
    const { method, headers, body, signal } = c.req.raw;
    return api.fetch(new Request(url, { method, headers, body, signal, duplex: 'half' }), c.env);
  });
}
