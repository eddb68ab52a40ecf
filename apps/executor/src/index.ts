import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { objectKey } from '@isomer/api';
import { createAuthorizer, type KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { StorageClient } from '@isomer/protocol/storage';
import {
  HttpMetrics,
  type Listener,
  listen,
  type RunningService,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import { createExecutorApi } from './api.ts';
import type { InstanceDriver } from './drivers/driver.ts';
import { Capacity } from './fleet/capacity.ts';
import type { FleetObserver } from './fleet/context.ts';
import { Fleets } from './fleets.ts';
import { LogStore } from './logs/log-store.ts';
import { ExecutorMetrics } from './metrics.ts';
import { Reconciler } from './reconciler.ts';
import { RouterLinks } from './router-links.ts';
import type { ExecutorSettings } from './settings.ts';
import { SlicePublisher } from './slice-publisher.ts';

export type { Instance, InstanceDriver } from './drivers/driver.ts';
export { nodeRuntime } from './drivers/process/local-runtimes.ts';
export { ProcessDriver } from './drivers/process/process-driver.ts';
export { type ExecutorSettings, executorSettings } from './settings.ts';
export { connectToStorage } from './storage-client.ts';

export interface ExecutorDeps extends ServiceContext {
  client: KubeClient;
  storage: StorageClient;
  /** The executor closes it when it stops. */
  driver: InstanceDriver;
  settings: ExecutorSettings;
  masters: Masters | undefined;
}

export async function start(deps: ExecutorDeps): Promise<RunningService & { url: string }> {
  const { client, driver, settings, masters, registry, clock, log } = deps;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const logs = new LogStore(
    { bytesPerFunction: settings.LOG_STORE_FUNCTION_KIB * 2 ** 10, totalBytes: settings.LOG_STORE_TOTAL_MIB * 2 ** 20 },
    clock,
  );
  const routers = new RouterLinks(masters, log);
  const slices = new SlicePublisher(client, deps);
  const metrics = new ExecutorMetrics(registry, () => fleets.values());
  const observer: FleetObserver = {
    onServing: (fn, instances) => slices.publish(fn, instances),
    onStatus: (fn) => reconciler.reportStatus(fn),
    onOutput(fn, instance, stream, line) {
      const key = objectKey(fn);
      if (stream === 'platform') log.warn({ function: key, instance }, line);
      // A function that takes a deleted one's name must not inherit its last words.
      if (fleets.get(key)?.fn.metadata.uid === fn.metadata.uid) logs.append(key, instance, stream, line);
    },
    onColdStart: (fn, succeeded) => metrics.coldStart(fn, succeeded),
    onInstanceEnded: (fn, usedSeconds) => metrics.instanceEnded(fn, usedSeconds),
    onDisbanded(fn) {
      fleets.forget(fn.metadata.uid);
      if (!fleets.get(objectKey(fn))) metrics.forget(fn);
    },
  };
  const fleets: Fleets = new Fleets({
    driver,
    routers,
    observer,
    clock,
    capacity: new Capacity(settings.EXECUTOR_MAX_INSTANCES),
    inputExists: (uid) => reconciler.inputExists(uid),
  });
  const reconciler: Reconciler = new Reconciler({ ...deps, fleets, onDeleted: (key) => logs.forget(key) });
  const api = createExecutorApi({
    authorize: createAuthorizer(client),
    logs,
    functionExists: (key) => reconciler.exists(key),
    instances: (namespace) => [...driver.spares(namespace), ...fleets.instances(namespace)],
    metrics: new HttpMetrics(registry, 'executor'),
    stopping: stopping.signal,
  });
  const server = createServer(requestListenerFor(api));
  server.on('upgrade', (request, socket, head) => void routers.accept(request, socket, head, fleets));

  let listener: Listener | undefined;
  async function stop(): Promise<void> {
    stopping.abort();
    await reconciler.stop();
    fleets.stop(settings.EXECUTOR_STOP_SECONDS * 1000);
    await Promise.all([driver.close(), slices.stop()]);
    routers.close();
    await listener?.close();
  }

  try {
    await slices.removeAll();
    await reconciler.start();
    listener = await listen(server, { host: settings.EXECUTOR_HOST, port: settings.EXECUTOR_PORT });
    return { url: listener.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
