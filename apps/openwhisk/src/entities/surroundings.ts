// What a namespace needs before an action can run in it.
import { configMaps, environments } from '@isomer/api';
import { hasBuilder } from '@isomer/protocol/builds';
import { ENDPOINTS_CONFIG_MAP } from '@isomer/protocol/discovery';
import type { Services } from '../services.ts';
import { API_HOST_CONFIG, environmentFor } from './action-function.ts';
import type { Language } from './kinds.ts';
import { isWritten, unlessOvertaken, written } from './objects.ts';

async function imageOf({ client, home }: Services, language: Language, use: 'Runtime' | 'Builder'): Promise<string> {
  const published = (await client.get(configMaps, { namespace: home, name: ENDPOINTS_CONFIG_MAP }))?.data;
  // In standalone, these names only select what comes with the program.
  return (
    published?.[`${language}${use}Image`] || `ghcr.io/fission/${language}-${use === 'Runtime' ? 'env' : 'builder'}`
  );
}

export async function publishApiHost({ client, apiHost }: Services, namespace: string): Promise<void> {
  const { name, key } = API_HOST_CONFIG;
  const data = { [key]: apiHost() };
  const current = await client.get(configMaps, { namespace, name });
  if (!current) await unlessOvertaken(client.create(configMaps, written({ metadata: { namespace, name }, data })));
  else if (isWritten(current) && current.data?.[key] !== data[key])
    await unlessOvertaken(client.replace(configMaps, { ...current, data }));
}

/** As `isomer deploy` does, it creates a missing Environment, and gives one a builder when code first needs it. */
export async function prepareNamespace(
  services: Services,
  namespace: string,
  language: Language,
  needsBuild = false,
): Promise<void> {
  const { client } = services;
  const ref = { namespace, name: language };
  const [current] = await Promise.all([client.get(environments, ref), publishApiHost(services, namespace)]);
  if (!current) {
    const image = await imageOf(services, language, 'Runtime');
    await unlessOvertaken(client.create(environments, environmentFor(namespace, language, image)));
  }
  const environment = needsBuild ? (current ?? (await client.get(environments, ref))) : undefined;
  if (!environment || hasBuilder(environment)) return;
  const { spec } = environment;
  const builder = {
    ...spec.builder,
    image: await imageOf(services, language, 'Builder'),
    command: spec.builder?.command || 'build',
  };
  await client.replace(environments, { ...environment, spec: { ...spec, builder } });
}
