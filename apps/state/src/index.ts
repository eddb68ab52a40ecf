import { createServer } from 'node:http';
import { functions, objectKey } from '@isomer/api';
import { createAuthorizer, type KubeClient, Tenancy, WatchCache, WorkQueue } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import {
  describeError,
  HttpMetrics,
  listen,
  type RunningService,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { createIdentify } from './access.ts';
import { createStateApi } from './api.ts';
import { hasFinalizer, type Member } from './claims.ts';
import { Cleaner, needsAttention } from './cleaner.ts';
import { Keyspaces } from './keyspaces.ts';
import { StateMetrics } from './metrics.ts';
import { casBodyBytes } from './requests.ts';
import type { StateSettings } from './settings.ts';
import { Tenants } from './tenants.ts';

export { type StateSettings, stateSettings } from './settings.ts';

export interface StateDependencies extends ServiceContext {
  client: KubeClient;
  /** May be down. Whoever opened it closes it. */
  store: Store;
  settings: StateSettings;
  /** Undefined makes every function's token good. */
  masters: Masters | undefined;
}

const SERVER_OPTIONS = {
  /** A caller that stalls gives back the room reserved for its body after this long. */
  requestTimeout: 30_000,
  connectionsCheckingInterval: 5000,
  /** Longer than clients keep an idle connection, so that no write meets one that is just being closed. */
  keepAliveTimeout: 120_000,
};

export async function start(dependencies: StateDependencies): Promise<RunningService & { url: string }> {
  const { client, store, settings, masters, log, registry, clock } = dependencies;
  const ceiling = { maxValueBytes: settings.STATE_MAX_VALUE_BYTES, maxKeys: settings.STATE_MAX_KEYS };
  const tenancy = new Tenancy({ client, settings, log, clock });
  const tenants = new Tenants(tenancy, masters);
  // A tenant that leaves keeps its Functions, whose finalizers are still ours. So with tenants we watch every
  // namespace, and one that ceases to be served never looks like a deletion.
  const hasTenants = (settings.FISSION_TENANCY_MODE ?? 'static') !== 'static';
  const servesNamespace = (namespace: string) => hasTenants || tenancy.serves(namespace);
  const cache = new WatchCache(client, functions, { log, clock, servesNamespace });
  const keyspaces = new Keyspaces({ client, ceiling, servesNamespace });
  const cleaner = new Cleaner({ client, cache, keyspaces, kv: store.kv, clock, log });
  const queue = new WorkQueue((key, signal) => cleaner.reconcile(key, signal), {
    name: 'state-cleanup',
    log,
    clock,
    registry,
  });
  const isOurs = (fn: Member) => hasFinalizer(fn) || tenancy.serves(fn.metadata.namespace);
  tenancy.onChange((namespace) => {
    for (const fn of cache.valuesIn(namespace)) {
      if (isOurs(fn) && needsAttention(fn)) queue.add(objectKey(fn.metadata));
    }
  });
  cache.onChange((key, current, previous) => {
    keyspaces.notice(current, previous);
    if (current && isOurs(current) && needsAttention(current)) queue.add(key);
  });

  const api = createStateApi({
    kv: store.kv,
    keyspaces,
    tenants,
    identify: createIdentify({
      masters,
      authorize: createAuthorizer(client, { clock }),
      tenants,
      servesNamespace: tenancy.serves,
      maxBodyBytes: casBodyBytes(ceiling.maxValueBytes),
      clock,
      log,
    }),
    metrics: new StateMetrics(registry),
    httpMetrics: new HttpMetrics(registry, 'state'),
    log,
  });

  const watching = new AbortController();
  const stopControlling = () => {
    watching.abort();
    return queue.stop();
  };
  try {
    await tenancy.start(watching.signal);
    await cache.start(watching.signal);
    const server = createServer(SERVER_OPTIONS, requestListenerFor(api));
    const listener = await listen(server, { host: settings.STATE_HOST, port: settings.STATE_PORT });
    log.debug({ url: listener.url }, 'listening');
    store.ready().catch((error: unknown) => {
      log.warn({ cause: describeError(error) }, 'the state store does not answer; requests get 503 until it does');
    });
    return {
      url: listener.url,
      async stop() {
        await listener.close(settings.STATE_DRAIN_SECONDS * 1000);
        await stopControlling();
      },
    };
  } catch (error) {
    await stopControlling();
    throw error;
  }
}
