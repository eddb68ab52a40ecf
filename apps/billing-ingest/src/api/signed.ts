import { keysFromMasters, type Masters } from '@isomer/hmac-auth';
import { hmacAuth } from '@isomer/hmac-auth/hono';
import { BILLING_SERVICE, MAX_BATCH_BYTES } from '@isomer/protocol/usage';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';

/** For the platform's own services. No namespace's key opens it. */
export function signedByService(masters: Masters | undefined): MiddlewareHandler {
  if (!masters) return bodyLimit({ maxSize: MAX_BATCH_BYTES });
  return hmacAuth({ keys: keysFromMasters(masters, BILLING_SERVICE), maxBodyBytes: MAX_BATCH_BYTES });
}
