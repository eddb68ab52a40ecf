import { createServer } from 'node:http';
import { configMaps } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { errorCode, listen } from '@isomer/service';

/** Starts a listener on the port of the URL that it had before, if that is free, so that whoever noted it still finds it. */
export async function onPreviousPort<T>(url: string | undefined, start: (port: number) => Promise<T>): Promise<T> {
  const port = Number(URL.parse(url ?? '')?.port ?? 0);
  try {
    return await start(port);
  } catch (error) {
    if (port === 0 || errorCode(error) !== 'EADDRINUSE') throw error;
    return start(0);
  }
}

/**
 * The port that was last published under `key` if it is still free, or else 0. A service cannot start twice with one
 * registry of metrics, so the port is tried first.
 */
export async function publishedPort(client: KubeClient, key: string, host: string): Promise<number> {
  const published = await client.get(configMaps, { namespace: PLATFORM_NAMESPACE, name: ENDPOINTS_CONFIG_MAP });
  return onPreviousPort(published?.data?.[key], async (port) => {
    if (port !== 0) await (await listen(createServer(), { host, port })).close();
    return port;
  });
}
