import type { KubeClient } from '@isomer/controller';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import type { ExecutorClient } from './executor-client.ts';

/** Set by jest's `cluster` project. */
export const ON_CLUSTER = (globalThis as { ON_CLUSTER?: boolean }).ON_CLUSTER === true;

/** All that differs between the places where a scenario runs. */
export interface Target extends AsyncDisposable {
  /** Its default namespace is the scenarios' own, and goes with the target. */
  readonly client: KubeClient;
  readonly executor: ExecutorClient;
  /** Of the Node.js runtime. */
  readonly image: string;
  /** The address of this machine at which functions and services reach a server that a test starts. */
  readonly testHost: string;
  /** One URL for each router. */
  readonly routers: readonly string[];
  /** The variables with which `isomer` finds this platform. */
  readonly cliVariables: Record<string, string>;
  /** The scrapes of every router and executor. */
  metrics(): Promise<string>;
  /** What `INSTANCE_ID` gives in that instance: a process id, or a pod's name. */
  idOf(instance: InstanceSummary): string;
  /** Those of the ids that still exist, whatever the executor believes. */
  living(ids: string[]): Promise<string[]>;
  /** Kills the release controller, and has another start. In standalone that is the whole platform. */
  restartReleaseController(): Promise<void>;
  /** Ends an instance behind the platform's back. */
  kill(id: string): Promise<void>;
}
