import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { KubeClient } from '@isomer/controller';
import type { OpenwhiskDependencies, RunningOpenwhisk } from '@isomer/openwhisk';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { describeError } from '@isomer/service';
import { readIfPresent, writePrivately } from './data-directory.ts';
import { portFor } from './previous-port.ts';
import type { Published } from './published.ts';

const NAMESPACE = 'default';
const SUBJECT = 'wskprops';

export const wskpropsPath = (dataDirectory: string) => join(dataDirectory, 'wskprops');

/** The file's credential if it still exists. Otherwise a new one, which replaces those that earlier files held. */
async function ownCredential(client: KubeClient, wskprops: string): Promise<string> {
  const keys = await import('@isomer/openwhisk/credentials');
  const { AUTH = '' } = parseEnv(wskprops);
  const held = keys.parseAuth(AUTH);
  const all = await keys.listWithStates(client, PLATFORM_NAMESPACE);
  const stored = all.find(({ uuid }) => uuid === held?.uuid);
  if (held && stored?.keySha256 === keys.hashKey(held.key) && stored.state !== 'ended') return AUTH;
  const auth = keys.newAuth();
  await keys.saveCredential(client, { auth, namespace: NAMESPACE, home: PLATFORM_NAMESPACE, subject: SUBJECT });
  for (const { uuid, subject, namespace } of all) {
    if (subject === SUBJECT && namespace === NAMESPACE) await keys.revokeCredential(client, PLATFORM_NAMESPACE, uuid);
  }
  return auth;
}

/** `wsk` is told its address and credential once, so both outlast a restart. */
export async function startOpenwhisk(
  deps: Omit<OpenwhiskDependencies, 'home'>,
  dataDirectory: string,
  previous: Published,
): Promise<RunningOpenwhisk> {
  const { client, settings, log } = deps;
  const path = wskpropsPath(dataDirectory);
  const wskprops = (await readIfPresent(path)) ?? '';
  const [{ start }, auth, OPENWHISK_PORT] = await Promise.all([
    import('@isomer/openwhisk'),
    ownCredential(client, wskprops).catch((error: unknown) => {
      log.warn({ path, problem: describeError(error) }, 'wskprops gets no credential');
      return '';
    }),
    portFor(settings.OPENWHISK_HOST, settings.OPENWHISK_PORT, previous?.openwhiskUrl),
  ]);
  const service = await start({
    ...deps,
    settings: { ...settings, OPENWHISK_PORT },
    home: PLATFORM_NAMESPACE,
    isAlone: true,
  });
  try {
    await writePrivately(path, `APIHOST=${service.url}\nAUTH=${auth}\n`);
  } catch (error) {
    await service.stop();
    throw error;
  }
  return service;
}
