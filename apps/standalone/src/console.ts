import { type ConsoleSettings, type RunningConsole, start } from '@isomer/console';
import type { KubeClient } from '@isomer/controller';
import type { Endpoint, Platform } from '@isomer/platform-client';
import { turnedOffInStandalone } from '@isomer/platform-client/turned-off';
import { CONSOLE_URL_KEY, PLATFORM_NAMESPACE, type PlatformEndpoints } from '@isomer/protocol/discovery';
import { keepSecret, type ServiceContext } from '@isomer/service';
import { loadSecret } from './data-directory.ts';
import { portFor } from './previous-port.ts';
import type { Published } from './published.ts';
import { consoleKeyPath } from './record.ts';

interface Dependencies extends ServiceContext {
  /** The one administrator's. */
  client: KubeClient;
  settings: ConsoleSettings;
  endpoints: PlatformEndpoints;
}

/** Its port and its key outlast a restart, so an open page goes on working. */
export async function startConsole(
  { client, endpoints, settings, ...context }: Dependencies,
  dataDirectory: string,
  previous: Published,
): Promise<RunningConsole> {
  const [secret, CONSOLE_PORT] = await Promise.all([
    loadSecret(consoleKeyPath(dataDirectory)),
    portFor(settings.CONSOLE_HOST, settings.CONSOLE_PORT, previous?.[CONSOLE_URL_KEY]),
  ]);
  keepSecret(context.log, secret);
  async function addressOf(endpoint: Endpoint) {
    const url = endpoints[endpoint];
    if (url) return { url };
    throw turnedOffInStandalone(endpoint, dataDirectory);
  }
  const platform: Platform = {
    kind: 'standalone',
    client,
    namespace: 'default',
    platformNamespace: PLATFORM_NAMESPACE,
    addressOf,
  };
  return start({ ...context, settings: { ...settings, CONSOLE_PORT }, secret, signIn: 'code', platform });
}
