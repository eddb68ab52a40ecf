// Asks the platform, as a user would, what it has made of the run.
import { functions, workflowRuns } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { pods } from '@isomer/controller/cluster-kinds';
import { type InvocationStatus, PENDING_PATH } from '@isomer/protocol/async-calls';
import { ACTIVATIONS_PATH, type Activation, type ActivationList } from '@isomer/protocol/billing-api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { RESULT_PATH } from '@isomer/protocol/function-calls';
import { BillingClient } from '../support/billing-client.ts';
import { ExecutorClient } from '../support/executor-client.ts';
import type { Books, Outcomes, PodCensus } from './evidence.ts';

const AT_ONCE = 16;

export function batchesOf<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

export class Inquiry {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #token: string;
  readonly #routerUrl: string;
  readonly #billing: BillingClient;
  readonly #executor: ExecutorClient;

  constructor(client: KubeClient, token: string, urls: Record<'router' | 'billing' | 'executor', string>) {
    this.#client = client;
    this.#namespace = client.defaultNamespace;
    this.#token = token;
    this.#routerUrl = urls.router;
    this.#billing = new BillingClient(urls.billing, () => token);
    this.#executor = new ExecutorClient(urls.executor, async () => token);
  }

  async hasPendingCalls(): Promise<boolean> {
    return (await this.#askRouter<{ pending: boolean }>(PENDING_PATH))?.pending !== false;
  }

  async asyncStatuses(ids: string[]): Promise<Outcomes['asyncStatuses']> {
    const statuses: Outcomes['asyncStatuses'] = {};
    for (const batch of batchesOf(ids, AT_ONCE)) {
      const asked = batch.map(async (id) => {
        statuses[id] = (await this.#askRouter<InvocationStatus>(RESULT_PATH, { id }))?.status ?? 'unknown';
      });
      await Promise.all(asked);
    }
    return statuses;
  }

  async runs(): Promise<Outcomes['runs']> {
    const runs = await this.#client.list(workflowRuns, { namespace: this.#namespace });
    return runs.map(({ metadata: { name }, spec, status }) => {
      return { name, id: (spec.input as { id: string }).id, phase: status?.phase, output: status?.output };
    });
  }

  async books(): Promise<Books> {
    const activations: Activation[] = [];
    let cursor: string | undefined;
    do {
      const query = new URLSearchParams({ namespace: this.#namespace, limit: '1000', ...(cursor && { cursor }) });
      const page = await this.#billing.json<ActivationList>(`${ACTIVATIONS_PATH}?${query}`);
      activations.push(...page.activations);
      cursor = page.next;
    } while (cursor);
    return { activations, usage: await this.#billing.recentUsage({ namespace: this.#namespace }) };
  }

  async census(): Promise<PodCensus> {
    const options = { namespace: this.#namespace, metadataOnly: true };
    const [found, instances, wanted] = await Promise.all([
      this.#client.list(pods, options),
      this.#executor.instances(this.#namespace),
      this.#client.list(functions, options),
    ]);
    return {
      at: Date.now(),
      pods: found.map(({ metadata: { name, labels, deletionTimestamp } }) => {
        return {
          name,
          function: labels?.functionName,
          deadline: deletionTimestamp ? Date.parse(deletionTimestamp) : undefined,
        };
      }),
      instances: instances.map(({ name }) => name),
      functions: wanted.map(({ metadata }) => metadata.name),
    };
  }

  async #askRouter<T>(path: string, query: Record<string, string> = {}): Promise<T | undefined> {
    const url = `${this.#routerUrl}${path}?${new URLSearchParams({ namespace: this.#namespace, ...query })}`;
    const response = await fetch(url, { headers: { [USER_TOKEN_HEADER]: this.#token } });
    const text = await response.text();
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return JSON.parse(text);
  }
}
