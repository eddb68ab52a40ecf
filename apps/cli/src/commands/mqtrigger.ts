import { type MessageQueueTrigger, messageQueueTriggers } from '@isomer/api';
import type { Condition } from '@isomer/k8s-conditions';
import { currentCondition } from '@isomer/platform-client/conditions';
import { command, type Group } from '../framework/command.ts';
import { choice, integer, pairs, required, text, type Values } from '../framework/flags.ts';
import { outputFlag, tableIn } from '../output/formats.ts';
import { type Column, formatAge } from '../output/table.ts';
import { pinFlags, referenceFrom } from '../releases/pins.ts';
import { BUILT_IN_TOPICS } from '../resources/async-flags.ts';
import {
  columnsOf,
  createAndReport,
  deleteCommand,
  listCommand,
  printObject,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { queueTriggerKind } from '../resources/kinds.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { credentialWarning, refuseMissingAddress, settleQueueTrigger } from '../resources/queue-triggers.ts';
import { assignGiven, nameFlag, usageError } from '../resources/shared-flags.ts';
import { mustFind, update, validated } from '../resources/store.ts';
import { requireCallee, workflowFlag } from '../resources/workflow-flag.ts';
import type { Session } from '../session.ts';

const settingFlags = {
  function: text('name', 'the function to call with each message'),
  ...pinFlags,
  ...workflowFlag,
  topic: text('topic', 'the topic, subject, list, stream or queue to read'),
  resptopic: text('topic', "where the function's answers go; empty for nowhere"),
  errortopic: text('topic', 'where the messages go that failed; empty for nowhere'),
  maxretries: integer('count', 'tries after the first (default: 0)'),
  contenttype: text('type', 'the Content-Type of a message that has none (default: application/json)', { short: 'c' }),
  mqtkind: choice(
    ['fission', 'keda'],
    'fission for the shared consumer; keda for a connector where KEDA runs (default, but for statestore)',
  ),
  pollinginterval: integer('seconds', 'keda: the time between looks at the backlog (default: 30)'),
  cooldownperiod: integer('seconds', 'keda: the idle time before scaling down (default: 300)'),
  minreplicacount: integer('count', 'keda: the fewest consumers (default: 0)'),
  maxreplicacount: integer('count', 'keda: the most consumers (default: 100)'),
  metadata: pairs("a setting of the broker's connection; an empty value removes it"),
  secret: text('name', "the Secret with the broker's credentials"),
};

/** A trigger with Fission's defaults, except that the built-in topics get the one kind that can read them. */
function newTrigger(name: string, namespace: string, messageQueueType: string): MessageQueueTrigger {
  return {
    metadata: { name, namespace },
    spec: {
      messageQueueType,
      mqtkind: messageQueueType === BUILT_IN_TOPICS ? 'fission' : 'keda',
      topic: '',
      maxRetries: 0,
      contentType: 'application/json',
      pollingInterval: 30,
      cooldownPeriod: 300,
      minReplicaCount: 0,
      maxReplicaCount: 100,
    },
  };
}

function withSettings(current: Record<string, string> | undefined, changes: [string, string][]) {
  return Object.fromEntries(
    Object.entries({ ...current, ...Object.fromEntries(changes) }).filter(([, value]) => value),
  );
}

/** Changes only what the flags name. */
function applySettings(trigger: MessageQueueTrigger, flags: Values<typeof settingFlags>): MessageQueueTrigger {
  const spec = assignGiven(trigger.spec, {
    functionref: referenceFrom(trigger.spec.functionref, flags),
    topic: flags.topic,
    respTopic: flags.resptopic,
    errorTopic: flags.errortopic,
    maxRetries: flags.maxretries,
    contentType: flags.contenttype,
    mqtkind: flags.mqtkind,
    pollingInterval: flags.pollinginterval,
    cooldownPeriod: flags.cooldownperiod,
    minReplicaCount: flags.minreplicacount,
    maxReplicaCount: flags.maxreplicacount,
    metadata: flags.metadata && withSettings(trigger.spec.metadata, flags.metadata),
    secret: flags.secret,
  });
  if (!spec.topic) throw usageError('The trigger has no topic.', 'Give --topic a name.');
  if (spec.topic === spec.respTopic || spec.topic === spec.errorTopic) {
    const flag = spec.topic === spec.respTopic ? '--resptopic' : '--errortopic';
    throw usageError(`With "${spec.topic}" as --topic and ${flag}, the trigger would feed itself.`, 'Name another.');
  }
  if (spec.messageQueueType === BUILT_IN_TOPICS && spec.mqtkind === 'keda') {
    throw usageError('KEDA cannot read the built-in topics.', 'Leave --mqtkind out.');
  }
  const { minReplicaCount: least = 0, maxReplicaCount: most } = spec;
  if (spec.mqtkind === 'keda' && most && least > most) {
    throw usageError(`--minreplicacount is ${least}, above --maxreplicacount, ${most}.`, 'Change one of them.');
  }
  refuseMissingAddress(trigger);
  return validated(messageQueueTriggers, trigger);
}

function warnOfCredentials({ terminal }: Session, { metadata }: Values<typeof settingFlags>): void {
  const warning = credentialWarning(metadata);
  if (warning) terminal.warn(warning);
}

const createCommand = command({
  name: 'create',
  summary: 'Create a trigger that calls a function with each message of a topic',
  details: "--metadata and the keys of --secret say how to reach the broker. Kafka without them is the platform's own.",
  examples: [
    'mqt create --name orders --mqtype statestore --topic orders --function ship',
    'mqt create --mqtype statestore --topic jobs --function work --maxretries 2 --errortopic failed-jobs',
    'mqt create orders --topic orders --function ship --metadata bootstrapServers=kafka.example.com:9093 --secret kafka',
    'mqt create mail --mqtype redis --topic jobs:mail --function send --metadata address=redis.example.com:6379',
    'mqt create news --mqtype nats-jetstream --topic news.today --function post --metadata natsServer=nats://nats:4222',
    'mqt create work --mqtype rabbitmq --topic work --function work --secret rabbitmq',
  ],
  flags: {
    name: text('name', "the trigger's name (default: a UUID)", { positional: true }),
    mqtype: text(
      'type',
      'kafka (default), nats-jetstream, redis, redis-streams, rabbitmq, or statestore for the built-in topics',
    ),
    ...settingFlags,
    topic: required(settingFlags.topic),
    ...manifestFlags,
  },
  async run(session, flags) {
    requireCallee(flags);
    const target = await targetUnlessManifests(session, flags);
    const name = flags.name ?? crypto.randomUUID();
    const namespace = session.namespaceOn(target);
    const trigger = applySettings(newTrigger(name, namespace, flags.mqtype?.toLowerCase() ?? 'kafka'), flags);
    warnOfCredentials(session, flags);
    if (!target) return emitManifests(session, flags, [trigger]);
    const object = await createAndReport(target, queueTriggerKind, trigger);
    await settleQueueTrigger(target, object);
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change some of a trigger's settings",
  examples: ['mqt update --name orders --function ship-v2 --maxretries 3'],
  flags: { ...nameFlag('trigger'), ...settingFlags },
  async run(session, flags) {
    const target = await session.targetToChange();
    const saved = await update(target, messageQueueTriggers, flags.name, (current) => applySettings(current, flags));
    warnOfCredentials(session, flags);
    reportSaved(target, queueTriggerKind, saved);
    await settleQueueTrigger(target, saved.object);
  },
});

const conditionColumns: Column<Condition>[] = [
  { title: 'CONDITION', value: ({ type }) => type },
  { title: 'STATUS', value: ({ status }) => status },
  { title: 'REASON', value: ({ reason }) => reason },
  { title: 'SINCE', value: ({ lastTransitionTime }) => formatAge(lastTransitionTime) },
  { title: 'MESSAGE', value: ({ message }) => message },
];

const getCommand = command({
  name: 'get',
  summary: 'Show one trigger, who reads for it, and what holds it up',
  examples: ['mqt get orders', 'mqt get --name orders -o yaml'],
  flags: { ...nameFlag('trigger'), ...outputFlag },
  async run(session, { name, output }) {
    const trigger = await mustFind(await session.target(), messageQueueTriggers, name);
    const conditions = (trigger.status?.conditions ?? []).flatMap(({ type }) => currentCondition(trigger, type) ?? []);
    await printObject(session, queueTriggerKind, trigger, output, () => {
      const summary = tableIn(output, columnsOf(queueTriggerKind), [trigger]);
      return conditions.length > 0 ? `${summary}\n\n${tableIn(output, conditionColumns, conditions)}` : summary;
    });
  },
});

export const mqtrigger: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand,
    listCommand(queueTriggerKind),
    deleteCommand(queueTriggerKind),
    waitCommand(queueTriggerKind),
  ],
};
