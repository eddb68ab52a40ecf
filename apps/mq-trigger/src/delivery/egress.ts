import { objectKey } from '@isomer/api';
import { egressQueue, TRIGGER_LANE_PREFIX } from '@isomer/protocol/async-calls';
import { backoffDelay } from '@isomer/retry-transport';
import { recorded } from '@isomer/router-client';
import { describeError } from '@isomer/service';
import { endingWith, startPublishing, type TraceContext } from '@isomer/service/tracing';
import { type Consumer, consume, type Leased, type Settlement, type Store } from '@isomer/statestore';
import { isTopicName } from '@isomer/topics';
import type { Broker, Obstacle, OutgoingMessage } from '../brokers/broker.ts';
import { BROKER_REASONS } from '../brokers/driver.ts';
import { NO_KAFKA, TOPIC_FORBIDDEN } from '../connections/shared-kafka.ts';
import type { TriggerController } from '../triggers/controller.ts';
import type { Pauses } from '../triggers/pauses.ts';
import type { Budgets } from './budget.ts';
import type { DeadLetters } from './dead-letters.ts';
import { type DeliveryDeps, deliver } from './deliver.ts';
import { decodeJob, exhumed, type Origin } from './egress-job.ts';
import { withTrace } from './tracing.ts';

const CONCURRENCY = 256;
const PUBLISH_BACKOFF = { baseMs: 1000, capMs: 60_000 };
/** How long a job waits for its topic before it is a dead letter. */
export const MAX_EGRESS_AGE_MS = 6 * 3_600_000;
/** For a redriven letter that cannot be delivered just now. */
const LATER: Settlement = { action: 'release', delayMs: 5000 };
/** How long a redriven letter's outcome waits to be published. The trigger's other letters wait behind it, unseen. */
const OUTPUT_PATIENCE_MS = 30_000;
/** For a queue that holds only dead letters. The store tells of new ones. */
const LETTERS_POLL_MS = 5000;
/** No later try would fare better. */
const HOPELESS = new Map<string, string>([
  [BROKER_REASONS.tooLarge, 'too large for a topic'],
  [TOPIC_FORBIDDEN, 'topic forbidden'],
  [NO_KAFKA.reason, 'the platform has no Kafka'],
]);

export interface EgressDeps extends Omit<DeliveryDeps, 'broker'> {
  brokerType: string;
  /** Where async destinations of that type go, if there are any such. */
  outlet: Pick<Broker, 'publish'> | undefined;
  store: Store;
  budgets: Budgets;
  triggers: Pick<TriggerController, 'redeliveryFor'>;
  deadLetters: DeadLetters;
  pauses: Pauses;
  /** How long dead letters stay. */
  keepMs: number;
}

function kill({ keepMs }: EgressDeps, reason: string, response?: object): Settlement {
  return { action: 'kill', reason, keepMs, result: response && Buffer.from(JSON.stringify(response)) };
}

function malformed(deps: EgressDeps, reason: string, response?: object): Settlement {
  deps.metrics.egress.inc({ outcome: 'malformed' });
  return kill(deps, reason, response);
}

const unpublished = (deps: EgressDeps, { reason, message }: Obstacle) =>
  kill(deps, `its outcome cannot be published (${reason})`, { statusCode: 0, error: message });

async function publish(
  deps: EgressDeps,
  job: Leased,
  { topic, trace }: { topic: string; trace?: TraceContext | undefined },
  message: OutgoingMessage,
): Promise<Settlement> {
  const { outlet, brokerType, tracer, clock, metrics } = deps;
  if (!outlet || !isTopicName(topic)) return malformed(deps, 'undecodable_envelope');
  const span = tracer && startPublishing(tracer, trace, { namespace: job.namespace, brokerType, topic });
  const publishing = outlet
    .publish(job.namespace, topic, withTrace(message, span?.context ?? trace, tracer))
    .catch((error) => ({ reason: 'PublishFailed', message: describeError(error) }));
  const outcome = await endingWith(span, publishing, (ending) => (ending === 'published' ? undefined : ending.reason));
  if (outcome === 'published') {
    metrics.egress.inc({ outcome });
    return { action: 'ack' };
  }
  const hopeless = HOPELESS.get(outcome.reason);
  if (hopeless) return malformed(deps, hopeless, { statusCode: 0, error: outcome.message });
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
  const route = deps.triggers.redeliveryFor(objectKey({ namespace, name: origin.name }));
  if (!route) return kill(deps, `trigger "${origin.name}" does not exist`);
  if (route === 'later') return LATER;
  if ('reason' in route) return kill(deps, `trigger "${origin.name}" is not served (${route.reason})`);
  const { binding, broker } = route;
  // Only an open broker says how large a reply may be.
  const opened = binding.respTopic && (await broker.open());
  if (opened && 'reason' in opened) return broker.closing.aborted ? LATER : unpublished(deps, opened);

  const message = exhumed(origin, outgoing);
  // A letter whose function is away goes back to the queue, or it would keep a place from other tenants' jobs.
  const away = new AbortController();
  const stuck = new AbortController();
  let settlement: Settlement = { action: 'ack' };
  let stuckSince: number | undefined;
  function onObstacle(obstacle: Obstacle | undefined, stage: 'call' | 'output'): void {
    if (!obstacle) return;
    if (stage === 'call') return away.abort();
    stuckSince ??= deps.clock.now();
    if (deps.clock.now() - stuckSince < OUTPUT_PATIENCE_MS) return;
    settlement = unpublished(deps, obstacle);
    stuck.abort();
  }
  const ending = AbortSignal.any([cut, stuck.signal]);
  try {
    await deliver(
      { ...deps, broker },
      {
        binding,
        message,
        replies: deps.budgets.replies.open(namespace),
        signals: { stopping: AbortSignal.any([ending, away.signal, broker.closing]), cut: ending },
        onObstacle,
        async bury({ reason, reply }) {
          settlement = kill(deps, reason, recorded(reply));
          return 'published';
        },
      },
    );
  } catch (error) {
    if (stuck.signal.aborted) return settlement;
    if (!away.signal.aborted && !broker.closing.aborted) throw error;
    return LATER;
  }
  return settlement;
}

/** Works off a broker's queue: what async destinations publish, and its triggers' dead letters, new or redriven. */
export function drainEgress(deps: EgressDeps): Consumer {
  const { store, brokerType, outlet, deadLetters, pauses, clock, log } = deps;
  return consume({
    queues: store.queues,
    queue: egressQueue(brokerType),
    pollMs: outlet ? undefined : LETTERS_POLL_MS,
    concurrency: CONCURRENCY,
    capacityOf({ namespace, lane }) {
      if (pauses.of(namespace)) return 0;
      return lane.startsWith(TRIGGER_LANE_PREFIX) ? 1 : CONCURRENCY;
    },
    clock,
    onError: (error) => log.debug({ cause: describeError(error) }, 'cannot work off the egress queue for now'),
    async handle(leased, signal) {
      const job = decodeJob(leased.body);
      if (!job) return malformed(deps, 'undecodable_envelope');
      const message = { payload: Buffer.from(job.payload, 'base64'), contentType: job.contentType };
      const { trigger: origin } = job;
      if (!origin) return publish(deps, leased, job, message);
      if (await deadLetters.takeTicket(leased.namespace, origin)) return kill(deps, origin.reason, origin.response);
      return redeliver(deps, leased.namespace, origin, message, signal);
    },
  });
}
