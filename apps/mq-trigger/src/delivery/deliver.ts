import { backoffDelay, parseRetryAfter } from '@isomer/retry-transport';
import { isSuccess, type Reply, type RouterClient } from '@isomer/router-client';
import { type Clock, type Counter, describeError, type Logger } from '@isomer/service';
import { traceIdsIn } from '@isomer/service/request-ids';
import { endingWith, type Span, startPublishing, type Tracer } from '@isomer/service/tracing';
import type { Broker, Message, Obstacle, OutgoingMessage, Signals } from '../brokers/broker.ts';
import { BROKER_REASONS } from '../brokers/driver.ts';
import type { Metrics } from '../metrics.ts';
import type { Binding } from '../triggers/binding.ts';
import type { Allowance } from './budget.ts';
import type { DeadLetters, Failure } from './dead-letters.ts';
import { callHeaders, startHeaders } from './headers.ts';
import { errorRecord, responseRecord } from './records.ts';
import { ReplyRoom } from './reply-room.ts';
import { startProcessing, traceOf, withTrace } from './tracing.ts';

const RETRY_BACKOFF = { baseMs: 500, capMs: 30_000 };
const OBSTACLE_BACKOFF = { baseMs: 100, capMs: 5000 };
/** How long a stop waits for a broker that is away. The edit behind the stop may be what brings it back. */
const OUTLAST_MS = 30_000;
const REPLY_TOO_LARGE = 'reply too large for the response topic';

export interface DeliveryDeps {
  broker: Broker;
  router: Pick<RouterClient, 'call'>;
  deadLetters: Pick<DeadLetters, 'add'>;
  clock: Clock;
  log: Logger;
  metrics: Metrics;
  tracer?: Tracer | undefined;
}

export interface Delivery {
  binding: Binding;
  message: Message;
  signals: Signals;
  /** The trigger's part of the budget for replies. */
  replies: Allowance;
  /** `deliver` sets it. */
  span?: Span | undefined;
  /** Hears what the message waits for, and undefined when that is over. */
  onObstacle(obstacle: Obstacle | undefined, stage: 'call' | 'output'): void;
  /** Keeps a message that failed and has no error topic. */
  bury(failure: Failure): Promise<'published' | Obstacle>;
}

/** Calls the function until it succeeds or its tries are spent. Only a call that it could have run is a try. */
async function callFunction(deps: DeliveryDeps, delivery: Delivery, room: ReplyRoom | undefined) {
  const { router, broker, clock, metrics } = deps;
  const { binding, message, signals } = delivery;
  const keepBytes = room ? broker.maxMessageBytes : 0;
  const onKept = room?.onKept;
  const target = {
    namespace: binding.namespace,
    functionName: binding.functionName,
    release: binding.release,
    workflow: binding.workflow,
    trigger: `queue/${binding.name}`,
  };
  let [attempts, waits, hasBroken] = [1, 0, false];
  for (;;) {
    signals.stopping.throwIfAborted();
    if (room) await room.prepare(signals.stopping);
    const headers = binding.workflow ? startHeaders(binding, message) : callHeaders(binding, message, attempts);
    const trace = delivery.span?.context;
    const reply = await router.call(target, {
      headers,
      body: message.payload,
      keepBytes,
      onKept,
      trace,
      signal: signals.cut,
    });
    room?.hold('body' in reply ? reply.body.length : 0);
    if ('reason' in reply) {
      const { waitMs = 0, ...obstacle } = reply;
      delivery.onObstacle(obstacle, 'call');
      await clock.sleep(Math.max(backoffDelay(++waits, OBSTACLE_BACKOFF), waitMs), signals.stopping);
      continue;
    }
    delivery.onObstacle(undefined, 'call');
    // The run has started, or another try would be refused in the same way.
    if (binding.workflow) return { reply, attempts };
    if (reply.isBroken && room?.hasWaited) continue;
    // A reply that breaks off may be the router's crash. A second is taken for the function's, or it could never end.
    if (reply.isBroken && !hasBroken) {
      hasBroken = true;
      continue;
    }
    if ((isSuccess(reply) && !reply.isBroken) || attempts > binding.maxRetries) return { reply, attempts };
    const asked = Math.min(parseRetryAfter(reply.retryAfter, clock.now()) ?? 0, RETRY_BACKOFF.capMs);
    await clock.sleep(Math.max(backoffDelay(attempts++, RETRY_BACKOFF), asked), signals.stopping);
    metrics.retries.inc();
  }
}

