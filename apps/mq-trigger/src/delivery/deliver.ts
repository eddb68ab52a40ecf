import { backoffDelay, parseRetryAfter } from '@isomer/retry-transport';
import { type Clock, type Counter, describeError, type Logger } from '@isomer/service';
import type { Broker, Message, Obstacle, OutgoingMessage, Signals } from '../brokers/broker.ts';
import type { Metrics } from '../metrics.ts';
import type { Binding } from '../triggers/binding.ts';
import type { DeadLetters, Failure } from './dead-letters.ts';
import { callHeaders } from './headers.ts';
import { isSuccess, type Reply, type RouterClient } from './router-client.ts';

const RETRY_BACKOFF = { baseMs: 500, capMs: 30_000 };
const OBSTACLE_BACKOFF = { baseMs: 100, capMs: 5000 };

export interface DeliveryDeps {
  broker: Broker;
  router: Pick<RouterClient, 'call'>;
  deadLetters: DeadLetters;
  clock: Clock;
  log: Logger;
  metrics: Metrics;
}

export interface Delivery {
  binding: Binding;
  message: Message;
  signals: Signals;
  /** Hears what the message waits for, and undefined when that is over. */
  onObstacle(obstacle: Obstacle | undefined, stage: 'call' | 'output'): void;
  /** Keeps a message that failed and has no error topic. */
  bury(failure: Failure): Promise<'published' | Obstacle>;
}

/** Calls the function until it succeeds or its tries are spent. Only a call that it could have run is a try. */
async function callFunction(deps: DeliveryDeps, delivery: Delivery): Promise<{ reply: Reply; attempts: number }> {
  const { router, broker, clock, metrics } = deps;
  const { binding, message, signals } = delivery;
  const keepBytes = binding.respTopic ? broker.maxMessageBytes : 0;
  let [attempts, waits, hasBroken] = [1, 0, false];
  for (;;) {
    signals.stopping.throwIfAborted();
    const headers = callHeaders(binding, message, attempts);
    const reply = await router.call(binding, { headers, body: message.payload, keepBytes, signal: signals.cut });
    if ('reason' in reply) {
      const { waitMs = 0, ...obstacle } = reply;
      delivery.onObstacle(obstacle, 'call');
      await clock.sleep(Math.max(backoffDelay(++waits, OBSTACLE_BACKOFF), waitMs), signals.stopping);
      continue;
    }
    delivery.onObstacle(undefined, 'call');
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

/** Repeats `put` until it works, without calling the function again. */
async function persist(
  { clock }: DeliveryDeps,
  { signals, onObstacle }: Delivery,
  count: (worked: boolean) => void,
  put: () => Promise<'published' | Obstacle>,
): Promise<void> {
  for (let waits = 1; ; waits++) {
    signals.cut.throwIfAborted();
    // An outage is worth outlasting even while we stop. A refusal may last until somebody edits this very trigger.
    let until = signals.stopping;
    const outcome = await put().catch((error): Obstacle => {
      until = signals.cut;
      return { reason: 'PublishFailed', message: `The outcome of a call cannot be stored: ${describeError(error)}` };
    });
    count(outcome === 'published');
    if (outcome === 'published') return;
    onObstacle(outcome, 'output');
    await clock.sleep(backoffDelay(waits, OBSTACLE_BACKOFF), until);
  }
}

function reasonToFail(reply: Reply, binding: Binding): string | undefined {
  if (!isSuccess(reply)) return 'retries exhausted';
  if (reply.isBroken) return 'retries exhausted (reply cut short)';
  return binding.respTopic && reply.isTruncated ? 'reply too large for the response topic' : undefined;
}

/**
 * The same for every broker. Resolves once the function has succeeded and its reply is on the response topic, or the
 * message itself is on the error topic or buried. Rejects only after one of the signals has aborted.
 */
export async function deliver(deps: DeliveryDeps, delivery: Delivery): Promise<void> {
  const { broker, metrics, log } = deps;
  const { binding, message } = delivery;
  const { namespace, name, respTopic, errorTopic } = binding;
  const counting = (counter: Counter, success: string) => (worked: boolean) =>
    counter.inc({ outcome: worked ? success : 'error' });
  const publish = (counter: Counter, topic: string, outgoing: OutgoingMessage) =>
    persist(deps, delivery, counting(counter, 'published'), () => broker.publish(namespace, topic, outgoing));

  const { reply, attempts } = await callFunction(deps, delivery);
  const reason = reasonToFail(reply, binding);
  if (reason) {
    const { status, callId } = reply;
    log.warn({ trigger: `${namespace}/${name}`, offset: message.offset, status, callId, reason }, 'a message failed');
    const bury = () => delivery.bury({ reason, attempts, reply });
    if (errorTopic) await publish(metrics.errorTopic, errorTopic, message);
    else await persist(deps, delivery, counting(metrics.errorTopic, 'dead_letter'), bury);
  } else if (respTopic) {
    await publish(metrics.responseTopic, respTopic, { payload: reply.body, contentType: reply.contentType });
  }
  metrics.delivered.inc({ condition: reason ? 'exhausted' : 'success' });
}
