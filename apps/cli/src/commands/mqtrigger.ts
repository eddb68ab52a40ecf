import { type MessageQueueTrigger, messageQueueTriggers } from '@isomer/api';
import { command, type Group } from '../framework/command.ts';
import { choice, integer, pairs, required, text, type Values } from '../framework/flags.ts';
import { deleteCommand, getCommand, listCommand, reportSaved, waitCommand } from '../resources/commands.ts';
import { BUILT_IN_TOPICS } from '../resources/durable-flags.ts';
import { queueTriggerKind } from '../resources/kinds.ts';
import { settleQueueTrigger } from '../resources/settle.ts';
import { assignGiven, dryFlags, nameFlag, printManifests, usageError } from '../resources/shared-flags.ts';
import { create, update, validated } from '../resources/store.ts';

const settingFlags = {
  function: text('name', 'the function to call with each message'),
  topic: text('topic', 'the topic to read'),
  resptopic: text('topic', "where the function's answers go; empty for nowhere"),
  errortopic: text('topic', 'where the messages go that failed; empty for nowhere'),
  maxretries: integer('count', 'tries after the first (default: 0)'),
  contenttype: text('type', 'the Content-Type of a message that has none (default: application/json)', { short: 'c' }),
  mqtkind: choice(['fission', 'keda'], 'who reads the topic (default: fission with statestore, else keda)'),
  pollinginterval: integer('seconds', 'keda: the time between looks at the backlog (default: 30)'),
  cooldownperiod: integer('seconds', 'keda: the idle time before scaling down (default: 300)'),
  minreplicacount: integer('count', 'keda: the fewest consumers (default: 0)'),
  maxreplicacount: integer('count', 'keda: the most consumers (default: 100)'),
  metadata: pairs("a setting of the broker's connection"),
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

/** Changes only what the flags name. */
function applySettings(trigger: MessageQueueTrigger, flags: Values<typeof settingFlags>): MessageQueueTrigger {
  const spec = assignGiven(trigger.spec, {
    functionref: flags.function === undefined ? undefined : { type: 'name', name: flags.function },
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
    metadata: flags.metadata && { ...trigger.spec.metadata, ...Object.fromEntries(flags.metadata) },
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
  return validated(messageQueueTriggers, trigger);
}

const createCommand = command({
  name: 'create',
  summary: 'Create a trigger that calls a function with each message of a topic',
  details: 'It reads what is published from then on. Only the built-in topics, --mqtype statestore, are served yet.',
  examples: [
    'mqt create --name orders --mqtype statestore --topic orders --function ship',
    'mqt create --mqtype statestore --topic jobs --function work --maxretries 2 --errortopic failed-jobs',
  ],
  flags: {
    name: text('name', "the trigger's name (default: a UUID)", { positional: true }),
    mqtype: text('type', 'statestore for the built-in topics, or a kind of broker (default: kafka)'),
    ...settingFlags,
    function: required(settingFlags.function),
    topic: required(settingFlags.topic),
    ...dryFlags,
  },
  async run(session, flags) {
    const target = flags.dry ? undefined : await session.targetToChange();
    const name = flags.name ?? crypto.randomUUID();
    const namespace = target?.namespace ?? session.chosenNamespace ?? 'default';
    const trigger = applySettings(newTrigger(name, namespace, flags.mqtype?.toLowerCase() ?? 'kafka'), flags);
    if (!target) return printManifests(session, [trigger]);
    const object = await create(target, messageQueueTriggers, trigger);
    reportSaved(target, queueTriggerKind, { object, change: 'created' });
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
    reportSaved(target, queueTriggerKind, saved);
    await settleQueueTrigger(target, saved.object);
  },
});

export const mqtrigger: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand(queueTriggerKind),
    listCommand(queueTriggerKind),
    deleteCommand(queueTriggerKind),
    waitCommand(queueTriggerKind),
  ],
};
