import { configMaps } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE, type PlatformEndpoints } from '@isomer/protocol/discovery';

/** Undefined at the first start. */
export type Published = Readonly<Record<string, string>> | undefined;

const metadata = { namespace: PLATFORM_NAMESPACE, name: ENDPOINTS_CONFIG_MAP };

export async function readPublished(client: KubeClient): Promise<Published> {
  const found = await client.get(configMaps, metadata);
  return found && (found.data ?? {});
}

export async function publishEndpoints(
  client: KubeClient,
  endpoints: PlatformEndpoints,
  previous: Published,
): Promise<void> {
  const configMap = { metadata, data: { ...endpoints } };
  await (previous ? client.replace(configMaps, configMap) : client.create(configMaps, configMap));
}
