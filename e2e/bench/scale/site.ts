import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { httpTriggers } from '@isomer/api';
import { connect, type KubeClient } from '@isomer/controller';
import { eventually } from '../../support/patience.ts';
import { Platform } from '../../support/platform.ts';
import { addEnvironment, addFunction, addRoute, routeAdmitted } from '../../support/resources.ts';
import { HELLO } from '../baselines.ts';
import { callOnce, poolIsFull } from '../first-calls.ts';
import { type Contender, cpuMicroseconds, median } from '../measure.ts';
import { onboard } from './population.ts';

/** The tenant whose calls and routes are timed. */
const PROBE = 'probe';
const GIVE_UP_MS = 20_000;
const VARIABLES = {
  FISSION_TENANCY_MODE: 'dynamic',
  NODE_OPTIONS: `--require=${JSON.stringify(join(import.meta.dirname, 'heap-probe.cjs'))}`,
};

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A platform that can be restarted, and what is measured on it. */
export class Site implements AsyncDisposable {
  platform: Platform;
  wrongReplies = 0;
  readonly #home: string;
  #names = 0;

  static async start(directory: string): Promise<Site> {
    const home = await mkdtemp(join(directory, 'scale-'));
    return new Site(home, await Platform.start({ home, variables: VARIABLES }));
  }

  private constructor(home: string, platform: Platform) {
    this.#home = home;
    this.platform = platform;
  }

  /** A template route of the probe's. */
  get contender(): Contender {
    return { url: `${this.platform.url}/${PROBE}/items/7`, pid: this.platform.record.pid };
  }

  get cpuMs(): number {
    return cpuMicroseconds(this.platform.record.pid) / 1000;
  }

  /** Gives the probe a pool, and a function with one warm instance. */
  async addProbe(): Promise<void> {
    await onboard(this.platform.client, PROBE);
    await this.#as(PROBE, async (client) => {
      await addEnvironment(client);
      await addFunction(client, 'hello', HELLO, { requestsPerPod: 1000, concurrency: 1, idletimeout: 3600 });
      await addRoute(client, 'items', 'hello', { relativeurl: `/${PROBE}/items/{id}` });
      await routeAdmitted(client, 'items');
    });
    await this.#call(this.contender.url);
    await poolIsFull(this.platform, PROBE);
  }

  /** The milliseconds from sending each change of one route to the first reply that shows it. */
  async changeRoute(): Promise<Record<'create' | 'update' | 'delete', number>> {
    const { client } = this.platform;
    const metadata = { namespace: PROBE, name: this.#newName() };
    const [first, second] = [`/${PROBE}/${metadata.name}`, `/${PROBE}/moved/${metadata.name}`];
    const functionref = { type: 'name', name: 'hello' } as const;
    const live = (change: () => Promise<unknown>, path: string, status: number) =>
      timed(() => change().then(() => this.#answers(path, status)));
    const spec = { relativeurl: first, functionref };
    return {
      create: await live(
        () => client.create(httpTriggers, { metadata, spec: { ...spec, methods: ['GET'] } }),
        first,
        200,
      ),
      update: await live(() => client.patch(httpTriggers, metadata, { spec: { relativeurl: second } }), second, 200),
      delete: await live(() => client.delete(httpTriggers, metadata), second, 404),
    };
  }

  /** The milliseconds of a new function's first call, while the pool is full. */
  async coldCall(): Promise<number> {
    const name = this.#newName();
    await this.#as(PROBE, (client) => addFunction(client, name, `${HELLO} // ${name}`, { idletimeout: 1 }));
    await poolIsFull(this.platform, PROBE);
    return timed(() => this.#call(`${this.platform.url}/${PROBE}/${name}`));
  }

  /** The milliseconds from applying a new tenant to Ready, and to its first function's first reply. Its pool is empty. */
  async newcomer(): Promise<{ readyMs: number; calledMs: number }> {
    const name = this.#newName();
    const readyMs = await timed(() => onboard(this.platform.client, name));
    const deploy = async (client: KubeClient) => {
      await addEnvironment(client, 'node', { poolsize: 0 });
      await addFunction(client, 'hello', HELLO, { idletimeout: 1 });
      await this.#call(`${this.platform.url}/${name}/hello`);
    };
    return { readyMs, calledMs: readyMs + (await timed(() => this.#as(name, deploy))) };
  }

  /** The middle of several looks, because a watch is renewed now and then, and the benchmark's own are just closing. */
  async openWatches(): Promise<number> {
    const seen: number[] = [];
    for (let look = 0; look < 3; look++) {
      await delay(100);
      seen.push(Number(/^isomer_api_watches\S* (\d+)/m.exec(await this.platform.metrics())?.[1]));
    }
    return median(seen);
  }

  /** After a full collection. */
  async liveHeapBytes(): Promise<number> {
    const file = join(this.#home, 'live-heap');
    await rm(file, { force: true });
    process.kill(this.platform.record.pid, 'SIGUSR2');
    return Number(await eventually(() => readFile(file, 'latin1')));
  }

  /** Resolves to the milliseconds from starting the new process to a function's first reply. */
  async restart(): Promise<number> {
    await this.platform[Symbol.asyncDispose]();
    return timed(async () => {
      this.platform = await Platform.start({ home: this.#home, variables: VARIABLES });
      await this.#call(this.contender.url);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.platform[Symbol.asyncDispose]();
  }

  #newName(): string {
    return `new-${this.#names++}`;
  }

  async #call(url: string): Promise<void> {
    if (!(await callOnce(url))) this.wrongReplies++;
  }

  async #answers(path: string, status: number): Promise<void> {
    for (const signal = AbortSignal.timeout(GIVE_UP_MS); ; await delay(1)) {
      const response = await fetch(this.platform.url + path, { signal });
      await response.arrayBuffer();
      if (response.status === status) return;
    }
  }

  async #as<T>(namespace: string, work: (client: KubeClient) => Promise<T>): Promise<T> {
    const client = await connect({ kubeconfig: this.platform.record.kubeconfig, namespace });
    return work(client).finally(() => client.close());
  }
}
