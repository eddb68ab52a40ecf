import { packages } from '@isomer/api';
import { storageOf } from '@isomer/platform-client/services';
import { archiveIdOf, archiveNotFound, archiveUrl } from '@isomer/protocol/storage';
import { PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { type Flag, required, text, toggle } from '../framework/flags.ts';
import { outputFlag, showTable } from '../output/formats.ts';
import { describeFile } from '../resources/archives.ts';
import { downloadArchive } from '../resources/download.ts';
import { listAll } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

const idFlag: Flag<string> = {
  placeholder: 'id',
  help: "the archive's id, or its URL",
  positional: true,
  parse: (value) => archiveIdOf(value) ?? value,
};
const byId = { id: required(idFlag) };

/** The names of the packages that use each archive, by its id. */
async function usersOf(target: Target): Promise<Map<string | undefined, string[]>> {
  const users = new Map<string | undefined, string[]>();
  for (const { metadata, spec } of await listAll(target, packages)) {
    for (const id of new Set([spec.source, spec.deployment].map((archive) => archiveIdOf(archive?.url ?? '')))) {
      users.set(id, [...(users.get(id) ?? []), metadata.name]);
    }
  }
  return users;
}

const upload = command({
  name: 'upload',
  summary: 'Store a file as it is, and print its id',
  details: 'An archive that no package names is deleted after a while.',
  examples: ['archive upload code.zip'],
  flags: { name: required(text('file', 'the file', { positional: true })) },
  async run(session, flags) {
    const { file } = await describeFile(flags.name);
    const target = await session.targetToChange();
    const { id } = await (await storageOf(target)).upload(file, target.namespace);
    session.terminal.result(id);
  },
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: "List the namespace's archives, with the packages that use them",
  examples: ['archive list'],
  flags: outputFlag,
  async run(session, { output }) {
    const target = await session.target();
    const [ids, users] = await Promise.all([(await storageOf(target)).list(target.namespace), usersOf(target)]);
    const archives = ids.map((id) => ({ id, url: archiveUrl(id), packages: users.get(id) ?? [] }));
    type Row = (typeof archives)[number];
    const columns = [
      { title: 'ID', value: (row: Row) => row.id },
      { title: 'PACKAGES', value: (row: Row) => row.packages.join() },
      { title: 'URL', value: (row: Row) => row.url, wide: true },
    ];
    await showTable(session.terminal, output, columns, archives);
  },
});

const getUrl = command({
  name: 'get-url',
  summary: 'Print the URL by which a package names an archive',
  examples: ['archive get-url ID'],
  flags: byId,
  async run(session, { id }) {
    const target = await session.target();
    const url = archiveUrl(id);
    await (await storageOf(target)).importUrl({ url, namespace: target.namespace });
    session.terminal.result(url);
  },
});

const download = command({
  name: 'download',
  summary: 'Fetch an archive',
  examples: ['archive download ID -o code.zip'],
  flags: { ...byId, output: text('file', 'where to write it (default: standard output)', { short: 'o' }) },
  run: async (session, { id, output }) => downloadArchive(await session.target(), id, output),
});

const remove = command({
  name: 'delete',
  aliases: ['rm'],
  summary: 'Delete an archive',
  examples: ['archive delete ID'],
  flags: {
    ...byId,
    force: toggle('even if a package uses it', { short: 'f' }),
    output: text('file', "unused, as in Fission's command", { short: 'o', hidden: true }),
  },
  async run(session, { id, force }) {
    const target = await session.targetToChange();
    if (!id) throw archiveNotFound(id, target.namespace);
    const users = force ? undefined : (await usersOf(target)).get(id);
    if (users) {
      throw new PlatformError('IN_USE', `The archive holds the code of package ${users.join(', ')}.`, {
        hint: 'Delete the package first, or add --force.',
      });
    }
    await (await storageOf(target)).remove(id, target.namespace);
    session.terminal.result(`archive '${id}' deleted`);
  },
});

export const archive: Group = { commands: [upload, list, getUrl, download, remove] };
