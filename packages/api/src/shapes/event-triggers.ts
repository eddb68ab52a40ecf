import { z } from 'zod';
import { dnsLabel, integer, stringMap, text, timestamp } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';
import { podSpec } from './pod.ts';
import { triggerTarget } from './references.ts';

const timeSpec = z.object({
  cron: z.string().describe('Five fields, six with seconds first, or a form such as @hourly or @every 5m.'),
  functionref: triggerTarget,
  method: z.string().default('POST').describe('The method of each call.'),
  subpath: z.string().default('/').describe('The path of each call.'),
});

const watchSpec = z.object({
  namespace: dnsLabel.describe("The namespace to watch: the trigger's own."),
  type: z.string().describe('pod, service, replicationcontroller or job.'),
  labelselector: stringMap.describe('Labels that a watched object must have.').optional(),
  functionref: triggerTarget,
});

const eventRun = z.object({
  id: z.string().describe('The id that the function was given.'),
  scheduledTime: timestamp.describe('When the tick was due, or the change was seen.'),
  finishedTime: timestamp.describe('When its last attempt ended.'),
  result: z.string().describe('Succeeded or Failed.'),
  statusCode: z.int32().describe('Of the last attempt.'),
  attempts: z.int32().describe('How many were made.'),
  callId: z.string().describe("Finds the last attempt's log lines. Empty if it has none."),
});

const watchStatus = observedStatus.extend({ lastRun: eventRun.describe('The last event that ended.').optional() });

const timeStatus = observedStatus.extend({
  nextTickTime: timestamp.describe('The next tick, as of the last write of this status.').optional(),
  lastRun: eventRun.describe('The last tick that ended.').optional(),
  lastManualRun: eventRun.describe('The last run that was asked for.').optional(),
});

const forKeda = (description: string) => z.int32().describe(`keda: ${description}`).optional();

const messageQueueSpec = z.object({
  mqtkind: text('keda for a connector that KEDA scales; anything else for the built-in consumer.'),
  messageQueueType: text('The kind of broker, such as kafka.'),
  topic: z.string().describe('The topic to read.'),
  respTopic: text('Gets the replies of calls that worked.'),
  errorTopic: text('Gets the messages that failed.'),
  maxRetries: integer('Tries after the first.'),
  contentType: text('The Content-Type of each call.'),
  functionref: triggerTarget.optional(),
  pollingInterval: forKeda('seconds between looks at the backlog.'),
  cooldownPeriod: forKeda('idle seconds before scaling down.'),
  minReplicaCount: forKeda('the fewest consumers.'),
  maxReplicaCount: forKeda('the most consumers.'),
  metadata: stringMap.describe('Settings of the broker connection.').optional(),
  secret: text("The Secret with the broker's credentials."),
  podspec: podSpec.describe("Placement and resources of the connector's pod.").optional(),
});

export const timeTrigger = fissionObject('TimeTrigger', timeSpec, timeStatus);
export const watchTrigger = fissionObject('KubernetesWatchTrigger', watchSpec, watchStatus);
export const messageQueueTrigger = fissionObject('MessageQueueTrigger', messageQueueSpec, observedStatus);

export type TimeTrigger = z.input<typeof timeTrigger>;
export type WatchTrigger = z.input<typeof watchTrigger>;
export type MessageQueueTrigger = z.input<typeof messageQueueTrigger>;
