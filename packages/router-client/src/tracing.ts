import { endingWith, type Span } from '@isomer/service/tracing';
import type { FunctionCall, RouterClient, Target } from './client.ts';
import type { Refusal } from './refusals.ts';
import type { Reply } from './reply.ts';

/** Makes the call as the whole work of `span`, which ends with it. Without a span, it only makes the call. */
export function callInSpan(
  router: Pick<RouterClient, 'call'>,
  span: Span | undefined,
  target: Target,
  call: FunctionCall,
): Promise<Reply | Refusal> {
  if (!span) return router.call(target, call);
  span.set({ 'isomer.namespace': target.namespace });
  return endingWith(span, router.call(target, { ...call, trace: span.context }), (reply) => {
    // A refusal only means a wait, and an outage must not become a flood of failed spans as well.
    if ('reason' in reply) return void span.set({ 'isomer.reason': reply.reason });
    if (reply.isBroken) return 'broken';
    return reply.status >= 400 ? String(reply.status) : undefined;
  });
}
