import { createHash, timingSafeEqual } from 'node:crypto';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { describeError, type Logger } from '@isomer/service';
import { Hono, type MiddlewareHandler } from 'hono';
import { z } from 'zod';
import { ApiError, parseRequest } from '../status.ts';
import { readDocument } from './body.ts';
import type { Backend, Call, NodeEnv } from './context.ts';
import { AUTHORIZATION, discoveryRoutes, VERSION } from './discovery.ts';
import { openApiRoutes } from './openapi.ts';
import { resourceRoutes } from './resource-routes.ts';
import { jsonResponse } from './response.ts';

const accessReview = z.object({ spec: z.looseObject({}) });

/** Digests are compared, because they have the same length whatever was sent. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function requireToken(token: string): MiddlewareHandler {
  const expected = digest(token);
  return (c, next) => {
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '') ?? [];
    if (timingSafeEqual(digest(given), expected)) return next();
    throw new ApiError('Unauthorized', "Unauthorized: use the token in this platform's kubeconfig");
  };
}

/** There is one user, and it may do everything. */
async function reviewAccess(c: Call, { limits }: Backend): Promise<Response> {
  const body = await readDocument(c.env.incoming, limits.bodyBytes);
  const { spec } = parseRequest(accessReview, body, 'a SelfSubjectAccessReview');
  const review = { kind: 'SelfSubjectAccessReview', apiVersion: AUTHORIZATION, metadata: {}, spec };
  return c.json({ ...review, status: { allowed: true } }, 201);
}

const OWN_IDENTITY = {
  kind: 'SelfSubjectReview',
  apiVersion: 'authentication.k8s.io/v1',
  metadata: {},
  status: { userInfo: { username: 'administrator' } },
};

function refuse(c: Call, error: ApiError): Response {
  if (c.env.outgoing.headersSent) {
    // Half a list must not pass for a whole one.
    c.env.outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  }
  const response = jsonResponse(JSON.stringify(error.toStatus()), error.httpStatus);
  if (error.details?.retryAfterSeconds) response.headers.set('retry-after', String(error.details.retryAfterSeconds));
  return response;
}

export function createApp(backend: Backend, token: string, log: Logger): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>({ strict: false });
  for (const path of ['/healthz', '/livez', '/readyz']) app.get(path, (c) => c.text('ok'));
  app.get('/version', (c) => c.json(VERSION));

  app.use(requireToken(token));
  app.route('/', discoveryRoutes(backend.store.kinds));
  app.route('/', openApiRoutes(backend.store.kinds));
  app.route('/', resourceRoutes(backend));
  app.post(`/apis/${AUTHORIZATION}/selfsubjectaccessreviews`, (c) => reviewAccess(c, backend));
  app.post(`/apis/${OWN_IDENTITY.apiVersion}/selfsubjectreviews`, (c) => c.json(OWN_IDENTITY, 201));

  app.notFound((c) => refuse(c, new ApiError('NotFound', `Isomer standalone does not serve ${c.req.path}`)));
  app.onError((error, c) => {
    if (error instanceof ApiError) return refuse(c, error);
    log.error({ method: c.req.method, path: c.req.path, error: error.stack }, 'request failed');
    return refuse(c, new ApiError('InternalError', describeError(error)));
  });
  return app;
}
