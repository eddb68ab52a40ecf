import type { MessageQueueTrigger, Stored } from '@isomer/api';
import { NAMESPACE_HEADER } from '@isomer/hmac-auth';
import { hmacAuth } from '@isomer/hmac-auth/hono';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import type { ZodType } from 'zod';
import { DRIVER_TYPES } from '../brokers/drivers.ts';
import { DEAD_LETTER_PATH, deadLetter, REPORT_PATH, type Report, report } from '../connector/wire.ts';
import type { DeadLetters } from '../delivery/dead-letters.ts';
import { MAX_LETTER_BYTES } from '../delivery/letter-size.ts';
import { bindingOf } from '../triggers/binding.ts';

type Trigger = Stored<MessageQueueTrigger>;

/** A little over the largest letter, so that `DeadLetters` is the one to say that it is too large. */
const MAX_BODY_BYTES = MAX_LETTER_BYTES + 2 ** 20;
const MAX_SPOOL_BYTES = 16 * MAX_BODY_BYTES;
/** Past either the answer is 429, and a connector tries again. */
const PER_NAMESPACE = { requests: 4, bytes: MAX_BODY_BYTES + 2 ** 20 };
const MAX_PARSED_BYTES = 2 * MAX_BODY_BYTES;

export interface ConnectorApiDeps {
  /** The trigger of this UID, if it may have a connector, and that connector's keys. */
  holderOf(triggerUid: string): { trigger: Trigger; keys: Uint8Array[] } | undefined;
  onReport(trigger: Trigger, report: Report): Promise<void>;
  deadLetters: Pick<DeadLetters, 'add'>;
  clock: Clock;
  log: Logger;
}

/** Where connectors report, and leave dead letters. A request names no trigger: its key decides whose it is. */
export function createConnectorApi({ holderOf, onReport, deadLetters, clock, log }: ConnectorApiDeps): Hono {
  const inHand = new Map<string, { requests: number; bytes: number }>();
  let bytesParsed = 0;

  /** It comes before the signature, which is known to be good only once the whole body is kept. */
  const admit: MiddlewareHandler = async (c, next) => {
    const namespace = holderOf(c.req.header(NAMESPACE_HEADER) ?? '')?.trigger.metadata.namespace;
    if (!namespace) return c.body(null, 401);
    const declared = c.req.header('transfer-encoding') ? MAX_BODY_BYTES : Number(c.req.header('content-length') ?? 0);
    const bytes = Math.min(declared, MAX_BODY_BYTES);
    const own = inHand.get(namespace) ?? { requests: 0, bytes: 0 };
    if (own.requests >= PER_NAMESPACE.requests || own.bytes + bytes > PER_NAMESPACE.bytes) return c.body(null, 429);
    inHand.set(namespace, own);
    own.requests++;
    own.bytes += bytes;
    try {
      return await next();
    } finally {
      own.bytes -= bytes;
      if (--own.requests === 0) inHand.delete(namespace);
    }
  };

  const taking =
    <T>(shape: ZodType<T>, take: (trigger: Trigger, body: T) => Promise<object | undefined>) =>
    async (c: Context) => {
      const trigger = holderOf(c.get('hmacNamespace') ?? '')?.trigger;
      if (!trigger) return c.body(null, 401);
      const bytes = c.get('hmacBody')?.size ?? 0;
      if (bytesParsed + bytes > MAX_PARSED_BYTES) return c.body(null, 429);
      bytesParsed += bytes;
      try {
        const body = shape.safeParse(await c.req.json().catch(() => undefined));
        if (!body.success) return c.text(`${body.error.issues[0]?.path.join('.') || 'The body'} is not valid.\n`, 400);
        const refusal = await take(trigger, body.data);
        return refusal ? c.json(refusal) : c.body(null, 204);
      } finally {
        bytesParsed -= bytes;
      }
    };

  const bury = taking(deadLetter, async (trigger, { message, failure }) => {
    const binding = bindingOf(trigger, DRIVER_TYPES);
    if ('reason' in binding) return binding;
    const outcome = await deadLetters.add(binding, message, failure);
    return outcome === 'published' ? undefined : outcome;
  });
  const keys = (uid = '') => holderOf(uid)?.keys.map((key) => ({ key, namespace: uid })) ?? [];
  return new Hono()
    .use(admit)
    .use(hmacAuth({ keys, maxBodyBytes: MAX_BODY_BYTES, maxSpoolBytes: MAX_SPOOL_BYTES, now: () => clock.now() }))
    .post(
      REPORT_PATH,
      taking(report, async (trigger, body) => void (await onReport(trigger, body))),
    )
    .post(DEAD_LETTER_PATH, bury)
    .onError((error, c) => {
      log.debug({ cause: describeError(error) }, "cannot store a connector's request for now");
      return c.body(null, 503);
    });
}
