import { createServer } from 'node:http';
import { createAuthorizer, electLeader, type KubeClient, leadAlone, Tenancy } from '@isomer/controller';
import type { StorageClient } from '@isomer/protocol/storage';
import {
  aborted,
  HttpMetrics,
  listen,
  type RunningService,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import { createBuilderApi } from './api.ts';
import type { OpenDriver } from './drivers/driver.ts';
import { FairQueue } from './fair-queue.ts';
import { BuildMetrics } from './metrics.ts';
import { Reconciler } from './reconciler.ts';
import type { BuilderSettings } from './settings.ts';

export type { BuildDriver, BuildJob, OpenDriver } from './drivers/driver.ts';
export { nodeBuilder, pythonBuilder } from './drivers/process/local-builders.ts';
export { openProcessDriver } from './drivers/process/process-driver.ts';
export { type BuilderSettings, builderSettings } from './settings.ts';

export interface BuilderDeps extends ServiceContext {
  client: KubeClient;
  settings: BuilderSettings;
  /** With the service-wide key. */
  storage: StorageClient;
  openDriver: OpenDriver;
  /** The namespace of the Lease. Without it there is no election. */
  electIn?: string | undefined;
}

const DRAIN_MS = 1000;

/** Every replica serves the API and is ready at once. Only the leader builds, and so has live logs. */
export async function start(deps: BuilderDeps): Promise<RunningService & { url: string }> {
  const { client, settings, registry, log, clock, electIn } = deps;
  const metrics = new BuildMetrics(registry);
  let reconciler: Reconciler | undefined;

  async function lead(signal: AbortSignal): Promise<void> {
    const tenancy = new Tenancy(deps);
    await tenancy.start(signal);
    const driver = await deps.openDriver({ tenancy, signal });
    const queue = new FairQueue({
      running: settings.BUILDERMGR_PACKAGE_CONCURRENCY || settings.BUILD_CONCURRENCY,
      runningPerNamespace: settings.BUILD_NAMESPACE_CONCURRENCY,
      waitingPerNamespace: settings.BUILD_NAMESPACE_QUEUE,
    });
    const limits = { timeoutSeconds: settings.BUILD_TIMEOUT_SECONDS, maxBytes: settings.BUILD_MAX_MIB * 2 ** 20 };
    metrics.queue = queue;
    reconciler = new Reconciler({ ...deps, ...limits, tenancy, driver, queue, metrics });
    try {
      await reconciler.start(signal);
      await aborted(signal);
    } finally {
      await reconciler.stop();
      await driver.close();
    }
  }

  const api = createBuilderApi({
    authorize: createAuthorizer(client, { clock }),
    buildOf: (key) => reconciler?.buildOf(key),
    metrics: new HttpMetrics(registry, 'builder'),
  });
  const address = { host: settings.BUILDER_HOST, port: settings.BUILDER_PORT };
  const listener = await listen(createServer(requestListenerFor(api)), address);
  const controller = electIn
    ? electLeader(client, { namespace: electIn, name: 'isomer-builder', log, clock }, lead)
    : leadAlone(log, 'the builder failed', lead);
  return { url: listener.url, stop: () => controller.stop().then(() => listener.close(DRAIN_MS)) };
}
