import { type FunctionVersion, functions, RELEASE_ANNOTATIONS } from '@isomer/api';
import { poll } from '@isomer/platform-client/poll';
import {
  DEFAULT_RETAIN,
  listVersions,
  prune,
  publish,
  readUses,
  retainOf,
  surplusOf,
  type Uses,
} from '@isomer/releases';
import { errorCode } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { integer, text, toggle } from '../../framework/flags.ts';
import { outputFlag, show, showTable } from '../../output/formats.ts';
import { type Column, formatAge } from '../../output/table.ts';
import { counted } from '../../output/wording.ts';
import { duration, nameFlag } from '../../resources/shared-flags.ts';
import { mustFind } from '../../resources/store.ts';

const BUILD_WAIT_MS = 600_000;
const SHORT_DIGEST = 'sha256:'.length + 12;

export const publishCommand = command({
  name: 'publish',
  summary: "Keep a function's present code and settings as a version that never changes",
  details: 'If the newest version is the same already, it makes none and names that one.',
  examples: ['fn publish --name hello', "fn publish hello --description 'Round prices up' --wait -o json"],
  flags: {
    ...nameFlag('function'),
    description: text('text', 'a note that `fn versions` shows'),
    wait: toggle('wait for a build that has not ended'),
    timeout: duration('how long --wait waits (default: 10m)'),
    ...outputFlag,
  },
  async run(session, { name, description, wait, timeout = BUILD_WAIT_MS, output }) {
    const target = await session.targetToChange();
    const { metadata } = await mustFind(target, functions, name);
    const attempt = () => publish(target.client, metadata, { description });
    const unlessBuilding = (error: unknown) => {
      if (errorCode(error) !== 'BUILD_PENDING') throw error;
      return undefined;
    };
    const awaited = wait ? await poll(() => attempt().catch(unlessBuilding), timeout) : undefined;
    const { version, isNew } = awaited ?? (await attempt());
    const said = `version '${version.metadata.name}' ${isNew ? 'created' : 'unchanged'}`;
    await show(session.terminal, output, version, () => said);
    if (description && version.metadata.annotations?.[RELEASE_ANNOTATIONS.description] !== description) {
      session.terminal.warn('The description was not saved, because no version was made.');
    }
  },
});

function versionColumns(uses: Uses, isWide: boolean): Column<FunctionVersion>[] {
  return [
    { title: 'NAME', value: ({ metadata }) => metadata.name + (metadata.deletionTimestamp ? ' (deleting)' : '') },
    { title: 'DIGEST', value: ({ spec }) => (isWide ? spec.packageDigest : spec.packageDigest.slice(0, SHORT_DIGEST)) },
    { title: 'AGE', value: ({ spec }) => formatAge(spec.publishedAt) },
    { title: 'USED_BY', value: ({ metadata }) => [...uses.get(metadata.name)].join() },
    { title: 'IMAGE', value: ({ spec }) => spec.envRuntimeImage, wide: true },
    { title: 'DESCRIPTION', value: ({ metadata }) => metadata.annotations?.[RELEASE_ANNOTATIONS.description] },
  ];
}

export const versionsCommand = command({
  name: 'versions',
  summary: "List a function's versions, oldest first, and what keeps each",
  examples: ['fn versions --name hello', 'fn versions hello -o wide'],
  flags: { ...nameFlag('function'), ...outputFlag },
  async run(session, { name, output }) {
    const target = await session.target();
    const versions = await listVersions(target.client, await mustFind(target, functions, name));
    const columns = versionColumns(await readUses(target.client, target.namespace), output === 'wide');
    await showTable(session.terminal, output, columns, versions);
    if (versions.length === 0) session.terminal.progress(`Publish one with \`isomer fn publish ${name}\`.`);
  },
});

export const gcVersionsCommand = command({
  name: 'gc-versions',
  summary: "Delete a function's old versions, except those that something refers to",
  examples: ['fn gc-versions --name hello --keep 3'],
  flags: {
    ...nameFlag('function'),
    keep: integer('count', `the newest versions to keep (default: --retain-versions, or ${DEFAULT_RETAIN})`, {
      min: 1,
    }),
  },
  async run(session, { name, keep }) {
    const target = await session.targetToChange();
    const { client, terminal } = target;
    const fn = await mustFind(target, functions, name);
    const retain = keep ?? retainOf(fn) ?? DEFAULT_RETAIN;
    const { deleted, kept } = await prune(client, surplusOf(await listVersions(client, fn), retain));
    for (const version of deleted) terminal.result(`version '${version}' deleted`);
    for (const { name: version, usedBy } of kept) terminal.result(`version '${version}' kept for ${usedBy.join(', ')}`);
    if (deleted.length + kept.length === 0)
      terminal.result(`nothing is older than the newest ${counted(retain, 'version')}`);
  },
});
