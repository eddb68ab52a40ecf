import { objectKey } from '@isomer/api';
import type { QueuedEvent } from '@isomer/protocol/event-triggers';
import { backoffDelay } from '@isomer/retry-transport';
import { callInSpan, FAILURE_REPLY_BYTES, type Refusal, type Reply, recorded } from '@isomer/router-client';
import type { Leased, Settlement } from '@isomer/statestore';
import { z } from 'zod';
import type { Binding, Trigger } from '../binding.ts';
import type { Catalog } from '../catalog.ts';
import { type Context, isTrouble } from '../context.ts';
import { type Statuses, SUCCEEDED } from '../statuses.ts';
import { requestFor, startFor } from './request.ts';

const RETRY_BACKOFF = { baseMs: 1000, capMs: 60_000 };
/** An event that cannot be delivered is looked at ever more rarely, within these bounds. */
const WAIT_MS = { least: 250, most: 15_000 };

const queuedEvent = z.looseObject({ id: z.string(), triggerUid: z.string(), time: z.iso.datetime() });

export interface CourierOptions<T extends Trigger, B extends Binding> {
  catalog: Catalog<T, B>;
  statuses: Pick<Statuses<T>, 'tell'>;
  /** Whether it is too late to begin. */
  isMissed?(binding: B, event: QueuedEvent, message: Leased): boolean;
  /** Without it, every event that fails is kept. */
  hasRoomForDeadLetter?(message: Leased): Promise<boolean>;
}

function eventIn(body: Uint8Array): QueuedEvent | undefined {
  try {
    return queuedEvent.parse(JSON.parse(new TextDecoder().decode(body)));
  } catch {
    return undefined;
  }
}

const resultOf = (reply: Reply) => Buffer.from(JSON.stringify(recorded(reply)));

/** As in Fission, a redirect is an answer like any other. */
const hasSucceeded = ({ status, isBroken }: Reply) => status < 400 && !isBroken;
const isFinal = ({ status }: Reply) => status >= 400 && status < 500 && status !== 408 && status !== 429;

function describeAnswer({ functionName, workflow }: Binding, { status, isBroken, body }: Reply): string {
  if (!workflow) return `Function "${functionName}" answered ${status}${isBroken ? ' and broke off' : ''}`;
  if (status !== 202) return `Workflow "${workflow}" refused the input${status === 413 ? ' as too large' : ''}`;
  return `Workflow "${workflow}" started run "${/"name":"([\w.-]+)"/.exec(body.toString())?.[1]}"`;
}

/** Makes one attempt at a stored event, and says what is to become of it. */
export class Courier<T extends Trigger, B extends Binding> {
  readonly #context: Context;
  readonly #options: CourierOptions<T, B>;

  constructor(context: Context, options: CourierOptions<T, B>) {
    this.#context = context;
    this.#options = options;
  }

  /** `release` means that the platform was in the way, and no try is used up. */
  async attempt(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement> {
    const { router, metrics, tracer, clock } = this.#context;
    const { catalog, isMissed, statuses } = this.#options;
    const kind = catalog.queue;
    const event = eventIn(message.body);
    if (!event) return { action: 'kill', reason: 'undecodable_envelope', keepMs: this.#keepMs };
    const ref = { namespace: message.namespace, name: message.lane };
    const trigger = catalog.get(objectKey(ref));
    if (trigger?.metadata.uid !== event.triggerUid) {
      const isGone = await catalog.isGone(ref, event.triggerUid, signal).catch(() => false);
      return isGone ? { action: 'ack' } : this.#wait(message);
    }
    const binding = catalog.standingOf(trigger);
    if (isTrouble(binding)) return this.#wait(message);
    if (isMissed?.(binding, event, message)) {
      metrics.missed.inc();
      const why = 'could not start in time, and the policy for missed ticks is "skip"';
      statuses.tell(binding, { reason: 'Missed', message: `The tick of ${event.time} ${why}.` });
      return { action: 'ack' };
    }

    const startedAt = clock.now();
    const target = { ...binding, trigger: `${kind}/${binding.name}` };
    const request = binding.workflow ? startFor(binding, event) : requestFor(binding, event, message.failures + 1);
    const keepBytes = binding.workflow ? FAILURE_REPLY_BYTES : 0;
    const startSpan = () =>
      tracer?.start(`${kind} ${binding.name}`, {
        kind: 'consumer',
        attributes: { 'messaging.message.id': event.id, 'isomer.attempt': message.failures + 1 },
      });
    const reply =
      catalog.missingTargetOf(binding) ??
      (await callInSpan(router, startSpan(), target, { ...request, keepBytes, signal }));
    if ('reason' in reply) {
      metrics.waits.inc({ kind, reason: reply.reason });
      statuses.tell(binding, reply);
      return this.#wait(message, reply);
    }
    // A pause takes a running call's instance away, so whatever fails during one is put down to it.
    if (!hasSucceeded(reply) && catalog.pauseOf(binding.namespace)) return this.#wait(message);
    if (message.failures === 0)
      metrics.lateness.observe({ kind }, Math.max(0, startedAt - Date.parse(event.time)) / 1000);
    return this.#judge(binding, event, message, reply);
  }

  get #keepMs(): number {
    return this.#context.settings.EVENT_DEAD_LETTER_SECONDS * 1000;
  }

  #wait({ enqueuedAt }: Leased, refusal?: Refusal): Settlement {
    const byAge = Math.min(Math.ceil((this.#context.clock.now() - enqueuedAt) / 4), WAIT_MS.most);
    return { action: 'release', delayMs: Math.max(byAge, WAIT_MS.least, refusal?.waitMs ?? 0) };
  }

  async #judge(binding: B, event: QueuedEvent, message: Leased, reply: Reply): Promise<Settlement> {
    const { metrics, clock } = this.#context;
    const { catalog, statuses, hasRoomForDeadLetter } = this.#options;
    const { queue: kind } = catalog;
    const attempts = message.failures + 1;
    const answer = describeAnswer(binding, reply);
    const end = (result: string, outcome: string, text: string) => {
      const times = { scheduledTime: event.time, finishedTime: new Date(clock.now()).toISOString() };
      const run = { id: event.id, ...times, result, statusCode: reply.status, attempts, callId: reply.callId ?? '' };
      metrics.deliveries.inc({ kind, namespace: binding.namespace, function_namespace: binding.namespace, outcome });
      statuses.tell(binding, { reason: result, message: text, run, isManual: event.isManual });
    };

    if (hasSucceeded(reply)) {
      end(SUCCEEDED, 'succeeded', `${answer}.`);
      return { action: 'ack' };
    }
    if (!isFinal(reply) && attempts <= binding.maxRetries) {
      metrics.retries.inc({ kind });
      statuses.tell(binding, { reason: 'Retrying', message: `${answer} at attempt ${attempts}.` });
      return { action: 'retry', delayMs: Math.ceil(backoffDelay(attempts, RETRY_BACKOFF)), result: resultOf(reply) };
    }
    const dlq = `--queue ${kind} --name ${binding.name}`;
    if ((await hasRoomForDeadLetter?.(message)) === false) {
      end(
        'Failed',
        'dropped',
        `${answer}. It has all the dead letters that it may: run \`isomer fn dlq purge ${dlq}\`.`,
      );
      return { action: 'ack' };
    }
    end('Failed', 'dead_letter', `${answer}. See \`isomer fn dlq list ${dlq}\`.`);
    const reason = isFinal(reply) ? 'http_4xx' : 'retries exhausted';
    return { action: 'kill', reason, keepMs: this.#keepMs, result: resultOf(reply) };
  }
}
