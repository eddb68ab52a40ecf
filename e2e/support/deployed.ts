import { functions } from '@isomer/api';
import type { Input } from '@isomer/protocol/observed-inputs';
import { expect } from '@jest/globals';
import { closedGate, type Gate } from './gate.ts';
import { sumOf } from './metrics.ts';
import { eventually } from './patience.ts';
import { prefixOf, readiness, updateCode } from './resources.ts';
import type { Target } from './target.ts';
import { call, callAtOnce, underLoad } from './traffic.ts';

/** A function with a route. Its calls go to the target's routers in turn. */
export class Deployed {
  readonly name: string;
  readonly ref: { name: string; namespace: string };
  readonly #target: Target;
  #calls = 0;

  constructor(target: Target, name: string) {
    this.name = name;
    this.ref = { name, namespace: target.client.defaultNamespace };
    this.#target = target;
  }

  get path(): string {
    return prefixOf(this.#target.client, this.name);
  }

  nextUrl(query = ''): string {
    const { routers } = this.#target;
    return routers[this.#calls++ % routers.length] + this.path + query;
  }

  call(query = '', init?: RequestInit) {
    return call(this.nextUrl(query), init);
  }

  callAtOnce(count: number, query = '') {
    return callAtOnce(() => this.nextUrl(query), count);
  }

  /** One call through each router. */
  callEach(query = '', init?: RequestInit) {
    return Promise.all(this.#target.routers.map(() => this.call(query, init)));
  }

  underLoad<T>(clients: number, during: () => Promise<T>, query = '') {
    return underLoad(() => this.nextUrl(query), clients, during);
  }

  /** Makes calls at once to a `HELD` function, which do not end before `meanwhile` has. */
  async holdCalls(count: number, meanwhile: (gate: Gate) => Promise<unknown>) {
    await using gate = await closedGate(this.#target.testHost);
    const replies = this.callAtOnce(count, `?${new URLSearchParams({ gate: gate.url })}`);
    await meanwhile(gate);
    gate.open();
    return await replies;
  }

  /** Waits for every router to have the route, by a method that it refuses, so that nothing is started. */
  routed(): Promise<void> {
    return eventually(async () => {
      for (const { status } of await this.callEach('', { method: 'PUT' })) expect(status).toBe(405);
    });
  }

  async instances() {
    const all = await this.#target.executor.instances(this.ref.namespace);
    const own = all.filter((instance) => instance.function === this.name);
    return own.map((instance) => ({ ...instance, id: this.#target.idOf(instance) }));
  }

  async instanceIds(): Promise<string[]> {
    return (await this.instances()).map(({ id }) => id);
  }

  instancesBecome(count: number): Promise<void> {
    return eventually(async () => expect(await this.instances()).toHaveLength(count));
  }

  logs() {
    return this.#target.executor.logs(this.ref.namespace, this.name);
  }

  async metric(family: string): Promise<number> {
    return sumOf(await this.#target.metrics(), family, this.ref);
  }

  coldStarts(): Promise<number> {
    return this.metric('fission_function_cold_starts_total');
  }

  runningCallsBecome(count: number): Promise<void> {
    return eventually(async () => expect(await this.metric('isomer_router_calls_running')).toBe(count));
  }

  readiness(inputs?: Input[]) {
    return readiness(this.#target.client, this.name, inputs);
  }

  readinessBecomes(expected: Record<string, unknown>): Promise<void> {
    return eventually(async () => expect(await this.readiness()).toMatchObject(expected));
  }

  updateCode(code: string) {
    return updateCode(this.#target.client, this.name, code);
  }

  patch(body: object) {
    return this.#target.client.patch(functions, this.ref, body);
  }

  delete() {
    return this.#target.client.delete(functions, this.ref);
  }
}
