import type { MessageQueueTrigger, Stored } from '@isomer/api';
import { hmacAuth } from '@isomer/hmac-auth/hono';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { LIMITS } from '@isomer/statestore';
import { type Context, Hono } from 'hono';
import type { ZodType } from 'zod';
import { DRIVER_TYPES } from '../brokers/drivers.ts';
import { DEAD_LETTER_PATH, deadLetter, REPORT_PATH, type Report, report } from '../connector/wire.ts';
import type { DeadLetters } from '../delivery/dead-letters.ts';
import { type Binding, bindingOf } from '../triggers/binding.ts';

type Trigger = Stored<MessageQueueTrigger>;

/** A little over the largest letter, so that `DeadLetters` is the one to say that it is too large. */
const MAX_BODY_BYTES = LIMITS.valueBytes + 2 ** 20;
const MAX_SPOOL_BYTES = 16 * MAX_BODY_BYTES;
/** Past either the answer is 429, and a connector tries again. */
const MAX_REQUESTS_PER_NAMESPACE = 4;
const MAX_BYTES_IN_HAND = 2 * MAX_BODY_BYTES;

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
  const requests = new Map<string, number>();
  let bytesInHand = 0;
  /** `DeadLetters` keeps its counts by the binding. */
  const bindings = new WeakMap<Trigger, Binding>();

  function count(namespace: string, bytes: number, change: 1 | -1): void {
    const now = (requests.get(namespace) ?? 0) + change;
    if (now > 0) requests.set(namespace, now);
    else requests.delete(namespace);
    bytesInHand += change * bytes;
  }

  const taking =
    <T>(shape: ZodType<T>, take: (trigger: Trigger, body: T) => Promise<object | undefined>) =>
    async (c: Context) => {
      const trigger = holderOf(c.get('hmacNamespace') ?? '')?.trigger;
      if (!trigger) return c.body(null, 401);
      const [{ namespace }, bytes] = [trigger.metadata, c.get('hmacBody')?.size ?? 0];
      const isBusy =
        (requests.get(namespace) ?? 0) >= MAX_REQUESTS_PER_NAMESPACE || bytesInHand + bytes > MAX_BYTES_IN_HAND;
      if (isBusy) return c.body(null, 429);
      count(namespace, bytes, 1);
      try {
        const body = shape.safeParse(await c.req.json().catch(() => undefined));
        if (!body.success) return c.text(`${body.error.issues[0]?.path.join('.') || 'The body'} is not valid.\n`, 400);
        const refusal = await take(trigger, body.data);
        return refusal ? c.json(refusal) : c.body(null, 204);
      } finally {
        count(namespace, bytes, -1);
      }
    };

  const bury = taking(deadLetter, async (trigger, { message, failure }) => {
    const binding = bindings.get(trigger) ?? bindingOf(trigger, DRIVER_TYPES);
    if ('reason' in binding) return binding;
    bindings.set(trigger, binding);
    const outcome = await deadLetters.add(binding, message, failure);
    return outcome === 'published' ? undefined : outcome;
  });
  const keys = (uid = '') => holderOf(uid)?.keys.map((key) => ({ key, namespace: uid })) ?? [];
  return new Hono()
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
