import { type CanaryConfig, canaryConfigs, functionAliases, httpTriggers, RELEASE_ANNOTATIONS } from '@isomer/api';
import { CANARY_DEFAULTS, canaryPlan, isFinished } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { integer, required, text, toggle, type Values } from '../framework/flags.ts';
import { outputFlag, tableIn } from '../output/formats.ts';
import { versionName } from '../releases/pins.ts';
import {
  columnsOf,
  currentCondition,
  deleteCommand,
  type Kind,
  listCommand,
  printObject,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { poll } from '../resources/poll.ts';
import { BRIEF_WAIT_MS } from '../resources/settle.ts';
import { assignGiven, durationText, nameFlag, usageError } from '../resources/shared-flags.ts';
import { create, mustFind, update, validated } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

const DEFAULT_THRESHOLD = 10;
const { increment, duration, minCalls, maxWait } = CANARY_DEFAULTS;

const stateOf = (canary: CanaryConfig) => currentCondition(canary, 'Progressing');

function describeStatus(canary: CanaryConfig): string | undefined {
  const state = stateOf(canary);
  const isHeld = state?.status === 'False' && !isFinished(canary);
  return isHeld ? `pending (${state.reason})` : canary.status?.status;
}

const canaryKind: Kind<CanaryConfig> = {
  resource: canaryConfigs,
  noun: 'canary',
  group: 'canary',
  sample: 'trial',
  columns: [
    { title: 'TRIGGER', value: ({ spec }) => spec.trigger },
    { title: 'OLD', value: ({ spec }) => spec.oldfunction },
    { title: 'NEW', value: ({ spec }) => spec.newfunction },
    { title: 'STATUS', value: describeStatus },
    { title: 'WEIGHT', value: ({ status }) => status?.progress?.weight },
    { title: 'CALLS', value: ({ status }) => status?.progress?.calls },
    { title: 'FAILURES', value: ({ status }) => status?.progress?.failures },
    { title: 'INCREMENT', value: ({ spec }) => spec.weightincrement, wide: true },
    { title: 'INTERVAL', value: ({ spec }) => spec.duration, wide: true },
    { title: 'THRESHOLD', value: ({ spec }) => spec.failurethreshold, wide: true },
  ],
};

const paceFlags = {
  'increment-step': integer('percent', `the share of calls that each step moves (default: ${increment})`, {
    aliases: ['step'],
    min: 1,
    max: 100,
  }),
  // Fission's short name has this typing error.
  'increment-interval': {
    ...durationText(`how long a step lasts (default: ${duration})`),
    aliases: ['interval', 'internal'],
  },
  'failure-threshold': integer('percent', `roll back when more calls than this fail (default: ${DEFAULT_THRESHOLD})`, {
    aliases: ['threshold'],
    max: 100,
  }),
  'min-calls': integer('count', `the calls that the new side must have had for a step to pass (default: ${minCalls})`),
  'max-wait': durationText(`how much longer a step waits for them before it rolls back (default: ${maxWait})`),
};

const followFlag = { wait: toggle('print each step until the rollout ends, and fail unless it succeeds') };

function applyPace(canary: CanaryConfig, flags: Values<typeof paceFlags>): CanaryConfig {
  const { metadata, spec } = canary;
  assignGiven(spec, {
    weightincrement: flags['increment-step'],
    duration: flags['increment-interval'],
    failurethreshold: flags['failure-threshold'],
  });
  const annotations = assignGiven(metadata.annotations ?? {}, {
    [RELEASE_ANNOTATIONS.minCalls]: flags['min-calls']?.toString(),
    [RELEASE_ANNOTATIONS.maxWait]: flags['max-wait'],
  });
  if (Object.keys(annotations).length > 0) metadata.annotations = annotations;
  const { problems } = canaryPlan(canary);
  if (problems.length > 0) throw usageError(`Canary "${metadata.name}" is not valid: ${problems.join(' ')}`);
  return validated(canaryConfigs, canary);
}

/** Says what the controller makes of it, and with `wait` goes on until the end. */
async function follow(target: Target, name: string, wait: boolean | undefined): Promise<void> {
  const { terminal } = target;
  const look = async (said?: string) => {
    const canary = await mustFind(target, canaryConfigs, name);
    const state = stateOf(canary);
    const isSettled = state && canary.status?.progress?.phase !== 'moving';
    return isSettled && (state.message !== said || isFinished(canary)) ? { canary, state } : undefined;
  };
  let news = await poll(look, BRIEF_WAIT_MS);
  if (!news)
    terminal.warn(`Canary "${name}" is saved, but the platform has not acted on it yet. Run \`isomer check\`.`);
  for (;;) {
    const { canary, state } = news ?? {};
    const outcome = canary && isFinished(canary) ? canary.status?.status : undefined;
    if (outcome === 'succeeded') return terminal.result(`canary '${name}' succeeded. ${state?.message}`);
    if (outcome) {
      const hint = `To try again, delete it first: \`isomer canary delete ${name}\`.`;
      throw new PlatformError('CANARY_FAILED', `Canary "${name}" ${outcome}. ${state?.message}`, { hint });
    }
    if (state?.status === 'True') terminal.progress(state.message);
    else if (state) terminal.warn(`Canary "${name}" is waiting (${state.reason}). ${state.message}`);
    if (!wait) return;
    news = await poll(() => look(state?.message), Number.POSITIVE_INFINITY);
  }
}

const createCommand = command({
  name: 'create',
  summary: "Move a route's calls to new code step by step, and back if they fail",
  details:
    'If the route calls an alias, the two sides are versions and the alias moves. Otherwise they are the two functions that the route has weights for.',
  examples: [
    'canary create --name trial --httptrigger hello --oldfunction hello-v1 --newfunction hello-v2',
    'canary create trial --httptrigger shop --oldfn shop-a --newfn shop-b --step 10 --interval 1m --threshold 2 --wait',
  ],
  flags: {
    ...nameFlag('canary'),
    httptrigger: required(text('name', 'the route whose calls are moved and counted', { aliases: ['route'] })),
    newfunction: required(text('name', 'the version or function that gains calls', { aliases: ['newfn'] })),
    oldfunction: required(text('name', 'the version or function that has them now', { aliases: ['oldfn'] })),
    ...paceFlags,
    ...followFlag,
  },
  async run(session, flags) {
    const target = await session.targetToChange();
    const { name, httptrigger: trigger } = flags;
    const { alias, name: functionName } = (await mustFind(target, httpTriggers, trigger)).spec.functionref;
    if (alias) await mustFind(target, functionAliases, alias);
    const side = (given: string) => (alias ? versionName(functionName, given) : given);
    const sides = { oldfunction: side(flags.oldfunction), newfunction: side(flags.newfunction) };
    const pace = { weightincrement: increment, duration, failurethreshold: DEFAULT_THRESHOLD };
    const spec = { trigger, ...sides, ...pace, failureType: 'status-code' };
    const canary = applyPace({ metadata: { name, namespace: target.namespace }, spec }, flags);
    reportSaved(target, canaryKind, { object: await create(target, canaryConfigs, canary), change: 'created' });
    await follow(target, name, flags.wait);
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change a running canary's pace or threshold",
  examples: ['canary update --name trial --increment-step 50 --increment-interval 30s'],
  flags: { ...nameFlag('canary'), ...paceFlags, ...followFlag },
  async run(session, flags) {
    const target = await session.targetToChange();
    const saved = await update(target, canaryConfigs, flags.name, (current) => {
      if (!isFinished(current)) return applyPace(current, flags);
      throw usageError(
        `Canary "${flags.name}" has ${current.status?.status} already.`,
        'Delete it, and create another.',
      );
    });
    reportSaved(target, canaryKind, saved);
    await follow(target, flags.name, flags.wait);
  },
});

const getCommand = command({
  name: 'get',
  summary: 'Show how far a canary has come, and why',
  examples: ['canary get trial', 'canary get --name trial -o yaml'],
  flags: { ...nameFlag('canary'), ...outputFlag },
  async run(session, { name, output }) {
    const found = await mustFind(await session.target(), canaryConfigs, name);
    await printObject(session, canaryKind, found, output, () =>
      [tableIn(output, columnsOf(canaryKind), [found]), stateOf(found)?.message].filter(Boolean).join('\n\n'),
    );
  },
});

async function warnOfSplit(target: Target, name: string): Promise<void> {
  const found = await mustFind(target, canaryConfigs, name);
  const progress = found.status?.progress;
  if (!progress || isFinished(found)) return;
  const { newfunction, oldfunction, weight, alias, trigger } = progress;
  const undo = alias ? `alias update ${alias} --clear-weight` : `route update ${trigger} --function ${oldfunction}`;
  target.terminal.warn(`${newfunction} keeps ${weight}% of the calls. Take them back with \`isomer ${undo}\`.`);
}

export const canary: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand,
    { ...listCommand(canaryKind), summary: 'List canaries' },
    deleteCommand(canaryKind, { before: warnOfSplit }),
    waitCommand(canaryKind),
  ],
};
