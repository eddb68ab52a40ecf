// The ConfigMap in which the platform says where its services are. It outlasts a restart, and so do some of their ports.
import { createServer } from 'node:http';
import { configMaps } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE, type PlatformEndpoints } from '@isomer/protocol/discovery';
import { listen } from '@isomer/service';
import { onPreviousPort } from './previous-port.ts';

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

/**
 * The chosen port, or else that of `previousUrl` if it is still free, or else 0. A service cannot start twice with one
 * registry of metrics, so the port is tried first.
 */
export async function portFor(host: string, chosen: number, previousUrl: string | undefined): Promise<number> {
  if (chosen !== 0) return chosen;
  return onPreviousPort(previousUrl, async (port) => {
    if (port !== 0) await (await listen(createServer(), { host, port })).close();
    return port;
  });
}
