import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { objectKey } from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, createAuthorizer, type KubeClient, servedNamespaces } from '@isomer/controller';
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

export interface ExecutorDeps extends ServiceContext {
  client: KubeClient;
  storage: StorageClient;
  /** The executor closes it when it stops. */
  driver: InstanceDriver;
  settings: ExecutorSettings;
  masters: Masters | undefined;
  /** Instead of `STATE_URL` and `INVOKE_URL`, where those services start after the executor. Functions wait for it. */
  functionServices?: Promise<{ stateUrl: string; invokeUrl: string }>;
}

/** A router redials within a second. Until it has, it may still be using any instance that it knew. */
const RELINK_MS = 3000;
/** Its API answers at once or never ends, and a standby is waiting. */
const CLOSE_MS = 1000;

/** Runs as the only executor there is. */
export async function start(deps: ExecutorDeps): Promise<RunningService & { url: string; port: number }> {
  const { client, driver, settings, masters, registry, clock, log } = deps;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const logs = new LogStore(
    { bytesPerFunction: settings.LOG_STORE_FUNCTION_KIB * 2 ** 10, totalBytes: settings.LOG_STORE_TOTAL_MIB * 2 ** 20 },
    clock,
  );
  const routers = new RouterLinks({ masters, clock, log, relinkMs: driver.outlivesExecutor ? RELINK_MS : 0 });
  const slices = new SlicePublisher(client, deps, driver.outlivesExecutor ? CLUSTER_STATUS_DELAY_MS : undefined);
  const metrics = new ExecutorMetrics(registry, () => fleets.values());
  const observer: FleetObserver = {
    onServing: (fn, members) => slices.publish(fn, members),
    onStatus: (fn) => reconciler.reportStatus(fn),
    onOutput(fn, instance, stream, line, printedAt) {
      const key = objectKey(fn);
      if (stream === 'platform') log.warn({ function: key, instance }, line);
      // A function that takes a deleted one's name must not inherit its last words.
      if (fleets.get(key)?.fn.metadata.uid === fn.metadata.uid) logs.append(key, instance, stream, line, printedAt);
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
  const reconciler: Reconciler = new Reconciler({
    ...deps,
    fleets,
    servesNamespace: servedNamespaces(settings),
    onDeleted: (key) => logs.forget(key),
    onFunctions(uids) {
      driver.keepOnly(uids);
      slices.keepOnly(uids);
    },
  });
  const api = createExecutorApi({
    authorize: createAuthorizer(client),
    logs,
    collectOutput: (key) => fleets.collectOutput(key),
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
    await Promise.all([driver.close(), driver.outlivesExecutor ? slices.flush() : slices.stop()]);
    routers.close();
    await listener?.close(CLOSE_MS);
  }

  try {
    await (driver.outlivesExecutor ? slices.inherit() : slices.removeAll());
    await reconciler.start();
    listener = await listen(server, { host: settings.EXECUTOR_HOST, port: settings.EXECUTOR_PORT });
    routers.expectRelinks();
    return { url: listener.url, port: listener.port, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
