import { secrets } from '@isomer/api';
import { Tenancy, WatchCache } from '@isomer/controller';
import { connectToStorage } from '@isomer/protocol/storage-connection';
import { type RunningService, serve } from '@isomer/service';
import { CREDENTIAL_LABEL } from './credentials/credential.ts';
import { Keyring } from './credentials/keyring.ts';
import { Catalog } from './entities/catalog.ts';
import { startSweeper } from './entities/sweeper.ts';
import { addRelayRoute } from './feeds/relay-route.ts';
import { withAliases } from './http/app.ts';
import { startInvocation } from './invoke/index.ts';
import { createEntityApi } from './routes/index.ts';
import type { OpenwhiskDependencies, Services } from './services.ts';

export type { OpenwhiskDependencies } from './services.ts';
export { type OpenwhiskSettings, openwhiskSettings } from './settings.ts';

export interface RunningOpenwhisk extends RunningService {
  url: string;
}

export async function start(deps: OpenwhiskDependencies): Promise<RunningOpenwhisk> {
  const { client, settings, home, log, clock } = deps;
  await using started = new AsyncDisposableStack();
  const { signal } = started.adopt(new AbortController(), (controller) => controller.abort());
  const tenancy = new Tenancy({ client, settings, log, clock });
  const keyring = new Keyring(tenancy);
  const credentials = new WatchCache(client, secrets, { log, clock, namespace: home, labelSelector: CREDENTIAL_LABEL });
  credentials.onChange((key, current) => keyring.set(key.slice(home.length + 1), current));
  await Promise.all([tenancy.start(signal), credentials.start(signal)]);

  const catalog = new Catalog(client, clock, settings.OPENWHISK_CACHE_MS);
  let url = '';
  const apiHost = () => (settings.OPENWHISK_API_HOST ?? url).replace(/\/+$/, '');
  const storage = connectToStorage(settings.STORAGE_URL, deps.masters);
  const services: Services = { ...deps, tenancy, keyring, catalog, storage, signal, apiHost };
  const api = createEntityApi(services);
  const invocation = startInvocation(api, services);
  started.defer(() => invocation.stop());
  addRelayRoute(api, services, invocation.fire);

  const listener = await serve(withAliases(api), { host: settings.OPENWHISK_HOST, port: settings.OPENWHISK_PORT });
  url = listener.url;
  // Side by side, so that both have drained in that time.
  started.defer(async () => {
    await Promise.all([listener.close(settings.OPENWHISK_DRAIN_SECONDS * 1000), invocation.stop()]);
  });
  const sweepSoon = startSweeper(services);
  credentials.onChange(sweepSoon);
  tenancy.onChange(sweepSoon);
  const running = started.move();
  return { url, stop: () => running.disposeAsync() };
}
