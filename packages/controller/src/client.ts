import type { KubeObject, Resource, Stored } from '@isomer/api';
import { errorCode } from '@isomer/service/errors';
import type { Credentials, Endpoint } from './endpoint.ts';
import { badResponse, unlessNotFound } from './failures.ts';
import { collectionPath, type Kind, type ObjectRef, objectPath, withQuery } from './paths.ts';
import { SharedWatches } from './shared-watches.ts';
import { type ApiRequest, Transport } from './transport.ts';
import { type WatchEvent, watchEvents } from './watch-stream.ts';

export interface CallOptions {
  signal?: AbortSignal | undefined;
}

export interface ListOptions extends CallOptions {
  /** All namespaces if absent. */
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  /** The objects have nothing but their type and `metadata`. */
  metadataOnly?: boolean | undefined;
}

interface PagedOptions extends ListOptions {
  pageSize?: number | undefined;
}

export interface WatchOptions extends ListOptions {
  /** Without it, the watch starts with an ADDED event for each existing object. */
  resourceVersion?: string | undefined;
  /** When the server should end the watch. */
  timeoutSeconds?: number | undefined;
}

export interface DeleteOptions extends CallOptions {
  preconditions?: { uid?: string; resourceVersion?: string };
  /** How long a pod's containers get to end. */
  gracePeriodSeconds?: number;
}

export interface Snapshot<T> {
  items: Stored<T>[];
  /** Where a watch picks up. */
  resourceVersion: string;
}

interface Page<T> {
  items?: Stored<T>[] | null;
  metadata?: { resourceVersion?: string; continue?: string };
}

