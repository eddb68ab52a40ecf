import { randomBytes } from 'node:crypto';
import { parse } from 'node:path';
import { type Archive, environments, type Package, packages, type Stored } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { command, type Group } from '../framework/command.ts';
import { choice, required, text, toggle } from '../framework/flags.ts';
import { outputFlag } from '../output/formats.ts';
import { formatFields } from '../output/table.ts';
import { refuseIfVersionsNeed } from '../releases/notices.ts';
import { buildWaitFlag, settleBuild } from '../resources/builds.ts';
import { applyCode, codeFlags, namesCode, newPackage } from '../resources/code-flags.ts';
import {
  createAndReport,
  deleteNamed,
  ignoreNotFoundFlag,
  listFlags,
  printList,
  printObject,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { download } from '../resources/download.ts';
import { packageKind } from '../resources/kinds.ts';
import { codeToRead, emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { checkName, toLabel, withSuffix } from '../resources/names.ts';
import { orphansAmong, packageUsers, refuseIfUsed, usersOf } from '../resources/references.ts';
import { settleFunctions } from '../resources/settle.ts';
import { assignGiven, atMostOneOf, nameFlag, usageError } from '../resources/shared-flags.ts';
import { find, listAll, mustBeFree, mustFind, update, validated } from '../resources/store.ts';
import { logs, rebuild } from './package-builds.ts';

const named = nameFlag('package');
const envFlag = text('name', 'the environment that the code is for');

const createCommand = command({
  name: 'create',
  summary: 'Create a package',
  examples: [
    'pkg create --name hello-code --env node --code hello.js',
    `pkg create --env node --deploy 'app/*'`,
    `pkg create --name api-code --env node --src 'api/*' --wait`,
  ],
  flags: {
    name: text('name', "the package's name (default: made from the file's)", { positional: true }),
    env: required(envFlag),
    ...codeFlags,
    ...buildWaitFlag,
    ...manifestFlags,
  },
  async run(session, flags) {
    if (!namesCode(flags)) throw usageError('The package has no code.', 'Give --code, --deploy, --src or --oci.');
    const stem = toLabel(parse(flags.code ?? flags.deployarchive?.[0] ?? flags.sourcearchive?.[0] ?? '').name);
    const name = flags.name ?? withSuffix(stem || 'package', randomBytes(2).toString('hex'));
    checkName(name);
    const target = await targetUnlessManifests(session, flags);
    if (target) await mustBeFree(target, packages, name);
    const empty = newPackage(name, session.namespaceOn(target), flags.env);
    const pkg = validated(packages, await applyCode(empty, codeToRead(flags), target));
    if (!target) return emitManifests(session, flags, [pkg]);
    await createAndReport(target, packageKind, pkg);
    if (!(await find(target, environments, flags.env))) {
      session.terminal.warn(`There is no environment "${flags.env}" yet. Create it with \`isomer env create\`.`);
    }
    await settleBuild(target, name, flags.wait);
    await settleFunctions(target, await usersOf(target, 'Package', name));
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change a package's code; the functions that use it follow",
  examples: ['pkg update --name hello-code --code hello.js', `pkg update --name api-code --src 'api/*' --wait`],
  flags: {
    ...named,
    env: envFlag,
    ...codeFlags,
    ...buildWaitFlag,
    force: toggle('change it even if several functions use it', { short: 'f' }),
  },
  async run(session, flags) {
    const target = await session.targetToChange();
    const users = await usersOf(target, 'Package', flags.name);
    if (users.length > 1 && !flags.force) refuseIfUsed('Package', flags.name, users, 'update');
    const saved = await update(target, packages, flags.name, (pkg) => {
      assignGiven(pkg.spec.environment, { name: flags.env });
      return applyCode(pkg, flags, target);
    });
    reportSaved(target, packageKind, saved);
    await settleBuild(target, flags.name, flags.wait);
    await settleFunctions(target, users);
  },
});

function downloadCommand(name: string, part: 'source' | 'deployment') {
  return command({
    name,
    summary: `Print or save a package's ${part} archive`,
    examples: [`pkg ${name} --name hello-code -o code.zip`],
    flags: { ...named, output: text('file', 'save it here', { short: 'o' }) },
    async run(session, flags) {
      const target = await session.target();
      await download(target, await mustFind(target, packages, flags.name), part, flags.output);
    },
  });
}

function describeArchive(archive: Archive | null | undefined): string | undefined {
  if (archive?.literal) return `${Buffer.byteLength(archive.literal, 'base64')} bytes, inline`;
  return archive?.oci?.image ?? archive?.url;
}

function describePackage({ metadata, spec, status }: Stored<Package>): string {
  const fields = formatFields({
    Name: metadata.name,
    Environment: spec.environment.name,
    Status: status?.buildstatus,
    Reason: status?.buildstatus === 'pending' ? findCondition(status.conditions, 'Ready')?.message : undefined,
    Source: describeArchive(spec.source),
    Deployment: describeArchive(spec.deployment),
    Checksum: spec.deployment?.checksum?.sum,
  });
  return status?.buildlog ? `${fields}\n\nBuild log:\n${status.buildlog.trimEnd()}` : fields;
}

const info = command({
  name: 'info',
  aliases: ['get'],
  summary: 'Show a package and its build log',
  examples: ['pkg info --name hello-code'],
  flags: { ...named, ...outputFlag },
  async run(session, { name, output }) {
    const pkg = await mustFind(await session.target(), packages, name);
    await printObject(session, packageKind, pkg, output, () => describePackage(pkg));
  },
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List packages',
  examples: ['pkg list', 'pkg list --orphan -o json'],
  flags: {
    ...listFlags,
    orphan: toggle('only those that no function uses'),
    status: choice(['pending', 'running', 'succeeded', 'failed', 'none'], 'only those with this build status'),
  },
  run: (session, flags) =>
    printList(session, packageKind, flags, async (all, { client }, scope) => {
      const chosen = all.filter(({ status }) => !flags.status || status?.buildstatus === flags.status);
      return flags.orphan ? orphansAmong(chosen, await packageUsers(client, scope)) : chosen;
    }),
});

const deleteCommand = command({
  name: 'delete',
  aliases: ['rm'],
  summary: 'Delete a package, or all that no function uses',
  examples: ['pkg delete --name hello-code', 'pkg delete --orphan'],
  flags: {
    name: text('name', "the package's name", { positional: true }),
    orphan: toggle('delete every package that no function uses'),
    force: toggle('delete it even if functions use it', { short: 'f' }),
    ...ignoreNotFoundFlag,
  },
  async run(session, flags) {
    const { name } = flags;
    atMostOneOf(flags, 'name', 'orphan');
    if (!name && !flags.orphan) throw usageError('Which package?', 'Give --name or --orphan.');
    const target = await session.targetToChange();
    if (name) {
      const guarded = !flags.force && (await find(target, packages, name));
      if (guarded) refuseIfUsed('Package', name, await usersOf(target, 'Package', name), 'delete');
      if (guarded) await refuseIfVersionsNeed(target, name);
      return deleteNamed(target, packageKind, name, flags.ignorenotfound);
    }
    const { client, namespace } = target;
    const orphans = orphansAmong(await listAll(target, packages), await packageUsers(client, { namespace }));
    for (const { metadata } of orphans) await deleteNamed(target, packageKind, metadata.name, true);
  },
});

export const packageCommands: Group = {
  commands: [
    createCommand,
    updateCommand,
    info,
    logs,
    list,
    downloadCommand('getsrc', 'source'),
    downloadCommand('getdeploy', 'deployment'),
    deleteCommand,
    waitCommand(packageKind),
    rebuild,
  ],
};
