import { watchTriggers } from '@isomer/api';
import { command, type Group } from '../framework/command.ts';
import { choice, parsePair, text } from '../framework/flags.ts';
import { pinFlags, referenceFrom } from '../releases/pins.ts';
import { createAndReport, deleteCommand, getCommand, listCommand, waitCommand } from '../resources/commands.ts';
import { annotate, retriesFlag, settleTrigger, watchTriggerKind } from '../resources/event-triggers.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { commaList, usageError } from '../resources/shared-flags.ts';
import { mustFind, validated } from '../resources/store.ts';
import { requireCallee, workflowFlag } from '../resources/workflow-flag.ts';

const createCommand = command({
  name: 'create',
  summary: "Create a trigger that calls a function when the namespace's objects change",
  details: 'Each object that exists already arrives first, as ADDED. It needs a cluster.',
  examples: [
    'watch create --name pods --function audit',
    'watch create --function notify --type job --labels app=shop',
  ],
  flags: {
    name: text('name', "the trigger's name (default: a UUID)", { positional: true }),
    function: text('name', 'the function to call with each change'),
    ...pinFlags,
    ...workflowFlag,
    type: choice(['pod', 'service', 'replicationcontroller', 'job'], 'what to watch (default: pod)'),
    labels: commaList({ placeholder: 'a=b,c=d', help: 'labels that an object must have', parse: parsePair }),
    ...retriesFlag,
    ...manifestFlags,
  },
  async run(session, flags) {
    requireCallee(flags);
    const target = await targetUnlessManifests(session, flags);
    const name = flags.name ?? crypto.randomUUID();
    const namespace = session.namespaceOn(target);
    const trigger = validated(watchTriggers, {
      metadata: { name, namespace },
      spec: {
        namespace,
        type: flags.type ?? 'pod',
        labelselector: flags.labels && Object.fromEntries(flags.labels),
        functionref: referenceFrom(undefined, flags),
      },
    });
    annotate(trigger, { maxRetries: flags.maxretries });
    if (!target) return emitManifests(session, flags, [trigger]);
    await createAndReport(target, watchTriggerKind, trigger);
    await settleTrigger(target, watchTriggerKind, name);
  },
});

const deleteWatch = deleteCommand(watchTriggerKind, {
  flags: { function: text('name', 'refuse unless the trigger calls this function') },
  async before(target, name, flags) {
    const { type, name: called } = (await mustFind(target, watchTriggers, name)).spec.functionref;
    if (!flags.function || (flags.function === called && type !== 'workflow')) return;
    const does = type === 'workflow' ? 'starts workflow' : 'calls function';
    throw usageError(`Trigger "${name}" ${does} "${called}", not "${flags.function}".`, 'Leave --function out.');
  },
});

export const watch: Group = {
  commands: [
    createCommand,
    getCommand(watchTriggerKind),
    listCommand(watchTriggerKind),
    deleteWatch,
    waitCommand(watchTriggerKind),
  ],
};
