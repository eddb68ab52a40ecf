import { type FunctionAlias, functionAliases, functions, httpTriggers } from '@isomer/api';
import { InvalidArgumentError } from 'commander';
import { command, type Group } from '../framework/command.ts';
import { anyGiven, type Flag, integer, required, text, toggle, type Values } from '../framework/flags.ts';
import { outputFlag, tableIn } from '../output/formats.ts';
import { type Column, formatAge } from '../output/table.ts';
import { aliasKind, resolutionFlags, settleAlias } from '../releases/aliases.ts';
import { versionName } from '../releases/pins.ts';
import { mustFindVersion, refuseForeignAlias } from '../releases/versions.ts';
import {
  columnsOf,
  createAndReport,
  deleteCommand,
  listFlags,
  printList,
  printObject,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { assignGiven, atMostOneOf, nameFlag, usageError } from '../resources/shared-flags.ts';
import { find, listAll, mustFind, nameList, update, validated } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

const digest: Flag<string> = {
  placeholder: 'sha256:hex',
  help: 'stand for the newest version with this code, once there is one',
  parse(given) {
    const sum = /^(?:sha256:)?([0-9a-f]{64})$/i.exec(given)?.[1];
    if (!sum) throw new InvalidArgumentError('Expected "sha256:" and 64 hex digits. See `isomer fn versions -o wide`.');
    return `sha256:${sum.toLowerCase()}`;
  },
};

const functionFlag = text('name', 'the function that the alias belongs to');

const targetFlags = {
  version: text('version', 'the version to stand for, such as hello-v3 or 3'),
  'package-digest': digest,
  weight: integer('percent', 'the share of the calls for --version; the rest go to --secondary-version', { max: 100 }),
  'secondary-version': text('version', 'the version that gets the other calls'),
};

function applyTargets(alias: FunctionAlias, flags: Values<typeof targetFlags>): FunctionAlias {
  atMostOneOf(flags, 'version', 'package-digest');
  const { spec } = alias;
  const full = (given: string | undefined) => given && versionName(spec.functionName, given);
  const [version, secondaryVersion] = [full(flags.version), full(flags['secondary-version'])];
  if (version) delete spec.packageDigest;
  if (flags['package-digest']) delete spec.version;
  // Pointing the alias at its secondary version promotes that.
  if (version && version === spec.secondaryVersion && !secondaryVersion && flags.weight === undefined) endSplit(alias);
  assignGiven(spec, { version, secondaryVersion, packageDigest: flags['package-digest'], weight: flags.weight });
  if (!spec.version && !spec.packageDigest) {
    throw usageError('The alias stands for nothing.', 'Give --version or --package-digest.');
  }
  if ((flags.weight !== undefined && !spec.secondaryVersion) || (secondaryVersion && spec.weight === undefined)) {
    throw usageError('A split needs both --weight and --secondary-version.', 'Give both.');
  }
  return validated(functionAliases, alias);
}

function endSplit({ spec }: FunctionAlias): void {
  delete spec.weight;
  delete spec.secondaryVersion;
}

async function refuseMissingVersions(target: Target, { spec }: FunctionAlias): Promise<void> {
  const fn = await mustFind(target, functions, spec.functionName);
  for (const name of [spec.version, spec.secondaryVersion]) if (name) await mustFindVersion(target, fn, name);
}

const createCommand = command({
  name: 'create',
  summary: 'Create an alias: a name that stands for one version of a function, or for a split between two',
  details: "An alias's name is unique in its namespace, so two functions cannot each have a `prod`.",
  examples: [
    'alias create --name prod --function hello --version hello-v1',
    'alias create trial --function hello --version 1 --weight 90 --secondary-version 2',
  ],
  flags: {
    ...nameFlag('alias'),
    function: required(functionFlag),
    ...targetFlags,
    ...resolutionFlags,
    ...manifestFlags,
  },
  async run(session, flags) {
    const target = await targetUnlessManifests(session, flags);
    const metadata = { name: flags.name, namespace: session.namespaceOn(target) };
    const alias = applyTargets({ metadata, spec: { functionName: flags.function } }, flags);
    if (!target) return emitManifests(session, flags, [alias]);
    const namesake = await find(target, functionAliases, flags.name);
    if (namesake) refuseForeignAlias(namesake, flags.function);
    await refuseMissingVersions(target, alias);
    await createAndReport(target, aliasKind, alias);
    await settleAlias(target, flags.name, flags);
  },
});

const changeFlags = { ...targetFlags, 'clear-weight': toggle('end the split: all calls go to --version') };

const updateCommand = command({
  name: 'update',
  summary: 'Move an alias to another version, or change its split',
  examples: [
    'alias update --name prod --version hello-v2',
    'alias update prod --weight 90 --secondary-version 3',
    'alias update prod --clear-weight',
  ],
  flags: {
    ...nameFlag('alias'),
    function: text('name', 'refuse unless the alias belongs to this function'),
    ...changeFlags,
    ...resolutionFlags,
  },
  async run(session, flags) {
    atMostOneOf(flags, 'clear-weight', 'weight');
    atMostOneOf(flags, 'clear-weight', 'secondary-version');
    if (!anyGiven(changeFlags, flags)) throw usageError('Nothing to change.', 'Give --version, for example.');
    const target = await session.targetToChange();
    const saved = await update(target, functionAliases, flags.name, async (current) => {
      if (flags.function) refuseForeignAlias(current, flags.function);
      if (flags['clear-weight']) endSplit(current);
      const changed = applyTargets(current, flags);
      await refuseMissingVersions(target, changed);
      return changed;
    });
    reportSaved(target, aliasKind, saved);
    await settleAlias(target, flags.name, flags);
  },
});

const historyColumns: Column<{ version: string; switchedAt: string }>[] = [
  { title: 'EARLIER', value: ({ version }) => version },
  { title: 'LEFT', value: ({ switchedAt }) => `${formatAge(switchedAt)} ago` },
];

const getCommand = command({
  name: 'get',
  summary: 'Show one alias, and the versions that it stood for before',
  examples: ['alias get prod', 'alias get --name prod -o yaml'],
  flags: { ...nameFlag('alias'), ...outputFlag },
  async run(session, { name, output }) {
    const found = await mustFind(await session.target(), functionAliases, name);
    const history = found.status?.history?.toReversed() ?? [];
    await printObject(session, aliasKind, found, output, () => {
      const summary = tableIn(output, columnsOf(aliasKind), [found]);
      return history.length > 0 ? `${summary}\n\n${tableIn(output, historyColumns, history)}` : summary;
    });
  },
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List aliases',
  examples: ['alias list', 'alias list --function hello -o wide'],
  flags: { ...listFlags, function: text('name', "only this function's") },
  run: (session, flags) =>
    printList(session, aliasKind, flags, (all) =>
      all.filter(({ spec }) => !flags.function || spec.functionName === flags.function),
    ),
});

async function warnOfCallers(target: Target, name: string): Promise<void> {
  const callers = (await listAll(target, httpTriggers)).filter(({ spec }) => spec.functionref.alias === name);
  if (callers.length > 0) target.terminal.warn(`These routes call it, and now answer 404: ${nameList(callers)}.`);
}

export const alias: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand,
    list,
    deleteCommand(aliasKind, { after: warnOfCallers }),
    waitCommand(aliasKind, 'Resolved'),
  ],
};