const PAGE_SIZE = 500;
const LIST_ATTEMPTS = 3;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const acceptPartial = (kind: string) => `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;

/** Lists of built-in kinds leave out the type of their items, and partial objects have a type of their own. */
function normalize<T extends KubeObject>(
  resource: Kind,
  received: Stored<T>,
  metadataOnly: boolean | undefined,
): Stored<T> {
  // kubectl keeps a copy of the whole object here, a Secret's values included.
  if (metadataOnly) delete received.metadata.annotations?.[LAST_APPLIED];
  const kept = metadataOnly ? ({ metadata: received.metadata } as Stored<T>) : received;
  return { ...kept, apiVersion: resource.apiVersion, kind: resource.kind };
}

/** A client of the Kubernetes REST API. Every failure is a `PlatformError`, unless the caller's signal aborted. */
export class KubeClient {
  readonly server: string;
  readonly defaultNamespace: string;
  readonly contextName: string | undefined;
  /** For `WatchCache`. */
  readonly sharedWatches: SharedWatches | undefined;
  readonly #endpoint: Endpoint;
  readonly #transport: Transport;

  constructor(
    endpoint: Endpoint,
    options: Pick<ClientOptions, 'namespace' | 'timeoutMs' | 'sharesWatches'> & { contextName?: string } = {},
  ) {
    this.#endpoint = endpoint;
    this.#transport = new Transport(endpoint, options.timeoutMs);
    this.server = this.#transport.server;
    this.defaultNamespace = options.namespace || 'default';
    this.contextName = options.contextName;
    this.sharedWatches = options.sharesWatches ? new SharedWatches() : undefined;
  }

  /** A client with none of this one's credentials, over the same connections. It need not be closed. */
  withToken(token: string): KubeClient {
    const credentials = async () => ({ headers: { authorization: `Bearer ${token}` } });
    return new KubeClient({ ...this.#endpoint, credentials, borrowed: this.#transport.connections });
  }

  /** The token that this client sends, if it sends one. */
  async bearerToken(): Promise<string | undefined> {
    const { headers } = await this.#transport.credentials();
    return /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
  }

  /** For a connection that this client cannot make itself, such as a WebSocket. */
  async connection(): Promise<Pick<Endpoint, 'tls' | 'proxyUrl'> & Credentials> {
    const { tls, proxyUrl } = this.#endpoint;
    return { tls, proxyUrl, ...(await this.#transport.credentials()) };
  }

  async get<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    options?: CallOptions,
  ): Promise<Stored<T> | undefined> {
    const path = this.#pathOf(resource, ref);
    return this.#transport.json<Stored<T>>({ method: 'GET', kind: resource, path, ...options }).catch(unlessNotFound);
  }

  async list<T extends KubeObject>(resource: Resource<T>, options: ListOptions = {}): Promise<Stored<T>[]> {
    return (await this.snapshot(resource, options)).items;
  }

  /** Every matching object as of one moment, read in pages. */
  async snapshot<T extends KubeObject>(resource: Resource<T>, options: ListOptions = {}): Promise<Snapshot<T>> {
    for (let attempt = 1; ; attempt++) {
      try {
        const items: Stored<T>[] = [];
        return { items, resourceVersion: await this.#readPages(resource, options, (item) => items.push(item)) };
      } catch (error) {
        if (errorCode(error) !== 'EXPIRED' || attempt === LIST_ATTEMPTS) throw error;
      }
    }
  }

  /** Holds one page at a time. Unlike `list` it cannot start again, so it may fail with EXPIRED. */
  async forEach<T extends KubeObject>(
    resource: Resource<T>,
    options: PagedOptions,
    visit: (object: Stored<T>) => void,
  ): Promise<void> {
    await this.#readPages(resource, options, visit);
  }

  async create<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T>,
    options?: CallOptions,
  ): Promise<Stored<T>> {
    const path = collectionPath(resource, object.metadata.namespace ?? this.defaultNamespace);
    return this.#write('POST', resource, path, object, options);
  }

  /** Fails with CONFLICT if `metadata.resourceVersion` is no longer the stored one. */
  async replace<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T>,
    options?: CallOptions,
  ): Promise<Stored<T>> {
    return this.#write('PUT', resource, this.#pathOf(resource, object.metadata), object, options);
  }

  /** A JSON merge patch: `null` removes a field, and a list is replaced whole. */
  async patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    body: object,
    options?: CallOptions,
  ): Promise<Stored<T>> {
    const path = this.#pathOf(resource, ref);
    return this.#transport.json({ method: 'PATCH', kind: resource, path, body, ...options });
  }

  /** Server-side apply: creates the object, or makes the fields that `manager` owns exactly these. Needs a cluster. */
  async apply<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<T>,
    { manager, signal }: CallOptions & { manager: string },
  ): Promise<Stored<T>> {
    const path = withQuery(this.#pathOf(resource, object.metadata), { fieldManager: manager, force: true });
    const body = { ...object, apiVersion: resource.apiVersion, kind: resource.kind };
    const contentType = 'application/apply-patch+yaml';
    return this.#transport.json({ method: 'PATCH', kind: resource, path, body, contentType, signal });
  }

  /** The patch is of the whole object, as in `{ status: { … } }`. */
  async patchStatus<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    body: object,
    options?: CallOptions,
  ): Promise<Stored<T>> {
    const path = this.#pathOf(resource, ref) + (resource.hasStatus ? '/status' : '');
    return this.#transport.json({ method: 'PATCH', kind: resource, path, body, ...options });
  }

  /** Whether there was an object to delete. Fails with CONFLICT if it does not meet the preconditions. */
  async delete(resource: Kind, ref: ObjectRef, { signal, ...options }: DeleteOptions = {}): Promise<boolean> {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', ...options };
    const path = this.#pathOf(resource, ref);
    const request = this.#transport.json({ method: 'DELETE', kind: resource, path, body, signal });
    return (await request.catch(unlessNotFound)) !== undefined;
  }

  /** The events of one connection. `WatchCache` is what reconnects. */
  async *watch<T extends KubeObject>(resource: Resource<T>, options: WatchOptions = {}): AsyncGenerator<WatchEvent<T>> {
    const { namespace, labelSelector, fieldSelector, resourceVersion, timeoutSeconds, metadataOnly, signal } = options;
    const query = { labelSelector, fieldSelector, resourceVersion, timeoutSeconds };
    const path = withQuery(collectionPath(resource, namespace), { watch: true, allowWatchBookmarks: true, ...query });
    const accept = metadataOnly ? acceptPartial('PartialObjectMetadata') : undefined;
    const chunks = this.#transport.stream({ method: 'GET', kind: resource, path, accept, signal });
    for await (const event of watchEvents<T>(chunks, this.server, resource)) {
      yield event.type === 'BOOKMARK' ? event : { ...event, object: normalize(resource, event.object, metadataOnly) };
    }
  }

  /** For what the methods above do not cover. */
  request<T>(request: ApiRequest): Promise<T> {
    return this.#transport.json(request);
  }

  /** The same, for an answer that is not JSON or does not end, such as a pod's log. */
  stream(request: ApiRequest): AsyncGenerator<Uint8Array> {
    return this.#transport.stream(request);
  }

  /** Ends every request and watch. */
  close(): Promise<void> {
    return this.#transport.close();
  }

  #pathOf(resource: Kind, { namespace = this.defaultNamespace, name }: ObjectRef): string {
    return objectPath(resource, namespace, name);
  }

  #write<T>(method: 'POST' | 'PUT', resource: Kind, path: string, object: object, options?: CallOptions): Promise<T> {
    const body = { ...object, apiVersion: resource.apiVersion, kind: resource.kind };
    return this.#transport.json({ method, kind: resource, path, body, ...options });
  }

  /** Resolves to the list's resource version. */
  async #readPages<T extends KubeObject>(
    resource: Resource<T>,
    options: PagedOptions,
    visit: (object: Stored<T>) => void,
  ): Promise<string> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, signal, pageSize = PAGE_SIZE } = options;
    const accept = metadataOnly ? acceptPartial('PartialObjectMetadataList') : undefined;
    for (let next: string | undefined; ; ) {
      const query = { labelSelector, fieldSelector, limit: pageSize, continue: next };
      const path = withQuery(collectionPath(resource, namespace), query);
      const page = await this.#transport.json<Page<T> | null>({ method: 'GET', kind: resource, path, accept, signal });
      if (!page?.metadata?.resourceVersion) throw badResponse(this.server, 'something that is not a list');
      for (const item of page.items ?? []) visit(normalize(resource, item, metadataOnly));
      next = page.metadata.continue;
      if (!next) return page.metadata.resourceVersion;
    }
  }
}

export interface ClientOptions {
  server: string;
  /** PEM. The system's authorities if absent. */
  ca?: string | undefined;
  token?: string | undefined;
  namespace?: string | undefined;
  /** The deadline of each request, with its retries. 30 s by default. */
  timeoutMs?: number | undefined;
  /** For several services in one process. A cache that joins a running watch starts from what that has seen so far. */
  sharesWatches?: boolean | undefined;
}

/** A client for a known server, without the cost of loading kubeconfig support. */
export function createClient({ server, ca, token, ...options }: ClientOptions): KubeClient {
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return new KubeClient({ server, tls: { ca }, credentials: async () => ({ headers }) }, options);
}
