import type { KubeClient } from '@isomer/controller';
import { servedNamespaces } from '@isomer/controller';
import type { PodPolicy } from '@isomer/pod-spec';
import { listen, type RunningService } from '@isomer/service';
import { PodDriver } from './drivers/pods/pod-driver.ts';
import { type ExecutorDeps, runExecutor } from './executor.ts';
import { contend } from './leadership.ts';
import type { ClusterSettings } from './settings.ts';

export type { Instance, InstanceDriver } from './drivers/driver.ts';
export { nodeRuntime } from './drivers/process/local-runtimes.ts';
export { ProcessDriver } from './drivers/process/process-driver.ts';
export type { ExecutorDeps } from './executor.ts';
export { clusterSettings, type ExecutorSettings, executorSettings } from './settings.ts';
export { connectToStorage } from './storage-client.ts';

/** The only executor there is, with the driver that it is given. */
export async function start(deps: ExecutorDeps): Promise<RunningService & { url: string }> {
  const { EXECUTOR_HOST: host, EXECUTOR_PORT: port } = deps.settings;
  const executor = await runExecutor(deps);
  try {
    const listener = await listen(executor.server, { host, port });
    return { url: listener.url, stop: () => executor.stop().then(() => listener.close()) };
  } catch (error) {
    await executor.stop();
    throw error;
  }
}

export interface ClusterDeps extends Omit<ExecutorDeps, 'client' | 'driver' | 'settings'> {
  /** Each call makes a new client. */
  connect(): Promise<KubeClient>;
  settings: ClusterSettings;
  policy: PodPolicy;
}

/** One of a cluster's executors. It runs pods while it leads. */
export function startOnCluster(deps: ClusterDeps): Promise<RunningService> {
  const { settings } = deps;
  return contend({
    ...deps,
    namespace: settings.POD_NAMESPACE,
    podName: settings.POD_NAME,
    podIp: settings.POD_IP,
    host: settings.EXECUTOR_HOST,
    port: settings.EXECUTOR_PORT,
    async lead(client) {
      const driver = await PodDriver.open({ ...deps, client, servesNamespace: servedNamespaces(settings) });
      const { server, stop } = await runExecutor({ ...deps, client, driver });
      return { accept: (socket) => server.emit('connection', socket), stop };
    },
  });
}
