import type { KubeClient } from '@isomer/controller';
import type { PodPolicy } from '@isomer/pod-spec';
import type { RunningService } from '@isomer/service';
import { openSpool } from '@isomer/spool';
import { PodDriver } from './drivers/pods/pod-driver.ts';
import { type ExecutorDeps, start } from './executor.ts';
import { contend, TERM_HOST } from './leadership.ts';
import { servicesIn } from './revisions/grants.ts';
import type { ClusterSettings } from './settings.ts';
import { Namespaces } from './tenants/namespaces.ts';

export type { Instance, InstanceDriver } from './drivers/driver.ts';
export { LocalPython } from './drivers/process/local-python.ts';
export { nodeRuntime } from './drivers/process/local-runtimes.ts';
export { ProcessDriver } from './drivers/process/process-driver.ts';
export { type ExecutorDeps, start } from './executor.ts';
export { clusterSettings, type ExecutorSettings, executorSettings } from './settings.ts';

export interface ClusterDeps extends Omit<ExecutorDeps, 'client' | 'driver' | 'namespaces' | 'settings'> {
  /** Each call makes a new client. */
  connect(): Promise<KubeClient>;
  settings: ClusterSettings;
  policy: PodPolicy;
}

/** One of a cluster's executors. It runs pods while it leads. */
export async function startOnCluster(deps: ClusterDeps): Promise<RunningService> {
  const { settings } = deps;
  // A term's end must not wait for the spool, or the Lease would.
  const spool = await openSpool({ ...deps, name: 'executor' });
  const contender = await contend({
    ...deps,
    namespace: settings.POD_NAMESPACE,
    podName: settings.POD_NAME,
    podIp: settings.POD_IP,
    host: settings.EXECUTOR_HOST,
    port: settings.EXECUTOR_PORT,
    async lead(client) {
      const policy = { ...deps.policy, services: servicesIn(settings) };
      const namespaces = new Namespaces({ ...deps, client });
      // Its watches end with the client, which lasts for one term.
      await namespaces.start(new AbortController().signal);
      const hasWorkflows = settings.WORKFLOW_URL !== undefined;
      const startsPerNode = settings.EXECUTOR_STARTS_PER_NODE;
      const driver = await PodDriver.open({
        ...deps,
        client,
        policy,
        standings: namespaces,
        hasWorkflows,
        startsPerNode,
      });
      return start({
        ...deps,
        client,
        driver,
        namespaces,
        usage: spool ?? deps.usage,
        settings: { ...settings, EXECUTOR_HOST: TERM_HOST, EXECUTOR_PORT: 0 },
      });
    },
  }).catch(async (error: unknown) => {
    await spool?.close();
    throw error;
  });
  return {
    async stop() {
      spool?.leave();
      await contender.stop().finally(() => spool?.close());
    },
  };
}
