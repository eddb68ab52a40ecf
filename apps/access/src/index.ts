import { ACCESS_PORTS } from '@isomer/protocol/access';
import type { PlatformEndpoints } from '@isomer/protocol/discovery';
import type { Logger, RunningService } from '@isomer/service';
import { identifyBy } from './callers.ts';
import { type Relay, startRelay } from './relay.ts';
import { type AccessSettings, servicesIn } from './settings.ts';

export { accessSettings } from './settings.ts';

type Endpoint = keyof PlatformEndpoints;

export interface AccessOptions {
  settings: AccessSettings;
  log: Logger;
  /** By default the fixed one that the CLI dials. */
  portOf?: (endpoint: Endpoint) => number;
}

export interface RunningAccess extends RunningService {
  ports: Partial<Record<Endpoint, number>>;
}

export async function start({ settings, log, portOf }: AccessOptions): Promise<RunningAccess> {
  const limits = {
    maxConnections: settings.ACCESS_MAX_CONNECTIONS,
    identify: identifyBy(new URL(settings.ACCESS_EXECUTOR_URL)),
    idleMs: settings.ACCESS_IDLE_SECONDS * 1000,
    startMs: settings.ACCESS_START_SECONDS * 1000,
  };
  const relays = new Map<Endpoint, Relay>();
  const stop = async () => {
    await Promise.all([...relays.values()].map((relay) => relay.close(settings.ACCESS_DRAIN_SECONDS * 1000)));
  };
  try {
    for (const [endpoint, url] of servicesIn(settings)) {
      const address = { host: settings.ACCESS_HOST, port: portOf?.(endpoint) ?? ACCESS_PORTS[endpoint] };
      if (url) relays.set(endpoint, await startRelay(address, { ...limits, service: new URL(url), log }));
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { ports: Object.fromEntries([...relays].map(([endpoint, { port }]) => [endpoint, port])), stop };
}