/** Repeats `put` until it works, without calling the function again. False if it never can. */
async function persist(
  { clock }: DeliveryDeps,
  { binding, signals, onObstacle }: Delivery,
  count: (worked: boolean) => void,
  put: () => Promise<'published' | 'never' | Obstacle>,
): Promise<boolean> {
  let stoppingSince: number | undefined;
  for (let waits = 1; ; waits++) {
    signals.cut.throwIfAborted();
    if (signals.stopping.aborted && binding.brokerType !== 'statestore') stoppingSince ??= clock.now();
    // An outage is worth outlasting even while we stop. A refusal may last until somebody edits this very trigger.
    let until = signals.stopping;
    const outcome = await put().catch((error): Obstacle => {
      if (clock.now() - (stoppingSince ?? clock.now()) < OUTLAST_MS) until = signals.cut;
      return { reason: 'PublishFailed', message: `The outcome of a call cannot be stored: ${describeError(error)}` };
    });
    count(outcome === 'published');
    if (typeof outcome === 'string') return outcome === 'published';
    onObstacle(outcome, 'output');
    await clock.sleep(backoffDelay(waits, OBSTACLE_BACKOFF), until);
  }
}

const counting = (counter: Counter, success: string) => (worked: boolean) =>
  counter.inc({ outcome: worked ? success : 'error' });

function publish(deps: DeliveryDeps, delivery: Delivery, counter: Counter, topic: string, record: OutgoingMessage) {
  const { tracer } = deps;
  const span = tracer && startPublishing(tracer, delivery.span?.context, { ...delivery.binding, topic });
  // A connector has no tracer, and still hands on the trace that its message came with.
  const message = withTrace(record, span?.context ?? (traceOf(record) ? undefined : traceOf(delivery.message)), tracer);
  async function put() {
    const outcome = await deps.broker.publish(delivery.binding.namespace, topic, message);
    return outcome !== 'published' && outcome.reason === BROKER_REASONS.tooLarge ? 'never' : outcome;
  }
  const published = persist(deps, delivery, counting(counter, 'published'), put);
  return endingWith(span, published, (isPublished) => (isPublished ? undefined : BROKER_REASONS.tooLarge));
}

function reasonToFail(reply: Reply, binding: Binding): string | undefined {
  if (binding.workflow && !isSuccess(reply)) return reply.status === 413 ? 'input too large' : 'input invalid';
  if (!isSuccess(reply)) return 'retries exhausted';
  if (reply.isBroken) return 'retries exhausted (reply cut short)';
  return binding.respTopic && reply.isTruncated ? REPLY_TOO_LARGE : undefined;
}

async function putAside(deps: DeliveryDeps, delivery: Delivery, failure: Failure): Promise<void> {
  const { metrics, log } = deps;
  const { binding, message } = delivery;
  const { namespace, name, errorTopic } = binding;
  const { status, callId } = failure.reply;
  const place = { trigger: `${namespace}/${name}`, partition: message.partition, offset: message.offset };
  // No message can name its call's request id, which is therefore the call's own.
  const ids = { callId, requestId: callId, ...traceIdsIn((delivery.span?.context ?? traceOf(message))?.traceparent) };
  log.warn({ ...place, status, ...ids, reason: failure.reason }, 'a message failed');
  const record = errorRecord(binding, message, failure);
  if (errorTopic && (await publish(deps, delivery, metrics.errorTopic, errorTopic, record))) return;
  const reason = errorTopic ? `${failure.reason}; too large for the error topic` : failure.reason;
  const bury = () => delivery.bury({ ...failure, reason });
  await persist(deps, delivery, counting(metrics.errorTopic, 'dead_letter'), bury);
}

/**
 * The same for every broker. Resolves once the function has succeeded and its reply is on the response topic, or the
 * message itself is on the error topic or buried. Rejects only after one of the signals has aborted.
 */
export async function deliver(deps: DeliveryDeps, delivery: Delivery): Promise<'success' | 'exhausted'> {
  const { metrics, broker, tracer } = deps;
  const { binding, replies } = delivery;
  delivery.span = tracer && startProcessing(tracer, binding, delivery.message);
  const room = binding.respTopic ? new ReplyRoom(replies, broker.maxMessageBytes) : undefined;
  try {
    const { reply, attempts } = await callFunction(deps, delivery, room);
    let reason = reasonToFail(reply, binding);
    if (!reason && binding.respTopic) {
      const record = responseRecord(binding, reply);
      if (!(await publish(deps, delivery, metrics.responseTopic, binding.respTopic, record))) reason = REPLY_TOO_LARGE;
    }
    delivery.span?.set({ 'isomer.attempt': attempts });
    if (reason) delivery.span?.fail(reason);
    if (reason) await putAside(deps, delivery, { reason, attempts, reply });
    const condition = reason ? 'exhausted' : 'success';
    metrics.delivered.inc({ condition });
    return condition;
  } finally {
    room?.hold(0);
    delivery.span?.end();
  }
}
