/** What a tenant's suspension or quota does to a call is no fault of its message, and uses up no try. */
import { parseRetryAfter } from '@isomer/retry-transport';
import type { Obstacle } from '../brokers/broker.ts';
import { type Pauses, suspended } from '../triggers/pauses.ts';
import type { Reply, RouterClient } from './router-client.ts';

/** The router asks for a little over a minute at most. */
const MAX_WAIT_MS = 90_000;

export interface Refusal extends Obstacle {
  /** The least time to wait before the next call. */
  waitMs?: number | undefined;
}

export function tenantRefusal(
  namespace: string,
  reply: Reply,
  { reason, limit, now }: { reason: string | undefined; limit: string | undefined; now: number },
): Refusal | undefined {
  if (reply.status === 403 && reason === 'tenant_suspended') return suspended(namespace);
  // Only the router names a limit. Without one, a function is passing on what a call of its own was told.
  if (reply.status !== 429 || reason !== 'quota_exceeded' || !limit) return undefined;
  return {
    reason: 'QuotaExceeded',
    message: `Namespace "${namespace}" has used up its quota ${limit}. Messages wait; to get through them faster, have it raised.`,
    waitMs: Math.min(parseRetryAfter(reply.retryAfter, now) ?? 0, MAX_WAIT_MS),
  };
}

/** A pause takes a running call's instance or its state away, so whatever fails during one is put down to it. */
export function heedingPauses(router: Pick<RouterClient, 'call'>, pauses: Pauses): Pick<RouterClient, 'call'> {
  return {
    async call(binding, call) {
      const reply = pauses.of(binding.namespace) ?? (await router.call(binding, call));
      const hasFailed = 'status' in reply && (reply.status >= 300 || reply.isBroken);
      return (hasFailed && pauses.of(binding.namespace)) || reply;
    },
  };
}
