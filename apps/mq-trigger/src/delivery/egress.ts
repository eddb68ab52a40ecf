import { type MessageQueueTrigger, objectKey } from '@isomer/api';
import type { WatchCache } from '@isomer/controller';
import { egressQueue } from '@isomer/protocol/async-calls';
import { backoffDelay } from '@isomer/retry-transport';
import { describeError } from '@isomer/service';
import { type Consumer, consume, type Leased, type Settlement, type Store } from '@isomer/statestore';
import { isTopicName } from '@isomer/topics';
import type { OutgoingMessage } from '../brokers/broker.ts';
import { bindingOf } from '../triggers/binding.ts';
import type { Pauses } from '../triggers/pauses.ts';
import { type DeadLetters, egressJob, exhumed, type Origin, recorded, TRIGGER_LANE_PREFIX } from './dead-letters.ts';
import { type DeliveryDeps, deliver } from './deliver.ts';

const CONCURRENCY = 256;
const PUBLISH_BACKOFF = { baseMs: 1000, capMs: 60_000 };
/** How long a job waits for its topic before it is a dead letter. */
export const MAX_EGRESS_AGE_MS = 6 * 3_600_000;
const REDRIVE_PAUSE_MS = 5000;

export interface EgressDeps extends DeliveryDeps {
  store: Store;
  triggers: Pick<WatchCache<MessageQueueTrigger>, 'get'>;
  deadLetters: DeadLetters;
  pauses: Pauses;
  /** How long dead letters stay. */
  keepMs: number;
}

function decode(body: Uint8Array) {
  try {
    return egressJob.parse(JSON.parse(Buffer.from(body).toString()));
  } catch {
    return undefined;
  }
}

function kill({ keepMs }: EgressDeps, reason: string, response?: object): Settlement {
  return { action: 'kill', reason, keepMs, result: response && Buffer.from(JSON.stringify(response)) };
}

async function publish(deps: EgressDeps, job: Leased, topic: string, message: OutgoingMessage): Promise<Settlement> {
  const { broker, clock, metrics } = deps;
  const outcome = await broker
    .publish(job.namespace, topic, message)
    .catch((error) => ({ reason: 'PublishFailed', message: describeError(error) }));
  if (outcome === 'published') {
    metrics.egress.inc({ outcome });
    return { action: 'ack' };
  }
  const isOld = (since: number) => clock.now() - since >= MAX_EGRESS_AGE_MS;
  const isExpired = isOld(job.enqueuedAt) && isOld(await deps.pauses.lastAt(job.namespace, clock.now()));
  metrics.egress.inc({ outcome: isExpired ? 'expired' : 'retry' });
  if (!isExpired) return { action: 'retry', delayMs: backoffDelay(job.failures + 1, PUBLISH_BACKOFF) };
  return kill(deps, 'expired', { statusCode: 0, error: outcome.message });
}

/** Gives a dead letter to its trigger as that is now, beside the topic's own messages. */
async function redeliver(
  deps: EgressDeps,
  namespace: string,
  origin: Origin,
  outgoing: OutgoingMessage,
  cut: AbortSignal,
): Promise<Settlement> {
  const trigger = deps.triggers.get(objectKey({ namespace, name: origin.name }));
  if (!trigger) return kill(deps, `trigger "${origin.name}" does not exist`);
  const binding = bindingOf(trigger, [deps.broker.type]);
  if ('reason' in binding) return kill(deps, `trigger "${origin.name}" is not served (${binding.reason})`);

  const message = exhumed(origin, outgoing);
  // A letter whose function is away goes back to the queue, or it would keep a place from other tenants' jobs.
  const away = new AbortController();
  let settlement: Settlement = { action: 'ack' };
  try {
    await deliver(deps, {
      binding,
      message,
      signals: { stopping: AbortSignal.any([cut, away.signal]), cut },
      onObstacle: (obstacle, stage) => (obstacle && stage === 'call' ? away.abort() : undefined),
      async bury({ reason, reply }) {
        settlement = kill(deps, reason, recorded(reply));
        return 'published';
      },
    });
  } catch (error) {
    if (!away.signal.aborted) throw error;
    return { action: 'release', delayMs: REDRIVE_PAUSE_MS };
  }
  return settlement;
}

/** Works off a broker's queue: what async destinations publish, and its triggers' dead letters, new or redriven. */
export function drainEgress(deps: EgressDeps): Consumer {
  const { store, broker, deadLetters, pauses, clock, log, metrics } = deps;
  return consume({
    queues: store.queues,
    queue: egressQueue(broker.type),
    concurrency: CONCURRENCY,
    capacityOf({ namespace, lane }) {
      if (pauses.of(namespace)) return 0;
      return lane.startsWith(TRIGGER_LANE_PREFIX) ? 1 : CONCURRENCY;
    },
    clock,
    onError: (error) => log.debug({ cause: describeError(error) }, 'cannot work off the egress queue for now'),
    async handle(leased, signal) {
      const job = decode(leased.body);
      const message = { payload: Buffer.from(job?.payload ?? '', 'base64'), contentType: job?.contentType };
      const isTooLarge = message.payload.length > broker.maxMessageBytes;
      if (!job || !isTopicName(job.topic) || isTooLarge) {
        metrics.egress.inc({ outcome: 'malformed' });
        return kill(deps, isTooLarge ? 'too large for a topic' : 'undecodable_envelope');
      }
      const { trigger: origin } = job;
      if (!origin) return publish(deps, leased, job.topic, message);
      if (await deadLetters.takeTicket(leased.namespace, origin)) return kill(deps, origin.reason, origin.response);
      return redeliver(deps, leased.namespace, origin, message, signal);
    },
  });
}
