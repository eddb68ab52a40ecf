import { type KubeObject, objectKey, type Resource, type Stored } from '@isomer/api';
import { backoffDelay } from '@isomer/retry-transport';
import { type Logger, MultiMap } from '@isomer/service';
import { type Clock, systemClock } from '@isomer/service/clock';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import type { KubeClient, ListOptions } from './client.ts';
import type { SharedWatches } from './shared-watches.ts';

export interface WatchCacheOptions extends Omit<ListOptions, 'signal'> {
  log: Logger;
  clock?: Clock | undefined;
  /** Objects of other namespaces are left out. */
  servesNamespace?: ((namespace: string) => boolean) | undefined;
  /** The same where that changes: a namespace's objects then come and go as if created and deleted. */
  tenancy?: { serves(namespace: string): boolean; onChange(listener: (namespace: string) => void): void } | undefined;
}

/** `current` is absent after a deletion, and `previous` after a creation. */
export type ChangeListener<T> = (key: string, current: Stored<T> | undefined, previous: Stored<T> | undefined) => void;

/** The server ends each watch after one to one and a half times this, so even a quiet one shows signs of life. */
const WATCH_SECONDS = 30;
const SILENCE_MS = 60_000;
/** A watch that ends sooner, with nothing to say, counts as a failure, or we would spin. */
const SHORT_WATCH_MS = 1000;
/** So many failures in a row, and a server that answers may be unable to go on from our place. A list gets past it. */
const FAILURES_BEFORE_LIST = 3;
const BACKOFF = { baseMs: 100, capMs: 10_000 };

