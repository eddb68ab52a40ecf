import { basename } from 'node:path';
import { isDataKey, type Secret, secrets } from '@isomer/api';
import { readAtMost } from '@isomer/platform-client/read';
import { command, type Group } from '../framework/command.ts';
import { pairs, repeated, splitOnce, text, type Values } from '../framework/flags.ts';
import { readEnvFile } from '../input/env-file.ts';
import { readUserFile } from '../input/files.ts';
import { promptHidden } from '../input/prompt.ts';
import { liveVersionsUsing } from '../releases/notices.ts';
import { deleteNamed, ignoreNotFoundFlag, type Kind, listCommand, reportSaved } from '../resources/commands.ts';
import { usersOf } from '../resources/references.ts';
import { encodeValues, MAX_SECRET_BYTES, newSecret } from '../resources/secrets.ts';
import { settleFunctions } from '../resources/settle.ts';
import { nameFlag, usageError } from '../resources/shared-flags.ts';
import { find, nameList, type Saved, save, update } from '../resources/store.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';

const keysOf = (object: Secret) => Object.keys(object.data ?? {}).sort();

const secretKind: Kind<Secret> = {
  resource: secrets,
  noun: 'secret',
  group: 'secret',
  sample: 'db',
  columns: [
    { title: 'KEYS', value: (object) => keysOf(object).join() },
    { title: 'TYPE', value: ({ type }) => type, wide: true },
  ],
  // Annotations stay out too: `kubectl apply` keeps a copy of the values in one.
  view(object) {
    const { name, namespace, creationTimestamp } = object.metadata;
    return { metadata: { name, namespace, creationTimestamp }, type: object.type, keys: keysOf(object) };
  },
};

const valueFlags = {
  'from-literal': pairs('a value, as kubectl takes it'),
  'from-file': repeated(text('[KEY=]file', "a file's exact bytes; the key is the file's name unless given")),
  'env-file': repeated(text('file', 'every NAME=value line of a file')),
};

async function readValue({ host: { streams } }: Session, key: string): Promise<Buffer> {
  const bytes = streams.stdin.isTTY
    ? Buffer.from(await promptHidden(streams, `Value of ${key} (not shown): `))
    : await readAtMost(streams.stdin, MAX_SECRET_BYTES, 'Standard input');
  // `echo` ends its text with a line break that nobody means as part of a password.
  const value = Buffer.from(bytes.toString('latin1').replace(/\r?\n$/, ''), 'latin1');
  if (value.length > 0) return value;
  throw usageError('Standard input gave no value for the key without "=".', 'Pipe one in, or write KEY=VALUE.');
}

async function gatherValues(session: Session, flags: Values<typeof valueFlags>, assignments: string[]) {
  const values = new Map<string, string | Buffer>();
  for (const file of flags['env-file'] ?? [])
    for (const [key, value] of await readEnvFile(file)) values.set(key, value);
  for (const given of flags['from-file'] ?? []) {
    const [first, file] = splitOnce(given, '=');
    values.set(file === undefined ? basename(first) : first, await readUserFile(file ?? first, MAX_SECRET_BYTES));
  }
  const entries = [...(flags['from-literal'] ?? []), ...assignments.map((assignment) => splitOnce(assignment, '='))];
  if (entries.filter(([, value]) => value === undefined).length > 1) {
    throw usageError('Only one key can take its value from standard input.', 'Write the others as KEY=VALUE.');
  }
  for (const [key, value] of entries) values.set(key, value ?? (isDataKey(key) ? await readValue(session, key) : ''));
  if (values.size > 0) return values;
  throw usageError(
    'There is nothing to set.',
    'Give KEY=VALUE, KEY, --from-file, or an --env-file that has variables.',
  );
}

async function reportAndSettle(target: Target, saved: Saved<Secret>): Promise<void> {
  const { name, resourceVersion: version } = saved.object.metadata;
  reportSaved(target, secretKind, saved);
  await settleFunctions(target, await usersOf(target, 'Secret', name), [{ kind: 'Secret', name, version }]);
}

const set = command({
  name: 'set',
  aliases: ['create', 'update'],
  summary: 'Create a secret, or change some of its keys',
  details: 'It returns once the functions that use the secret have the new values.',
  examples: [
    'secret set db USER=app PASSWORD=s3cret',
    'secret set db PASSWORD < password.txt',
    'secret set tls --from-file key.pem',
    'deploy api.js --env-from-secret db',
  ],
  operands: { '[KEY=VALUE...]': 'a KEY alone takes its value from standard input' },
  flags: { ...nameFlag('secret'), ...valueFlags },
  async run(session, { name, ...flags }, assignments) {
    if (name.includes('='))
      throw usageError("The secret's name comes first.", 'Write `isomer secret set NAME KEY=VALUE`.');
    // As a secret named "generic", kubectl's `secret generic db --from-literal …` would wait for the value of key db.
    if (name === 'generic' && assignments[0]?.includes('=') === false && (flags['from-literal'] || flags['from-file']))
      throw usageError('Unlike kubectl, this takes no type.', 'Leave out "generic".');
    const target = await session.targetToChange();
    const data = encodeValues(await gatherValues(session, flags, assignments));
    const saved = await save(target, secrets, name, (current) => ({
      ...(current ?? newSecret(name, target.namespace)),
      data: { ...current?.data, ...data },
    }));
    await reportAndSettle(target, saved);
  },
});

function withoutKeys(object: Secret, keys: readonly string[], ignoreMissing = false): Secret {
  const present = keysOf(object);
  if (!ignoreMissing && !keys.every((key) => present.includes(key))) {
    throw usageError(`Secret "${object.metadata.name}" lacks one of those keys.`, `It has: ${present.join(', ')}.`);
  }
  for (const key of keys) delete object.data?.[key];
  return object;
}

const remove = command({
  name: 'rm',
  aliases: ['delete', 'remove'],
  summary: 'Remove a secret, or some of its keys',
  examples: ['secret rm db', 'secret rm db OLD_PASSWORD'],
  operands: { '[keys...]': 'remove only these keys' },
  flags: { ...nameFlag('secret'), ...ignoreNotFoundFlag },
  async run(session, { name, ignorenotfound }, keys) {
    const target = await session.targetToChange();
    if (keys.length > 0) {
      if (ignorenotfound && !(await find(target, secrets, name))) return;
      const saved = await update(target, secrets, name, (current) => withoutKeys(current, keys, ignorenotfound));
      return reportAndSettle(target, saved);
    }
    const users = await usersOf(target, 'Secret', name);
    const versions = await liveVersionsUsing(target, 'Secret', name);
    await deleteNamed(target, secretKind, name, ignorenotfound);
    if (users.length > 0) session.terminal.warn(`These functions still refer to it: ${nameList(users)}.`);
    if (versions.length > 0) session.terminal.warn(`These versions still refer to it: ${nameList(versions)}.`);
  },
});

export const secret: Group = { commands: [set, listCommand(secretKind), remove] };
