import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { objectKey } from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, createAuthorizer, type KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { StorageClient } from '@isomer/protocol/storage';
import type { UsageRecorder } from '@isomer/protocol/usage';
import {
  HttpMetrics,
  type Listener,
  listen,
  type RunningService,
  reportQuotas,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import { openSpool } from '@isomer/spool';
import { createExecutorApi } from './api.ts';
import type { InstanceDriver } from './drivers/driver.ts';
import { Capacity } from './fleet/capacity.ts';
import type { FleetObserver } from './fleet/context.ts';
import { Fleets } from './fleets.ts';
import { LogStore } from './logs/log-store.ts';
import { ExecutorMetrics } from './metrics.ts';
import { Planner, USAGE_DELAY_MS } from './planner.ts';
import { Provisioner } from './provisioning/provisioner.ts';
import { Reconciler } from './reconciler.ts';
import { RouterLinks } from './router-links.ts';
import type { ExecutorSettings } from './settings.ts';
import { SlicePublisher } from './slice-publisher.ts';
import { TenantLimits } from './tenants/limits.ts';
import { Namespaces } from './tenants/namespaces.ts';
import { readQuotas } from './tenants/quota-readings.ts';
import { FailedCalls } from './usage/failed-calls.ts';
import { keptWarm, WarmMeter } from './usage/warm-meter.ts';
import { fleetKeyOf } from './versions/fleet-key.ts';
import { Versions } from './versions/versions.ts';

export interface ExecutorDeps extends ServiceContext {
  client: KubeClient;
  storage: StorageClient;
  /** The executor closes it when it stops. */
  driver: InstanceDriver;
  settings: ExecutorSettings;
  masters: Masters | undefined;
  /** Already started, where the driver follows it too. */
  namespaces?: Namespaces;
  /** Instead of `STATE_URL` and `INVOKE_URL`, where those services start after the executor. Functions wait for it. */
  functionServices?: Promise<{ stateUrl: string; invokeUrl: string }>;
  /** Instead of a spool of its own, where that has to outlast one term as leader. */
  usage?: UsageRecorder | undefined;
}

/** A router redials within a second. Until it has, it may still be using any instance that it knew. */
const RELINK_MS = 3000;
/** Its API answers at once or never ends, and a standby is waiting. */
const CLOSE_MS = 1000;

/** Runs as the only executor there is. */
export async function start(deps: ExecutorDeps): Promise<RunningService & { url: string; port: number }> {
  const { client, driver, settings, masters, registry, tracer, clock, log } = deps;
  const spool = deps.usage
    ? undefined
    : await openSpool({ ...deps, name: 'executor' }).catch(async (error: unknown) => {
        await driver.close();
        throw error;
      });
  const usage = deps.usage ?? spool;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const namespaces = deps.namespaces ?? new Namespaces({ client, settings, log, clock });
  const limits = new TenantLimits(namespaces, settings);
  const totalBytes = settings.LOG_STORE_TOTAL_MIB * 2 ** 20;
  const bytesFor = (namespace: string) => limits.shareOf(namespace, totalBytes);
  const logs = new LogStore(
    { bytesPerFunction: settings.LOG_STORE_FUNCTION_KIB * 2 ** 10, totalBytes, bytesFor },
    clock,
  );
  const failedCalls = usage && new FailedCalls({ logs, usage, registry, clock });
  const routers = new RouterLinks({ masters, clock, log, relinkMs: driver.outlivesExecutor ? RELINK_MS : 0 });
  const slices = new SlicePublisher(
    client,
    deps,
    driver.outlivesExecutor ? CLUSTER_STATUS_DELAY_MS : undefined,
    namespaces,
  );
  const metrics = new ExecutorMetrics(deps, {
    driver,
    fleets: () => fleets.values(),
    pools: () => planner.pools(),
    hasEnvironment: (namespace, name) => reconciler.environmentsIn(namespace).some((one) => one.metadata.name === name),
    maxInstances: settings.EXECUTOR_MAX_INSTANCES,
  });
  reportQuotas(registry, () =>
    readQuotas({
      tenants: namespaces.tenants(),
      limits,
      instancesIn: (namespace) => capacity.usageOf(namespace),
      fleetsIn: (namespace) => reconciler.fleetsIn(namespace),
    }),
  );
  const observer: FleetObserver = {
    onServing(fn, members) {
      slices.publish(fn, members);
      // Instances that began to start under a higher limit count against the lower one only now.
      if (capacity.isOverfull(fn.metadata.namespace)) planner.plan(fn.metadata.namespace, USAGE_DELAY_MS);
    },
    onStatus: (fn) => reconciler.reportStatus(fn),
    onOutput(fn, instance, stream, line, printedAt) {
      const key = objectKey(fn);
      const version = fn.version?.name;
      if (stream === 'platform') log.warn({ function: key, version, instance }, line);
      // A function that takes a deleted one's name must not inherit its last words.
      if (fleets.get(fleetKeyOf(fn))?.fn.metadata.uid === fn.metadata.uid)
        logs.append(key, instance, stream, line, printedAt, version);
    },
    onCalls(fn) {
      planner.noteCall(fn.metadata.namespace);
      if (fn.version) versions.noteUse(fn.metadata.uid);
    },
    onStrayCalls: (uid) => versions.noteUse(uid),
    onColdStart: (fn, times) => metrics.coldStart(fn, times),
    onStartRejected: (fn) => metrics.startRejected(fn),
    onProvisionedStart: (fn, succeeded) => metrics.provisionedStart(fn, succeeded),
    onInstanceEnded(fn, usedSeconds, instance) {
      metrics.instanceEnded(fn, usedSeconds);
      failedCalls?.onEnded(instance);
    },
    onFailedCall: (...failure) => failedCalls?.onFailed(...failure),
    onDisbanded(fn) {
      fleets.forget(fn.metadata.uid);
      if (!fleets.get(fleetKeyOf(fn))) metrics.forget(fn);
    },
  };
  const capacity = new Capacity(settings.EXECUTOR_MAX_INSTANCES, {
    limitOf: (namespace) => limits.instances(namespace),
    onUsage: (namespace) => planner.plan(namespace, USAGE_DELAY_MS),
  });
  const planner: Planner = new Planner({
    ...{ driver, standings: namespaces, limits, capacity, clock, log },
    idleMs: settings.EXECUTOR_IDLE_POOL_SECONDS * 1000,
    environmentsIn: (namespace) => reconciler.environmentsIn(namespace),
    fleetsIn: (namespace) => reconciler.fleetsIn(namespace),
  });
  const fleets: Fleets = new Fleets({
    driver,
    routers,
    observer,
    tracer,
    clock,
    capacity,
    limits,
    inputExists: (uid) => reconciler.inputExists(uid),
  });
  const versions: Versions = new Versions({
    ...{ client, clock, log, tenancy: namespaces },
    warmMs: settings.EXECUTOR_VERSION_WARM_SECONDS * 1000,
    isOccupied: (key) => fleets.get(key)?.isOccupied ?? false,
    onChange: (key) => reconciler.review(key),
  });
  const provisioner = new Provisioner({
    ...{ settings, clock },
    onChange(key, provision, before) {
      const fleet = fleets.get(key);
      fleet?.provide(provision);
      if (fleet && provision.asked !== before.asked) metrics.windowTransition(fleet.fn);
    },
  });
  const reconciler: Reconciler = new Reconciler({
    ...deps,
    fleets,
    namespaces,
    limits,
    planner,
    versions,
    provisioner,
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
    shareOf: (namespace, total) => limits.shareOf(namespace, total),
    metrics: new HttpMetrics(registry, 'executor'),
    stopping: stopping.signal,
  });
  const server = createServer(requestListenerFor(api));
  server.on('upgrade', (request, socket, head) => void routers.accept(request, socket, head, fleets));

  let listener: Listener | undefined;
  let warm: WarmMeter | undefined;
  async function stop(): Promise<void> {
    // Before anything that waits: the next leader counts from the moment that it has the Lease.
    warm?.stop();
    spool?.leave();
    stopping.abort();
    planner.stop();
    await reconciler.stop();
    versions.stop();
    provisioner.stop();
    fleets.stop(settings.EXECUTOR_STOP_SECONDS * 1000);
    await Promise.all([driver.close(), driver.outlivesExecutor ? slices.flush() : slices.stop()]);
    routers.close();
    failedCalls?.stop();
    await Promise.all([listener?.close(CLOSE_MS), spool?.close()]);
  }

  try {
    if (!deps.namespaces) await namespaces.start(stopping.signal);
    await (driver.outlivesExecutor ? slices.inherit() : slices.removeAll());
    await reconciler.start();
    planner.start();
    listener = await listen(server, { host: settings.EXECUTOR_HOST, port: settings.EXECUTOR_PORT });
    routers.expectRelinks();
    warm = usage && new WarmMeter(() => keptWarm(fleets.values(), driver.readyPools()), usage, clock);
    return { url: listener.url, port: listener.port, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