/** A local copy of every object of one kind, kept current. While the server is away it keeps what it last knew. */
export class WatchCache<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #selection: ListOptions;
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #servesNamespace: (namespace: string) => boolean;
  readonly #trim: (object: Stored<T>) => Stored<T>;
  readonly #openSource: () => WatchCache<T>;
  readonly #listeners: ChangeListener<T>[] = [];
  #shared: SharedWatches | undefined;
  #objects = new Map<string, Stored<T>>();
  /** Made when it is first needed. */
  #keysByNamespace: MultiMap<string> | undefined;
  /** By namespace and key: those that are not served now, but may be later. */
  readonly #setAside: Map<string, Map<string, Stored<T>>> | undefined;
  /** Absent when only a new list can bring us up to date. */
  #resourceVersion: string | undefined;
  #failures = 0;
  #synced: Promise<void> | undefined;

  /** `trim` gives what is kept of each object, where its large fields are not needed. */
  constructor(
    client: KubeClient,
    resource: Resource<T>,
    options: WatchCacheOptions & { trim?(object: Stored<T>): Stored<T> },
  ) {
    const { log, clock, servesNamespace = () => true, tenancy, trim = (object) => object, ...selection } = options;
    this.#trim = (object) => trim(withoutManagedFields(object));
    this.#servesNamespace = tenancy ? (namespace) => tenancy.serves(namespace) : servesNamespace;
    this.#setAside = tenancy && new Map();
    tenancy?.onChange((namespace) => this.#reconsider(namespace));
    this.#client = client;
    // A shared watch would keep what is to be trimmed away.
    this.#shared = options.trim ? undefined : client.sharedWatches;
    this.#resource = resource;
    this.#selection = selection;
    this.#log = log.child({ watch: resource.plural });
    this.#openSource = () => new WatchCache(client, resource, { ...selection, log, clock });
    this.#clock = clock ?? systemClock;
  }

  get size(): number {
    return this.#objects.size;
  }

  /** The object is shared: do not change it. */
  get(key: string): Stored<T> | undefined {
    return this.#objects.get(key);
  }

  values(): MapIterator<Stored<T>> {
    return this.#objects.values();
  }

  /** Without a look at the objects of other namespaces. */
  valuesIn(namespace: string): Stored<T>[] {
    if (!this.#keysByNamespace) {
      this.#keysByNamespace = new MultiMap();
      for (const [key, { metadata }] of this.#objects) this.#keysByNamespace.add(metadata.namespace ?? '', key);
    }
    return Array.from(this.#keysByNamespace.get(namespace), (key) => this.#objects.get(key) as Stored<T>);
  }

  /** A listener added before `start` hears of every object in the first list too. */
  onChange(listener: ChangeListener<T>): void {
    this.#listeners.push(listener);
  }

  /** Resolves after the first list, however many tries it takes. Watches until `signal` aborts or the client closes. */
  start(signal: AbortSignal): Promise<void> {
    this.#synced ??= this.#shared
      ? this.#follow(this.#shared, signal)
      : new Promise((resolve, reject) => this.#run(signal, resolve).catch(reject));
    return this.#synced;
  }

  #follow(shared: SharedWatches, signal: AbortSignal): Promise<void> {
    const { namespace, labelSelector, fieldSelector, metadataOnly = false } = this.#selection;
    const { apiVersion, plural } = this.#resource;
    const open = () => {
      const source = this.#openSource();
      source.#shared = undefined;
      return source;
    };
    const onChange: ChangeListener<T> = (_key, current, previous) =>
      this.#apply((current ?? previous) as Stored<T>, !current);
    const selection = JSON.stringify([apiVersion, plural, namespace, labelSelector, fieldSelector, metadataOnly]);
    return shared.follow(selection, open, { onList: (objects) => this.#replace(objects), onChange }, signal);
  }

  async #run(signal: AbortSignal, onSynced: () => void): Promise<never> {
    for (;;) {
      try {
        if (this.#resourceVersion === undefined) await this.#relist(signal);
        onSynced();
        await this.#watch(signal);
      } catch (error) {
        if (signal.aborted || errorCode(error) === 'CLIENT_CLOSED') throw error;
        this.#noteFailure(error);
        await this.#clock.sleep(backoffDelay(this.#failures, BACKOFF), signal);
      }
    }
  }

  #noteFailure(error: unknown): void {
    this.#failures++;
    const code = errorCode(error);
    const expired = code === 'EXPIRED';
    const stuck = this.#failures >= FAILURES_BEFORE_LIST && code !== 'UNREACHABLE' && code !== 'THROTTLED';
    if (expired || stuck) this.#resourceVersion = undefined;
    // One dropped connection is routine. After that, ever rarer warnings keep a long outage from flooding the log.
    const routine = this.#failures === 1 && (expired || this.#resourceVersion !== undefined);
    const level = !routine && Number.isInteger(Math.log2(this.#failures)) ? 'warn' : 'debug';
    this.#log[level]({ error: describeError(error), failures: this.#failures }, 'cannot watch; trying again');
  }

  async #relist(signal: AbortSignal): Promise<void> {
    const { items, resourceVersion } = await this.#client.snapshot(this.#resource, { ...this.#selection, signal });
    this.#resourceVersion = resourceVersion;
    this.#replace(items.map(this.#trim));
  }

  #replace(items: Iterable<Stored<T>>): void {
    const before = this.#objects;
    this.#objects = new Map();
    this.#keysByNamespace = undefined;
    this.#setAside?.clear();
    for (const item of items) {
      if (!this.#admits(item, false)) continue;
      const key = objectKey(item.metadata);
      const known = before.get(key);
      this.#objects.set(key, known && isSameVersion(known, item) ? known : item);
    }
    for (const [key, previous] of before) if (!this.#objects.has(key)) this.#announce(key, undefined, previous);
    for (const [key, current] of this.#objects) this.#announce(key, current, before.get(key));
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const silence = new AbortController();
    const awaitEvent = () =>
      this.#clock.after(SILENCE_MS, () => silence.abort(new PlatformError('UNREACHABLE', 'The watch went silent.')));
    const events = this.#client.watch(this.#resource, {
      ...this.#selection,
      resourceVersion: this.#resourceVersion,
      timeoutSeconds: Math.floor(WATCH_SECONDS * (1 + Math.random() / 2)),
      signal: AbortSignal.any([signal, silence.signal]),
    });
    const began = { at: this.#clock.now(), resourceVersion: this.#resourceVersion };
    let cancelWait = awaitEvent();
    try {
      for await (const event of events) {
        signal.throwIfAborted();
        cancelWait();
        cancelWait = awaitEvent();
        this.#failures = 0;
        this.#resourceVersion = event.object.metadata.resourceVersion;
        if (event.type !== 'BOOKMARK') this.#apply(this.#trim(event.object), event.type === 'DELETED');
      }
    } finally {
      cancelWait();
    }
    if (this.#resourceVersion === began.resourceVersion && this.#clock.now() - began.at < SHORT_WATCH_MS) {
      throw new PlatformError('UNREACHABLE', 'The server ended the watch at once.');
    }
    this.#failures = 0;
  }

  #apply(object: Stored<T>, deleted: boolean): void {
    if (!this.#admits(object, deleted)) return;
    const key = objectKey(object.metadata);
    const previous = this.#objects.get(key);
    if (deleted) this.#objects.delete(key);
    else this.#objects.set(key, object);
    this.#keysByNamespace?.[deleted ? 'delete' : 'add'](object.metadata.namespace ?? '', key);
    this.#announce(key, deleted ? undefined : object, previous);
  }

  /** If its namespace is not served, the change is noted among those set aside. */
  #admits(object: Stored<T>, deleted: boolean): boolean {
    const { namespace = '' } = object.metadata;
    if (this.#servesNamespace(namespace)) return true;
    if (!this.#setAside) return false;
    const aside = this.#setAside.get(namespace) ?? new Map<string, Stored<T>>();
    if (deleted) aside.delete(objectKey(object.metadata));
    else aside.set(objectKey(object.metadata), object);
    if (aside.size > 0) this.#setAside.set(namespace, aside);
    else this.#setAside.delete(namespace);
    return false;
  }

  #reconsider(namespace: string): void {
    if (this.#servesNamespace(namespace)) {
      const arriving = this.#setAside?.get(namespace)?.values() ?? [];
      this.#setAside?.delete(namespace);
      for (const object of arriving) this.#apply(object, false);
      return;
    }
    for (const object of this.valuesIn(namespace)) {
      if (this.#admits(object, false)) continue;
      const key = objectKey(object.metadata);
      this.#objects.delete(key);
      this.#keysByNamespace?.delete(namespace, key);
      this.#announce(key, undefined, object);
    }
  }

  #announce(key: string, current: Stored<T> | undefined, previous: Stored<T> | undefined): void {
    if (current === previous) return;
    // An object that was deleted and made again while we were away is told as both, as a watch would have told it.
    if (current && previous && current.metadata.uid !== previous.metadata.uid) {
      this.#announce(key, undefined, previous);
      this.#announce(key, current, undefined);
      return;
    }
    for (const listener of this.#listeners) {
      try {
        listener(key, current, previous);
      } catch (err) {
        this.#log.error({ err, key }, 'a change listener failed');
      }
    }
  }
}

/** A cluster's record of who wrote each field can be as large as the object. A write without it leaves it as it is. */
function withoutManagedFields<T extends KubeObject>(object: Stored<T>): Stored<T> {
  const { managedFields, ...metadata } = object.metadata;
  return managedFields ? ({ ...object, metadata } as Stored<T>) : object;
}

function isSameVersion(a: KubeObject, b: KubeObject): boolean {
  return a.metadata.uid === b.metadata.uid && a.metadata.resourceVersion === b.metadata.resourceVersion;
}
