import { isDnsLabel } from '@isomer/api';
import type { Authorize } from '@isomer/controller';
import { keysFromMasters, type Masters } from '@isomer/hmac-auth';
import { hmacAuth } from '@isomer/hmac-auth/hono';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import type { MiddlewareHandler } from 'hono';

export const MAX_API_BODY_BYTES = 1024 * 1024;

/** A signed service may act in any namespace, or in all. A user needs the right to change the functions of the one named. */
export function requireAccess(masters: Masters | undefined, authorize: Authorize): MiddlewareHandler {
  const signed =
    masters && hmacAuth({ keys: keysFromMasters(masters, 'router-internal'), maxBodyBytes: MAX_API_BODY_BYTES });
  return async (c, next) => {
    const namespace = c.req.query('namespace');
    const token = c.req.header(USER_TOKEN_HEADER);
    if (namespace && !isDnsLabel(namespace)) return c.text('namespace is not the name of a namespace\n', 400);
    if (token === undefined) return signed ? signed(c, next) : next();
    if (!namespace) return c.text('with a Kubernetes token, name your namespace in ?namespace=\n', 400);
    const verdict = await authorize(token, { namespace, verb: 'update', resource: 'functions' }).catch(() => undefined);
    if (verdict === 'allowed') return next();
    if (verdict === 'unauthenticated') return c.body(null, 401);
    if (verdict === 'forbidden') return c.text(`this needs the right to update functions in "${namespace}"\n`, 403);
    return c.text('the Kubernetes API cannot be asked about your token: try again\n', 503, { 'Retry-After': '2' });
  };
}
