import { configMaps } from '@isomer/api';
import {
  API_KEY_SELECTOR,
  apiKeyConfigMapName,
  createApiKey,
  MAX_API_KEYS,
  readApiKey,
} from '@isomer/protocol/api-keys';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { outputFlag, showTable } from '../output/formats.ts';
import { type Column, formatAge } from '../output/table.ts';
import { inNamespace } from '../output/wording.ts';
import { ignoreNotFoundFlag } from '../resources/commands.ts';
import { checkName } from '../resources/names.ts';
import { duration, nameFlag, usageError } from '../resources/shared-flags.ts';
import { create } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

async function keysOf({ client, namespace }: Target) {
  const stored = await client.list(configMaps, { namespace, labelSelector: API_KEY_SELECTOR });
  return stored.flatMap((configMap) => {
    const record = readApiKey(configMap);
    if (!record) return [];
    const { name, id, use, expiresAt } = record;
    return {
      name,
      id,
      use,
      createdAt: configMap.metadata.creationTimestamp,
      expiresAt: expiresAt === undefined ? null : new Date(expiresAt).toISOString(),
      isExpired: expiresAt !== undefined && expiresAt <= Date.now(),
    };
  });
}

const columns: Column<Awaited<ReturnType<typeof keysOf>>[number]>[] = [
  { title: 'NAME', value: ({ name }) => name },
  { title: 'ID', value: ({ id }) => id },
  { title: 'EXPIRES', value: ({ expiresAt, isExpired }) => (isExpired ? 'expired' : (expiresAt ?? 'never')) },
  { title: 'AGE', value: ({ createdAt }) => formatAge(createdAt) },
  { title: 'USE', value: ({ use }) => use },
];

const createCommand = command({
  name: 'create',
  summary: 'Create an API key, and print it once',
  details:
    'It opens every function and route of the namespace that requires a key or, with --mcp, every MCP tool. Only its hash is stored.',
  examples: [
    'apikey create mobile-app',
    'apikey create trial --expires 720h -n acme',
    'apikey create agent --mcp',
    'deploy api.js --require-api-key',
  ],
  flags: {
    ...nameFlag('key'),
    expires: duration('how long it works (default: until it is revoked)'),
    mcp: toggle("make it open the namespace's MCP tools, and no routes"),
  },
  async run(session, { name, expires, mcp }) {
    checkName(name);
    if (expires === 0)
      throw usageError('--expires 0 would make a key that never works.', 'Leave it out for no expiry.');
    const target = await session.targetToChange();
    const { namespace, terminal } = target;
    if ((await keysOf(target)).length >= MAX_API_KEYS) {
      throw new PlatformError('TOO_MANY', `Namespace "${namespace}" has ${MAX_API_KEYS} API keys, which is the most.`, {
        hint: 'Revoke one first. Expired keys count too.',
      });
    }
    const expiresAt = expires === undefined ? undefined : new Date(Date.now() + expires);
    const { key, configMap } = createApiKey({ namespace, name, expiresAt, use: mcp ? 'mcp' : 'http' });
    await create(target, configMaps, configMap).catch((cause: unknown) => {
      if (errorCode(cause) !== 'ALREADY_EXISTS') throw cause;
      const hint = `Choose another name, or first run \`isomer apikey revoke ${name}${inNamespace(target)}\`.`;
      throw new PlatformError('ALREADY_EXISTS', `Namespace "${namespace}" already has an API key "${name}".`, { hint });
    });
    terminal.result(key);
    const how = mcp ? 'MCP clients send it as "Authorization: Bearer KEY"' : 'Callers send it in the header X-Api-Key';
    terminal.progress(`Keep it now: it cannot be shown again. ${how}.`);
  },
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List API keys. The ID is the part of a key after isomer_key_',
  examples: ['apikey list', 'apikey list -n acme -o json'],
  flags: outputFlag,
  async run(session, { output }) {
    const keys = await keysOf(await session.target());
    await showTable(session.terminal, output, columns, keys);
  },
});

const revoke = command({
  name: 'revoke',
  aliases: ['delete', 'rm'],
  summary: 'Revoke an API key',
  examples: ['apikey revoke mobile-app'],
  flags: { ...nameFlag('key'), ...ignoreNotFoundFlag },
  async run(session, { name, ignorenotfound }) {
    const target = await session.targetToChange();
    const { client, namespace, terminal } = target;
    if (await client.delete(configMaps, { namespace, name: apiKeyConfigMapName(name) })) {
      return terminal.result(`API key '${name}' revoked`);
    }
    if (ignorenotfound) return;
    // The name is not repeated: it may be the key itself.
    throw new PlatformError('NOT_FOUND', `Namespace "${namespace}" has no API key of that name.`, {
      hint: `See the names with \`isomer apikey list${inNamespace(target)}\`.`,
    });
  },
});

export const apikey: Group = { commands: [createCommand, list, revoke] };
