import { fieldName, type Problems, problem } from '../problem.ts';
import type { MessageQueueTrigger, TimeTrigger, WatchTrigger } from '../shapes/event-triggers.ts';
import type { PodSpec } from '../shapes/pod.ts';
import { functionReferenceRules, isSet, oneOf, sameNamespace } from './common.ts';
import { labelMapRules } from './metadata.ts';

export const WATCHED_TYPES = ['pod', 'service', 'replicationcontroller', 'job'];
export const BUILT_IN_BROKERS = ['kafka', 'nats-jetstream', 'redis', 'redis-streams', 'rabbitmq', 'statestore'];
/** The others' subjects, keys and queues may have almost any name, such as `orders.*` or `jobs:new`. */
export const NAME_CHECKED_BROKERS = ['kafka', 'statestore'];
export const KEDA_BROKERS = [
  'kafka',
  'aws-sqs-queue',
  'aws-kinesis-stream',
  'gcp-pubsub',
  'stan',
  'rabbitmq',
  'redis',
  'redis-streams',
  'nats-jetstream',
];
export const CONNECTOR_POD_FIELDS = ['containers', 'nodeSelector', 'tolerations', 'affinity', 'runtimeClassName'];

/** A bad cron expression is admitted, to be reported in the trigger's conditions. */
export function timeTriggerRules({ spec }: TimeTrigger): Problems {
  return functionReferenceRules('spec.functionref', spec.functionref);
}

export function* watchTriggerRules({ metadata, spec }: WatchTrigger): Problems {
  yield* sameNamespace('spec.namespace', spec.namespace, metadata);
  yield* oneOf('spec.type', spec.type.toLowerCase(), WATCHED_TYPES);
  yield* labelMapRules('spec.labelselector', spec.labelselector);
  yield* functionReferenceRules('spec.functionref', spec.functionref);
}

export function* topicRules(field: string, topic: string, broker: string | undefined): Problems {
  if (!/^[\w.-]{1,249}$/.test(topic)) yield problem(field, 'must be 1 to 249 letters, digits, ".", "_" and "-"');
  else if (broker === 'kafka' && !/^[a-z0-9].*[a-z0-9]$/i.test(topic)) {
    yield problem(field, 'must have two characters or more for Kafka, with a letter or digit at each end');
  }
}

function* onlyFields(path: (string | number)[], object: object, allowed: readonly string[]): Problems {
  for (const [key, value] of Object.entries(object)) {
    if (allowed.includes(key) || !isSet(value)) continue;
    yield problem(fieldName([...path, key]), `cannot be set on a connector; keep to ${allowed.join(', ')}`);
  }
}

function* connectorPodRules(pod: PodSpec): Problems {
  yield* onlyFields(['spec', 'podspec'], pod, CONNECTOR_POD_FIELDS);
  for (const [index, container] of pod.containers.entries()) {
    yield* onlyFields(['spec', 'podspec', 'containers', index], container, ['name', 'resources']);
  }
}

export function* messageQueueTriggerRules({ spec }: MessageQueueTrigger): Problems {
  if (spec.functionref) yield* functionReferenceRules('spec.functionref', spec.functionref);
  if (spec.podspec) yield* connectorPodRules(spec.podspec);
  const keda = spec.mqtkind === 'keda';
  yield* oneOf('spec.messageQueueType', spec.messageQueueType, keda ? KEDA_BROKERS : BUILT_IN_BROKERS);
  if (keda || !NAME_CHECKED_BROKERS.includes(spec.messageQueueType ?? '')) return;
  yield* topicRules('spec.topic', spec.topic, spec.messageQueueType);
  if (spec.respTopic) yield* topicRules('spec.respTopic', spec.respTopic, spec.messageQueueType);
  if (spec.errorTopic) yield* topicRules('spec.errorTopic', spec.errorTopic, spec.messageQueueType);
}
