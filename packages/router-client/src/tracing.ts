import type { Span } from '@isomer/service/tracing';
import type { FunctionCall, RouterClient, Target } from './client.ts';
import type { Refusal } from './refusals.ts';
import type { Reply } from './reply.ts';

async function inSpan(span: Span, call: Promise<Reply | Refusal>): Promise<Reply | Refusal> {
  try {
    const reply = await call;
    // A refusal only means a wait, and an outage must not become a flood of failed spans as well.
    if ('reason' in reply) span.set({ 'isomer.reason': reply.reason });
    else if (reply.status >= 400 || reply.isBroken) span.fail(reply.isBroken ? 'broken' : String(reply.status));
    return reply;
  } catch (error) {
    span.fail('aborted');
    throw error;
  } finally {
    span.end();
  }
}

/** Makes the call as the whole work of `span`, which ends with it. Without a span, it only makes the call. */
export function callInSpan(
  router: Pick<RouterClient, 'call'>,
  span: Span | undefined,
  target: Target,
  call: FunctionCall,
): Promise<Reply | Refusal> {
  if (!span) return router.call(target, call);
  span.set({ 'isomer.namespace': target.namespace });
  return inSpan(span, router.call(target, { ...call, trace: span.context }));
}
