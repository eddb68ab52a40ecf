import { BILLING_ERRORS, type BillingErrorCode, type BillingFailure } from '@isomer/protocol/billing-api';
import { describeError, HttpMetrics, type ServiceContext } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Part } from '../parts.ts';
import { Refusal } from './http.ts';

/** An outage fails every request, and one line in this time says as much as all of them. */
const OUTAGE_LOG_MS = 30_000;

function refuse(c: Context, code: BillingErrorCode, error: string): Response {
  const headers = code === 'busy' || code === 'unavailable' ? { 'Retry-After': '2' } : undefined;
  return c.json({ error, code } satisfies BillingFailure, BILLING_ERRORS[code], headers);
}

/** The routes of all parts, with one form of error. */
export function createApp(parts: readonly Part[], { log, registry, clock }: ServiceContext): Hono {
  let quietUntil = 0;
  const app = new Hono()
    .use(new HttpMetrics(registry, 'billing-ingest').middleware())
    .notFound((c) => refuse(c, 'not_found', 'Billing has no such path.'))
    .onError((error, c) => {
      if (error instanceof Refusal) return refuse(c, error.code, error.message);
      if (error instanceof HTTPException) return error.getResponse();
      const facts = { path: c.req.path, cause: describeError(error) };
      if (!isUnavailable(error)) {
        log.error(facts, 'a request failed');
        return refuse(c, 'internal', 'The request failed. The log of billing-ingest says why.');
      }
      if (clock.now() >= quietUntil) {
        log.warn(facts, 'the billing database does not answer');
        quietUntil = clock.now() + OUTAGE_LOG_MS;
      }
      return refuse(c, 'unavailable', 'The billing database does not answer. Try again; the log says why.');
    });
  for (const { routes } of parts) if (routes) app.route('/', routes);
  return app;
}
