import type { IncomingMessage } from 'node:http';
import { mintCallId } from '@isomer/protocol/call-id';
import { Usage } from '../metering/usage.ts';
import type { CallContext } from '../proxy/call.ts';
import { givenRequestId } from '../proxy/headers.ts';
import type { CallPlan } from '../proxy/plan.ts';
import type { Refusal } from '../proxy/replies.ts';

/**
 * Records, unbilled, what the router itself answers for a function: a refusal, or the id of the invocation that it has
 * stored. Returns the header by which the caller and the gateway's log know the record.
 */
export function recordOwnAnswer(
  request: IncomingMessage,
  { target, origin }: Pick<CallPlan, 'target' | 'origin'>,
  outcome: Refusal | string,
  { meter, clock }: CallContext,
): string[] {
  const now = Math.floor(clock.now());
  const id = mintCallId(now);
  if (meter) {
    const usage = new Usage(id, target, origin, now, performance.now());
    const isStored = typeof outcome === 'string';
    usage.status = isStored ? 202 : outcome.status;
    usage.detail = { requestId: isStored ? outcome : givenRequestId(request) };
    meter.recordOwnAnswer(usage, isStored ? undefined : { reason: outcome.reason, message: outcome.text });
  }
  return ['X-Isomer-Call-Id', id];
}
