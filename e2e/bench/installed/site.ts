import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { environments, type FunctionSpec, functions, httpTriggers, LABELS, packages } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { isReady } from '@isomer/pod-spec';
import { eventually } from '@isomer/service/testing';
import { addEnvironment, addRoute, literal } from '../../support/resources.ts';
import { HELLO } from '../baselines.ts';

const POOL_SIZE = 3;
const PATIENCE_MS = 180_000;
/** For the work that follows a pod's start, and for every router to learn of a route. */
const SETTLE_MS = 1000;

const isServing = (pod: Pod) => isReady(pod) && !pod.metadata.deletionTimestamp;

/** The benchmark's resources on a platform. It relies only on what Fission and Isomer have in common. */
export class Site implements AsyncDisposable {
  readonly #client: KubeClient;
  readonly #routerUrl: string;
  readonly #environment = `bench-${randomBytes(3).toString('hex')}`;
  readonly #made = new AsyncDisposableStack();

  constructor(client: KubeClient, routerUrl: string) {
    this.#client = client;
    this.#routerUrl = routerUrl;
  }

  async addPool(image: string): Promise<void> {
    // A single file with no entry point, as in Fission's own benchmark.
    const spec = { version: 1, runtime: { image }, poolsize: POOL_SIZE, terminationGracePeriod: 1 };
    const { metadata } = await addEnvironment(this.#client, this.#environment, spec);
    this.#removeLater(() => this.#client.delete(environments, metadata));
  }

  /** Resolves to its URL once a router knows that, without calling it. */
  async addFunction(suffix: string, spec: Partial<FunctionSpec> = {}): Promise<string> {
    const client = this.#client;
    const metadata = { name: `${this.#environment}-${suffix}`, namespace: client.defaultNamespace };
    const environment = { ...metadata, name: this.#environment };
    const deployment = literal(`${HELLO} // ${metadata.name}`);
    await client.create(packages, { metadata, spec: { environment, deployment } });
    this.#removeLater(() => client.delete(packages, metadata));
    const InvokeStrategy = { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } } as const;
    await client.create(functions, {
      metadata,
      spec: { environment, package: { packageref: metadata }, InvokeStrategy, idletimeout: 3600, ...spec },
    });
    this.#removeLater(() => client.delete(functions, metadata));
    await addRoute(client, metadata.name, metadata.name, { relativeurl: `/${metadata.name}` });
    this.#removeLater(() => client.delete(httpTriggers, metadata));

    const url = new URL(`/${metadata.name}`, this.#routerUrl).href;
    await eventually(async () => {
      const { status, body } = await fetch(url, { method: 'PUT' });
      await body?.cancel();
      if (status !== 405) throw new Error(`${url} answers ${status}. Is that the router of the kubeconfig's cluster?`);
    }, 30_000);
    return url;
  }

  /** Waits until the pool is full and nothing is starting. */
  async idleSpares(): Promise<Pod[]> {
    const spares = await eventually(async () => {
      await delay(250);
      const labelSelector = `${LABELS.environmentName}=${this.#environment},managed=true`;
      const found = await this.#client.list(pods, { namespace: this.#client.defaultNamespace, labelSelector });
      if (found.length >= POOL_SIZE && found.every(isServing)) return found;
      throw new Error(`The pool of ${this.#environment} has not filled. Can the nodes pull its image?`);
    }, PATIENCE_MS);
    await delay(SETTLE_MS);
    return spares;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#made.disposeAsync();
  }

  #removeLater(remove: () => Promise<unknown>): void {
    this.#made.defer(async () => void (await remove()));
  }
}
