import { isDeepStrictEqual } from 'node:util';
import { namespaceOf, objectKey, type Resource, type Stored } from '@isomer/api';
import { type KubeClient, type Tenancy, WatchCache, type WatchCacheOptions } from '@isomer/controller';
import type { EventQueue } from '@isomer/protocol/event-triggers';
import type { Binding, Trigger } from './binding.ts';
import type { Trouble } from './context.ts';

export interface CatalogOptions<T extends Trigger, B extends Binding> {
  queue: EventQueue;
  resource: Resource<T>;
  /** Of a namespace's triggers, only this many of the oldest are served. */
  limit: number;
  bind(trigger: Stored<T>): B | Trouble;
  client: KubeClient;
  watch: WatchCacheOptions;
  tenancy: Tenancy;
  functions: {
    get(key: string): object | undefined;
    onChange(listener: (key: string, current: unknown, previous: unknown) => void): void;
  };
}

const termsOf = (trigger: Trigger | undefined) => trigger && [trigger.spec, trigger.metadata.annotations];
const age = ({ metadata }: Trigger) => `${metadata.creationTimestamp} ${metadata.name}`;
const oldestFirst = (a: Trigger, b: Trigger) => (age(a) < age(b) ? -1 : 1);

/** The triggers of one kind, and whether each may run. Every replica comes to the same answers. */
export class Catalog<T extends Trigger = Trigger, B extends Binding = Binding> {
  readonly queue: EventQueue;
  readonly resource: Resource<T>;
  readonly #options: CatalogOptions<T, B>;
  readonly #cache: WatchCache<T>;
  /** Worked out when first asked for, by namespace. */
  readonly #overLimit = new Map<string, Set<string>>();
  readonly #bound = new WeakMap<object, B | Trouble>();
  readonly #listeners = new Set<(key: string) => void>();

  constructor(options: CatalogOptions<T, B>) {
    const { client, resource, watch, tenancy, functions } = options;
    this.queue = options.queue;
    this.resource = resource;
    this.#options = options;
    this.#cache = new WatchCache(client, resource, watch);
    this.#cache.onChange((key, current, previous) => {
      if (!current || !previous) this.#recount(key);
      // A change of status alone is no news, or two replicas could go on undoing each other's.
      if (!isDeepStrictEqual(termsOf(current), termsOf(previous))) this.#announce([key]);
    });
    tenancy.onChange((namespace) => this.#announce(this.#cache.valuesIn(namespace).map(objectKey)));
    functions.onChange((functionKey, current, previous) => {
      if (current && previous) return;
      const [namespace = '', name] = functionKey.split('/');
      const callers = this.#cache.valuesIn(namespace).filter(({ spec }) => spec.functionref?.name === name);
      this.#announce(callers.map(objectKey));
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  get(key: string): Stored<T> | undefined {
    return this.#cache.get(key);
  }

  /** Hears of every trigger at once, and then of each whose standing may have changed. Returns what ends that. */
  follow(listener: (key: string) => void): () => void {
    this.#listeners.add(listener);
    for (const trigger of this.#cache.values()) listener(objectKey(trigger));
    return () => void this.#listeners.delete(listener);
  }

  pauseOf(namespace: string): Trouble | undefined {
    const { tenancy } = this.#options;
    if (!tenancy.serves(namespace)) {
      const message = `The platform does not serve namespace "${namespace}". The trigger rests until it has a tenant.`;
      return { reason: 'NamespaceNotServed', message };
    }
    if (!tenancy.tenantOf(namespace)?.isSuspended) return undefined;
    const message = `The tenant of namespace "${namespace}" is suspended. The trigger rests until the operator resumes it.`;
    return { reason: 'TenantSuspended', message };
  }

  standingOf(trigger: Stored<T>): B | Trouble {
    const { namespace = '' } = trigger.metadata;
    const { limit, bind } = this.#options;
    const pause = this.pauseOf(namespace);
    if (pause) return pause;
    if (this.#overLimitIn(namespace).has(objectKey(trigger))) {
      const message = `A namespace may have ${limit} ${this.resource.kind}s. Delete an older one, or ask the operator for more.`;
      return { reason: 'TooManyTriggers', message };
    }
    const bound = this.#bound.get(trigger) ?? bind(trigger);
    this.#bound.set(trigger, bound);
    return bound;
  }

  /** Of a workflow only the router can tell. */
  missingTargetOf({ namespace, functionName: name, workflow }: Binding): Trouble | undefined {
    if (workflow || this.#options.functions.get(objectKey({ namespace, name }))) return undefined;
    const message = `Namespace "${namespace}" has no function "${name}". Calls wait until it is created.`;
    return { reason: 'FunctionNotFound', message };
  }

  /** Only the API server can say so: another replica may have heard of a new trigger first. */
  async isGone(ref: { namespace: string; name: string }, uid: string, signal: AbortSignal): Promise<boolean> {
    if (this.get(objectKey(ref))?.metadata.uid === uid) return false;
    return (await this.#options.client.get(this.resource, ref, { signal }))?.metadata.uid !== uid;
  }

  #recount(key: string): void {
    const namespace = namespaceOf(key);
    const wereOver = this.#overLimit.get(namespace) ?? new Set<string>();
    this.#overLimit.delete(namespace);
    // While the first list is read nobody listens, and ranking after each of its items would take quadratic time.
    if (this.#listeners.size === 0) return;
    this.#announce(wereOver.symmetricDifference(this.#overLimitIn(namespace)));
  }

  #overLimitIn(namespace: string): Set<string> {
    const known = this.#overLimit.get(namespace);
    if (known) return known;
    const triggers = this.#cache.valuesIn(namespace);
    const { limit } = this.#options;
    const over = new Set(triggers.length > limit ? triggers.sort(oldestFirst).slice(limit).map(objectKey) : []);
    if (triggers.length > 0) this.#overLimit.set(namespace, over);
    return over;
  }

  #announce(keys: Iterable<string>): void {
    for (const key of keys) for (const listener of this.#listeners) listener(key);
  }
}
