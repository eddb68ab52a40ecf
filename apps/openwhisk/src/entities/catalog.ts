import {
  type ConfigMap,
  configMaps,
  type FissionFunction,
  functions,
  type KubeObject,
  type Stored,
  secrets,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import type { Clock } from '@isomer/service';
import { LRUCache } from 'lru-cache';
import { lostSecret } from '../http/errors.ts';
import { type Action, type Entity, type EntityOf, isAction, mergePairs, type Parameter, type Rule } from './entity.ts';
import { Lists } from './lists.ts';
import { fromResources, secretNameOf } from './mapping.ts';
import { resourceName, splitName } from './names.ts';
import { jsonBytes, Scanner } from './scanner.ts';

const MAX_CACHED = { max: 2000, maxSize: 32 * 2 ** 20 };
const READ_ATTEMPTS = 3;

type Reads = LRUCache<string, { value: Promise<unknown>; until: number }>;

/** What holds an entity's resource name. */
export interface Slot {
  entity: Entity | undefined;
  /** The head of `entity`. */
  head: Stored<FissionFunction> | Stored<ConfigMap> | undefined;
  /** These may be native resources. Both are heads only while an action changes into a sequence or back. */
  fn: Stored<FissionFunction> | undefined;
  configMap: Stored<ConfigMap> | undefined;
  /** The head names a Secret that does not exist. */
  lostSecret?: string | undefined;
}

export interface ResolvedAction {
  action: Action;
  /** The package's, the binding's and the action's. */
  parameters: Parameter[];
  /** The package's and the binding's. */
  inherited: Parameter[];
  /** The binding through which it was named. */
  binding: string | undefined;
  functionName: string;
}

/**
 * Reads entities from the API server. A watch could lag behind a write that another replica has answered, so a read is
 * instead reused for a fixed, short time, which writers wait out. `namespace` is always the Kubernetes one.
 */
export class Catalog {
  readonly scanner: Scanner;
  readonly lists: Lists;
  readonly #client: KubeClient;
  readonly #clock: Clock;
  readonly #cacheMs: number;
  readonly #reads: Reads = new LRUCache(MAX_CACHED);

  constructor(client: KubeClient, clock: Clock, cacheMs: number) {
    this.scanner = new Scanner(client);
    this.lists = new Lists(this.scanner);
    this.#client = client;
    this.#clock = clock;
    this.#cacheMs = cacheMs;
  }

  /** The entity is shared: do not change it. */
  get(namespace: string, name: string): Promise<Entity | undefined> {
    return this.reused(`${namespace}/entity/${name}`, async () => {
      const slot = await this.read(namespace, name);
      if (slot.lostSecret) throw lostSecret(name, slot.lostSecret);
      return slot.entity;
    });
  }

  async getOf<Type extends Entity['type']>(
    type: Type,
    namespace: string,
    name: string,
  ): Promise<EntityOf<Type> | undefined> {
    const found = await this.get(namespace, name);
    return found?.type === type ? (found as EntityOf<Type>) : undefined;
  }

  async resolveAction(namespace: string, name: string): Promise<ResolvedAction | undefined> {
    const { pkg, short } = splitName(name);
    const named = pkg === undefined ? undefined : await this.getOf('package', namespace, pkg);
    const bound = named?.binding === undefined ? named : await this.getOf('package', namespace, named.binding);
    if (pkg !== undefined && (!bound || bound.binding !== undefined)) return undefined;
    const action = await this.get(namespace, bound ? `${bound.name}/${short}` : short);
    if (!isAction(action)) return undefined;
    const inherited = mergePairs(bound?.parameters ?? [], named?.parameters ?? []);
    const parameters = mergePairs(inherited, action.parameters);
    return {
      action,
      parameters,
      inherited,
      binding: named?.binding && named.name,
      functionName: resourceName(action.name),
    };
  }

  /** Active or not, and without annotations. */
  rulesOf(namespace: string, trigger: string): Promise<Rule[]> {
    return this.reused(`${namespace}/rules/${trigger}`, () =>
      this.lists.brief({ namespace, types: ['rule'], parent: trigger, isUrgent: true }),
    );
  }

  /** Never from the cache. */
  async read(namespace: string, name: string): Promise<Slot> {
    const ref = { namespace, name: resourceName(name) };
    for (let attempt = 1; ; attempt++) {
      const [fn, configMap] = await Promise.all([this.#client.get(functions, ref), this.#client.get(configMaps, ref)]);
      const head = laterHead(fn, configMap);
      const secretName = head && secretNameOf(head);
      const secret = secretName ? await this.#client.get(secrets, { namespace, name: secretName }) : undefined;
      const lost = secret ? undefined : secretName;
      // An update may have replaced it since the head was read.
      if (!lost || attempt === READ_ATTEMPTS)
        return { entity: head && fromResources(head, secret), head, fn, configMap, lostSecret: lost };
    }
  }

  /** After a write by this replica. */
  forget(namespace: string): void {
    for (const key of [...this.#reads.keys()]) if (key.startsWith(`${namespace}/`)) this.#reads.delete(key);
  }

  /** `key` starts with the namespace and a slash. */
  reused<T>(key: string, read: () => Promise<T>): Promise<T> {
    const now = this.#clock.now();
    const known = this.#reads.get(key);
    if (known && now < known.until) return known.value as Promise<T>;
    const entry = { value: read(), until: now + this.#cacheMs };
    const drop = () => this.#reads.peek(key) === entry && this.#reads.delete(key);
    this.#reads.set(key, entry, { size: 1 });
    // Parameters can be large, so nothing stays beyond its use.
    this.#clock.after(this.#cacheMs, expire(this.#reads, key, entry.until));
    // The cache takes a size only with a new entry.
    entry.value.then((value) => drop() && this.#reads.set(key, entry, { size: jsonBytes(value) + 1 })).catch(drop);
    return entry.value;
  }
}

/** Made out here, so that the timer does not hold a value that the cache has let go. */
const expire = (reads: Reads, key: string, until: number) => () =>
  reads.peek(key)?.until === until && reads.delete(key);

export function laterHead<A extends KubeObject, B extends KubeObject>(
  a: A | undefined,
  b: B | undefined,
): A | B | undefined {
  const [first, second] = [a && fromResources(a), b && fromResources(b)];
  if (first && second) return first.updated >= second.updated ? a : b;
  return (first && a) ?? (second && b);
}
