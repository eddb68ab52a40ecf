import { execFile } from 'node:child_process';
import type { Archive, Environment, FunctionSpec } from '@isomer/api';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { podspecFor } from './code.ts';
import { Deployed } from './deployed.ts';
import { eventually } from './patience.ts';
import { CLI } from './platform.ts';
import { QUICK_START } from './quick-start.ts';
import { ResidentCli } from './resident-cli.ts';
import { addEnvironment, addFunction, addRoutedFunction } from './resources.ts';
import { ON_CLUSTER, type Target } from './target.ts';

/** A test that touches no other's objects. On a cluster, where most of the time goes on waiting for pods, they overlap. */
export const scenario = ON_CLUSTER ? test.concurrent : test;

/** A scenario whose use of pods another one covers. The cluster's short form leaves it to standalone. */
export const commonScenario = ON_CLUSTER && process.env.ISOMER_TEST_SHORT ? test.skip : scenario;

const CLUSTER_TIMEOUT_MS = 240_000;

/** A namespace on a target, for a whole test file. */
export class Stage {
  target!: Target;
  #cli: ResidentCli | undefined;

  get namespace(): string {
    return this.client.defaultNamespace;
  }

  get client() {
    return this.target.client;
  }

  ref(name: string) {
    return { name, namespace: this.namespace };
  }

  addEnvironment(name: string, spec: Partial<Environment['spec']> = {}) {
    return addEnvironment(this.client, name, { runtime: { image: this.target.image }, ...spec });
  }

  /** With the `container` executor, the code runs in a plain server, and there is no Package. */
  async deploy(name: string, code: string | Archive, spec: Partial<FunctionSpec> = {}): Promise<Deployed> {
    if (spec.InvokeStrategy?.ExecutionStrategy?.ExecutorType === 'container') {
      const podspec = podspecFor(name, this.target.image, String(code));
      const unused = { environment: { name: '', namespace: '' }, package: {} };
      await addRoutedFunction(this.client, name, { ...unused, podspec, ...spec } as FunctionSpec);
    } else {
      await addFunction(this.client, name, code, spec);
    }
    const fn = new Deployed(this.target, name);
    await fn.routed();
    return fn;
  }

  async instances() {
    const all = await this.target.executor.instances(this.namespace);
    return all.map((instance) => ({ ...instance, id: this.target.idOf(instance) }));
  }

  /** Resolves to their ids. */
  sparesBecome(environment: string, count: number): Promise<string[]> {
    return eventually(async () => {
      const all = await this.instances();
      const spares = all.filter((each) => each.state === 'spare' && each.environment === environment);
      expect(spares).toHaveLength(count);
      return spares.map(({ id }) => id);
    });
  }

  /** Waits for these instances to be gone. */
  ended(ids: string[]): Promise<void> {
    return eventually(async () => expect(await this.target.living(ids)).toEqual([]));
  }

  /** All that `isomer` printed. */
  async cli(...args: string[]): Promise<string> {
    return (await this.#runCli(args)).join('');
  }

  async cliJson(...args: string[]): Promise<unknown> {
    const [stdout, stderr] = await this.#runCli([...args, '--output', 'json']);
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async #runCli(given: string[]): Promise<[stdout: string, stderr: string]> {
    const env = { PATH: process.env.PATH, ...this.target.cliVariables };
    const args = given.includes('--namespace') ? given : [...given, '--namespace', this.namespace];
    // On a cluster each command is a process, as a user's is, whose tunnels end with it.
    if (ON_CLUSTER) {
      return new Promise((resolve) => {
        execFile(process.execPath, [...QUICK_START, CLI, ...args], { env }, (_, ...printed) => resolve(printed));
      });
    }
    this.#cli ??= new ResidentCli({ env });
    const { stdout, stderr } = await this.#cli.run(args);
    return [stdout, stderr];
  }

  async close(): Promise<void> {
    await this.#cli?.[Symbol.asyncDispose]();
    await this.target?.[Symbol.asyncDispose]();
  }
}

async function openTarget(topic: string): Promise<Target> {
  if (ON_CLUSTER) return (await import('./cluster-target.ts')).clusterTarget(topic);
  return (await import('./standalone-target.ts')).standaloneTarget(topic);
}

/** The stage has the Environment `node`, with this in its spec. */
export function useStage(topic: string, node: Partial<Environment['spec']> = {}): Stage {
  const stage = new Stage();
  if (ON_CLUSTER) jest.setTimeout(CLUSTER_TIMEOUT_MS);
  beforeAll(async () => {
    stage.target = await openTarget(topic);
    await stage.addEnvironment('node', node);
  });
  afterAll(() => stage.close());
  return stage;
}
