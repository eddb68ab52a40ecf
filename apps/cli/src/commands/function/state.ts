import { Readable } from 'node:stream';
import { functions, parseDuration } from '@isomer/api';
import { ask, parseAnswer, type Question } from '@isomer/platform-client/durable';
import {
  type KeyList,
  keyPath,
  keyProblem,
  MAX_LIST_LIMIT,
  SCOPE_KEYSPACE_PARAMETER,
  SCOPE_NAMESPACE_PARAMETER,
  STATE_PATH,
  STATE_TTL_HEADER,
  STATE_VERSION_HEADER,
} from '@isomer/protocol/state-api';
import { InvalidArgumentError } from 'commander';
import { type CommandSpec, command } from '../../framework/command.ts';
import { type Flag, integer, required, text, type Values } from '../../framework/flags.ts';
import { readPayload } from '../../input/payload.ts';
import { outputFlag, serialize } from '../../output/formats.ts';
import { printableLine } from '../../output/printable.ts';
import { inNamespace } from '../../output/wording.ts';
import { atMostOneOf, durationText, usageError } from '../../resources/shared-flags.ts';
import { mustFind, refuseMissingNamespace } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';

const scopeFlags = {
  name: text('name', 'the function whose keys these are', { positional: true }),
  keyspace: text('name', 'a keyspace, in place of a function'),
};

const keyFlag = required<string>({
  placeholder: 'key',
  help: 'the key',
  parse(value) {
    const problem = keyProblem(value);
    if (problem) throw new InvalidArgumentError(problem);
    return value;
  },
});

/** As in Fission, 0 leaves it to the keyspace. The service takes `0s` to mean for ever. */
const ttlFlag: Flag<string | undefined> = {
  placeholder: 'duration|never',
  help: "when the key expires (default: the function's --state-ttl)",
  parse(value) {
    if (value === 'never') return '0s';
    const spelled = durationText('').parse(value, undefined);
    // A header holds no "µ".
    return parseDuration(spelled) ? spelled.replace(/[µμ]/g, 'u') : undefined;
  },
};

const versionFlag = (help: string, min: number) => integer('version', help, { min, max: Number.MAX_SAFE_INTEGER });
const ifMatch = (version: number | undefined): Question['headers'] =>
  version === undefined ? {} : { 'if-match': String(version) };

async function keyspaceOf(target: Target, flags: Values<typeof scopeFlags>): Promise<string> {
  atMostOneOf(flags, 'name', 'keyspace');
  const { name, keyspace } = flags;
  if (keyspace && !/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/.test(keyspace)) {
    throw usageError(`"${keyspace}" is not a keyspace.`, 'Use lower-case letters, digits, and inner "-" and ".".');
  }
  if (keyspace) return keyspace;
  if (!name) throw usageError('Whose keys?', 'Give --name or --keyspace.');
  const { state } = (await mustFind(target, functions, name)).spec;
  if (state) return state.keyspace || name;
  const hint = `Turn it on with \`isomer fn update --name ${name} --state${inNamespace(target)}\`.`;
  throw usageError(`Function "${name}" keeps no state.`, hint);
}

function askState(target: Target, keyspace: string, question: Omit<Question, 'query'> & Partial<Question>) {
  const scope = { [SCOPE_NAMESPACE_PARAMETER]: target.namespace, [SCOPE_KEYSPACE_PARAMETER]: keyspace };
  return ask(target, 'stateUrl', { ...question, query: { ...question.query, ...scope } });
}

const get = command({
  name: 'get',
  summary: "Print a key's value, byte for byte",
  details: 'Its version goes to standard error. With -o json the value is base64.',
  examples: ['fn state get --name cart --key ada', 'fn state get cart --key ada -o json'],
  flags: { ...scopeFlags, key: keyFlag, ...outputFlag },
  async run(session, { key, output, ...scope }) {
    const { terminal } = session;
    const target = await session.target();
    const { headers, body } = await askState(target, await keyspaceOf(target, scope), { path: keyPath(key) });
    const version = Number(headers[STATE_VERSION_HEADER]);
    if (output === 'json' || output === 'yaml') {
      return terminal.write(await serialize({ key, version, value: body.toString('base64') }, output));
    }
    terminal.progress(`Version: ${version}`);
    await terminal.copy(Readable.from([body]));
  },
});

const set = command({
  name: 'set',
  summary: 'Set a key',
  details: 'Without --value or --value-file, the value is read from standard input, byte for byte.',
  examples: [
    `fn state set --name cart --key ada --value '{"items":[]}' --ttl 1h`,
    'fn state set cart --key logo --value-file logo.png --if-version 0',
  ],
  flags: {
    ...scopeFlags,
    key: keyFlag,
    value: text('text', 'the value'),
    'value-file': text('file', 'a file that holds the value; - for standard input'),
    ttl: ttlFlag,
    'if-version': versionFlag('write only if the key has this version; 0 for only if it is absent', 0),
  },
  async run(session, flags) {
    const target = await session.targetToChange();
    if (flags.keyspace) await refuseMissingNamespace(target);
    const { headers } = await askState(target, await keyspaceOf(target, flags), {
      method: 'PUT',
      path: keyPath(flags.key),
      headers: { ...ifMatch(flags['if-version']), ...(flags.ttl && { [STATE_TTL_HEADER]: flags.ttl }) },
      body: await readPayload(session.host.streams, 'value', { text: flags.value, file: flags['value-file'] }),
    });
    target.terminal.result(`key '${printableLine(flags.key)}' set, at version ${headers[STATE_VERSION_HEADER]}`);
  },
});

const deleteCommand = command({
  name: 'delete',
  aliases: ['rm'],
  summary: 'Delete a key, if it exists',
  examples: ['fn state delete --name cart --key ada'],
  flags: { ...scopeFlags, key: keyFlag, 'if-version': versionFlag('delete only if the key has this version', 1) },
  async run(session, flags) {
    const target = await session.targetToChange();
    const question = { method: 'DELETE', path: keyPath(flags.key), headers: ifMatch(flags['if-version']) };
    await askState(target, await keyspaceOf(target, flags), question);
    target.terminal.result(`key '${printableLine(flags.key)}' deleted`);
  },
});

async function* pagesOfKeys(target: Target, keyspace: string, prefix: string | undefined): AsyncGenerator<string[]> {
  let cursor: string | undefined;
  do {
    const question = { path: STATE_PATH, query: { prefix, cursor, limit: MAX_LIST_LIMIT } };
    const page = parseAnswer<KeyList>((await askState(target, keyspace, question)).body);
    yield page.keys;
    cursor = page.cursor;
  } while (cursor);
}

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List the keys, one to a line',
  examples: ['fn state list --name cart', 'fn state list cart --prefix user/ -o json'],
  flags: { ...scopeFlags, prefix: text('text', 'only the keys that start with this'), ...outputFlag },
  async run(session, { prefix, output, ...scope }) {
    const { terminal, host } = session;
    const target = await session.target();
    const pages = pagesOfKeys(target, await keyspaceOf(target, scope), prefix);
    if (output === 'json' || output === 'yaml') {
      return terminal.write(await serialize((await Array.fromAsync(pages)).flat(), output));
    }
    for await (const keys of pages) {
      if (host.outputClosed.aborted) return;
      if (keys.length > 0) terminal.result(keys.map(printableLine).join('\n'));
    }
  },
});

export const state: CommandSpec = {
  name: 'state',
  summary: "Read and change the keys of a function's state",
  commands: [get, set, deleteCommand, list],
};
