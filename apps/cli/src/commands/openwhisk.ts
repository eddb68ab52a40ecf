import {
  listCredentials,
  listWithStates,
  newAuth,
  parseAuth,
  revokeCredential,
  saveCredential,
} from '@isomer/openwhisk/credentials';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { text, type Values } from '../framework/flags.ts';
import { promptHidden } from '../input/prompt.ts';
import { readTextInput } from '../input/text.ts';
import { showTable } from '../output/formats.ts';
import type { Column } from '../output/table.ts';
import { ignoreNotFoundFlag, listFlags } from '../resources/commands.ts';
import { howToEnableOpenwhisk, NO_OPENWHISK, openwhiskUrlOf } from '../resources/openwhisk.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';
import { whyUnserved } from '../tenants/serving.ts';

function explainRefusal(cause: unknown): never {
  if (errorCode(cause) !== 'FORBIDDEN') throw cause;
  const hint = "They are Secrets of the platform's namespace. Ask its administrator.";
  throw new PlatformError('FORBIDDEN', "You may not manage OpenWhisk's credentials.", { hint, cause });
}

const ownerFlags = {
  'openwhisk-namespace': text('name', "what OpenWhisk's clients call the namespace (default: as before, or its name)"),
  subject: text('name', "who holds it, as activations say (default: the OpenWhisk namespace's name)"),
};

async function save(target: Target, auth: string, flags: Values<typeof ownerFlags>): Promise<void> {
  const { client, namespace, platformNamespace: home, terminal } = target;
  const request = { auth, namespace, home, name: flags['openwhisk-namespace'], subject: flags.subject };
  await saveCredential(client, request).catch(explainRefusal);
  if ((await openwhiskUrlOf(target)) === null) terminal.warn(`${NO_OPENWHISK} ${howToEnableOpenwhisk(target)}`);
  const unserved = await whyUnserved(target).catch(() => undefined);
  if (unserved) terminal.warn(`${unserved.message} ${unserved.fix}`);
}

const create = command({
  name: 'create',
  summary: 'Create a credential, and print it once',
  details: 'It opens all that the namespace has in that API. Only its hash is stored.',
  examples: ['openwhisk key create -n acme', 'openwhisk key create -n acme --openwhisk-namespace ada@example.com'],
  flags: ownerFlags,
  async run(session, flags) {
    const target = await session.targetToChange();
    const auth = newAuth();
    await save(target, auth, flags);
    target.terminal.result(auth);
    target.terminal.progress('Keep it now: it cannot be shown again. It is the AUTH of a .wskprops file.');
  },
});

async function readSource({ host: { streams } }: Session, source: string): Promise<string> {
  if (parseAuth(source)) return source;
  if (source === '-' && streams.stdin.isTTY) return promptHidden(streams, 'uuid:key (not shown): ');
  return readTextInput(streams.stdin, source);
}

const importCommand = command({
  name: 'import',
  summary: 'Accept a credential that its holder already has',
  examples: ['openwhisk key import ~/.wskprops -n acme', 'openwhisk key import -n acme < auth.txt'],
  operands: { '[source]': 'uuid:key, a file that holds it, or a .wskprops file (default: standard input)' },
  flags: ownerFlags,
  async run(session, flags, [source = '-']) {
    const given = await readSource(session, source);
    const auth = /^\s*AUTH\s*=\s*(\S+)/m.exec(given)?.[1] ?? given;
    const target = await session.targetToChange();
    await save(target, auth, flags);
    target.terminal.result(`credential '${parseAuth(auth)?.uuid}' imported`);
  },
});

const viewOf = ({ uuid, name, namespace, subject, state }: Awaited<ReturnType<typeof listWithStates>>[number]) => ({
  uuid,
  namespace,
  openwhiskNamespace: name,
  subject,
  state,
});

const columns: Column<ReturnType<typeof viewOf>>[] = [
  { title: 'UUID', value: ({ uuid }) => uuid },
  { title: 'NAMESPACE', value: ({ namespace }) => namespace },
  { title: 'OPENWHISK NAMESPACE', value: ({ openwhiskNamespace }) => openwhiskNamespace },
  { title: 'SUBJECT', value: ({ subject }) => subject },
  { title: 'STATE', value: ({ state }) => state },
];

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List credentials, without their keys',
  examples: ['openwhisk key list -n acme', 'openwhisk key list -A -o json'],
  flags: listFlags,
  async run(session, { output, 'all-namespaces': isAll }) {
    const { client, platformNamespace, namespace } = await session.target();
    const stored = await listWithStates(client, platformNamespace, isAll ? undefined : namespace).catch(explainRefusal);
    const keys = stored.map(viewOf);
    await showTable(session.terminal, output, columns, keys);
  },
});

const revoke = command({
  name: 'revoke',
  aliases: ['delete', 'rm'],
  summary: 'Revoke a credential, whichever namespace it opens',
  details: "With a namespace's last one, its web actions and feeds stop too.",
  examples: ['openwhisk key revoke 0b6f3c1e-52a4-4d0e-9c57-7a1d2e8f4b90'],
  operands: { '<uuid>': 'the part before the colon' },
  flags: ignoreNotFoundFlag,
  async run(session, { ignorenotfound }, [given = '']) {
    const { client, platformNamespace: home, terminal } = await session.platformToChange();
    const wanted = given.split(':')[0]?.toLowerCase();
    const found = (await listCredentials(client, home).catch(explainRefusal)).find(({ uuid }) => uuid === wanted);
    if (found) {
      await revokeCredential(client, home, found.uuid).catch(explainRefusal);
      return terminal.result(`credential '${found.uuid}' of namespace '${found.namespace}' revoked`);
    }
    if (ignorenotfound) return;
    throw new PlatformError('NOT_FOUND', 'There is no credential with that UUID.', {
      hint: 'See them with `isomer openwhisk key list -A`.',
    });
  },
});

export const openwhisk: Group = {
  commands: [
    {
      name: 'key',
      aliases: ['keys'],
      summary: 'Create, import, list and revoke uuid:key credentials',
      commands: [create, importCommand, list, revoke],
    },
  ],
};
