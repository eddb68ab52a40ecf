import type { KubeClient } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { PLATFORM_NAMESPACE } from '../cluster/support/target.ts';
import { isStaying } from '../support/workloads.ts';
import type { Party } from './schedule.ts';

const LIST_TIMEOUT_MS = 2000;

export const isReady = ({ status }: Pod) =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') === true;

/** The pods of the services and of the run's functions. */
export class Parties {
  readonly #client: KubeClient;
  #pods = new Map<Party, Pod[]>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** Rejects while the API server is away, and then the last list stands. */
  async refresh(): Promise<void> {
    const list = (namespace: string, labelSelector: string) =>
      this.#client.list(pods, { namespace, labelSelector, signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
    const lists = await Promise.all([
      list(PLATFORM_NAMESPACE, 'svc'),
      list(this.#client.defaultNamespace, 'functionName'),
    ]);
    const found = lists.flat().filter(isStaying);
    this.#pods = Map.groupBy(found, ({ metadata: { labels } }) => labels?.svc ?? `fn:${labels?.functionName}`);
  }

  get names(): Party[] {
    return [...this.#pods.keys()].sort();
  }

  podsOf(party: Party): Pod[] {
    return this.#pods.get(party) ?? [];
  }

  addressesOf(party: Party): string[] {
    return this.podsOf(party).flatMap(({ status }) => status?.podIP ?? []);
  }

  restartsOf(party: Party): Map<string | undefined, number> {
    const restarts = ({ status }: Pod) => status?.containerStatuses?.[0]?.restartCount ?? 0;
    return new Map(this.podsOf(party).map((pod) => [pod.metadata.uid, restarts(pod)]));
  }
}
