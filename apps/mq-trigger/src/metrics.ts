import { Counter, collect, OTHER, type Registry, type Sample } from '@isomer/service';
import type { Subscription } from './triggers/subscription.ts';

/** Names and labels are Fission's, where it has them. */
export function createMetrics(registry: Registry) {
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers: [registry] });
  return {
    delivered: counter('fission_eventing_delivered_total', 'Messages whose tries have ended.', 'condition'),
    retries: counter('fission_eventing_retries_total', 'Tries after the first.'),
    errorTopic: counter('fission_eventing_errortopic_total', 'Attempts to put a failed message aside.', 'outcome'),
    responseTopic: counter('fission_eventing_responsetopic_total', 'Attempts to publish a reply.', 'outcome'),
    egress: counter('fission_eventing_egress_total', 'Attempts to publish for an async destination.', 'outcome'),
    trimmed: counter('fission_eventing_trimmed_total', 'Events that retention removed.', 'reason'),
    gaps: counter('fission_eventing_gap_events_total', 'Events that were gone before a trigger read them.'),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;

/** Of one trigger. A tenant's own broker may have any number. */
const MAX_PARTITIONS = 256;

export function boundedLag(lag: Readonly<Record<string, number>>): [string, number][] {
  const partitions = Object.entries(lag);
  const rest = partitions.splice(MAX_PARTITIONS);
  return rest.length === 0 ? partitions : [...partitions, [OTHER, rest.reduce((sum, [, count]) => sum + count, 0)]];
}

/** Read at scrape time, so that a trigger's series go with it. */
export function publishSubscriptions(registry: Registry, all: () => Subscription[]): void {
  const total = (name: string, help: string, counts: (subscription: Subscription) => boolean) =>
    collect(registry, { name, help, type: 'gauge' }, () => [{ labels: {}, value: all().filter(counts).length }]);
  const each = (name: string, help: string, samples: (subscription: Subscription) => Sample[]) =>
    collect(registry, { name, help, type: name.endsWith('_total') ? 'counter' : 'gauge' }, () =>
      all().values().flatMap(samples),
    );
  const labelsOf = ({ binding }: Subscription) => ({
    trigger_name: binding.name,
    trigger_namespace: binding.namespace,
  });

  total('fission_mqt_subscriptions', 'Triggers that this replica reads for.', ({ state }) => state.isReading);
  total('fission_mqt_inprocess', 'Triggers with a message in hand.', ({ inHand }) => inHand > 0);
  each('fission_mqt_status', '1 while this replica reads for the trigger, unhindered.', (subscription) => [
    { labels: labelsOf(subscription), value: Number(subscription.state.isReading && !subscription.obstacle) },
  ]);
  each('fission_mqt_messages_processed_total', 'Messages that were settled.', (subscription) => [
    { labels: labelsOf(subscription), value: subscription.settled },
  ]);
  each(
    'fission_mqt_messages_failed_total',
    'Messages that went to the error topic or the dead letters.',
    (subscription) => [{ labels: labelsOf(subscription), value: subscription.failed }],
  );
  each(
    'fission_mqt_blocked',
    '1 while something holds the trigger up, by the reason of its condition.',
    (subscription) =>
      subscription.obstacle
        ? [{ labels: { ...labelsOf(subscription), reason: subscription.obstacle.reason }, value: 1 }]
        : [],
  );
  each('fission_mqt_message_lag', 'Messages of a partition that are not yet settled.', (subscription) =>
    boundedLag(subscription.state.lag ?? {}).map(([partition, value]) => ({
      labels: { ...labelsOf(subscription), topic: subscription.binding.topic, partition },
      value,
    })),
  );
  each('fission_eventing_lag', 'Events of a built-in topic that are not yet settled.', ({ binding, state }) =>
    Object.values((binding.brokerType === 'statestore' && state.lag) || {}).map((value) => ({
      labels: { namespace: binding.namespace, trigger: binding.name },
      value,
    })),
  );
}
