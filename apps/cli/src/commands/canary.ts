import {
  type CanaryConfig,
  canaryConfigs,
  functionAliases,
  functions,
  httpTriggers,
  RELEASE_ANNOTATIONS,
} from '@isomer/api';
import { CANARY_DEFAULTS, canaryPlan, isFinished } from '@isomer/releases';
import { command, type Group } from '../framework/command.ts';
import { integer, required, text, toggle, type Values } from '../framework/flags.ts';
import { outputFlag, tableIn } from '../output/formats.ts';
import { canaryKind, follow, stateOf } from '../releases/canaries.ts';
import { mustFindVersion } from '../releases/versions.ts';
import {
  columnsOf,
  createAndReport,
  deleteCommand,
  listCommand,
  printObject,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { assignGiven, durationText, nameFlag, usageError } from '../resources/shared-flags.ts';
import { mustFind, update, validated } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

const DEFAULT_THRESHOLD = 10;
const { increment, duration, minCalls, maxWait } = CANARY_DEFAULTS;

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

type Sides = Record<'httptrigger' | 'oldfunction' | 'newfunction', string>;

/** Refuses what would fail the canary for good, so that a typing error leaves nothing to delete. */
async function sidesOf(target: Target | undefined, { httptrigger, oldfunction, newfunction }: Sides) {
  if (!target) {
    if (![oldfunction, newfunction].some((side) => /^\d+$/.test(side))) return { oldfunction, newfunction };
    throw usageError('A manifest needs the whole name of a version.', 'Give it as in hello-v2.');
  }
  const { alias, name } = (await mustFind(target, httpTriggers, httptrigger)).spec.functionref;
  if (!alias) return { oldfunction, newfunction };
  const fn = await mustFind(target, functions, name);
  const named = async (side: string) => (await mustFindVersion(target, fn, side)).metadata.name;
  const sides = { oldfunction: await named(oldfunction), newfunction: await named(newfunction) };
  const { version = 'a digest' } = (await mustFind(target, functionAliases, alias)).spec;
  if (version === sides.oldfunction) return sides;
  const hint = `Name its version as --oldfunction, or move it with \`isomer alias update ${alias} --version\`.`;
  throw usageError(`Alias "${alias}" stands for ${version}, not ${sides.oldfunction}.`, hint);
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
    ...manifestFlags,
  },
  async run(session, flags) {
    const target = await targetUnlessManifests(session, flags);
    const { name, httptrigger: trigger } = flags;
    const sides = await sidesOf(target, flags);
    const metadata = { name, namespace: session.namespaceOn(target) };
    const pace = { weightincrement: increment, duration, failurethreshold: DEFAULT_THRESHOLD };
    const spec = { trigger, ...sides, ...pace, failureType: 'status-code' };
    const canary = applyPace({ metadata, spec }, flags);
    if (!target) return emitManifests(session, flags, [canary]);
    await createAndReport(target, canaryKind, canary);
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
