import { type Environment, environments, objectKey, type Stored, secrets } from '@isomer/api';
import { type KubeClient, type Tenancy, WatchCache, WorkQueue } from '@isomer/controller';
import { type Deployment, deployments, type Service, services } from '@isomer/controller/cluster-kinds';
import { deriveKey, type Masters } from '@isomer/hmac-auth';
import { type PodPolicy, UnsafePod } from '@isomer/pod-spec';
import { BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { OPEN_MASTERS } from '@isomer/protocol/pod-keys';
import { mastersOf } from '@isomer/protocol/tenancy';
import { type Clock, describeError, errorCode, type Logger, MultiMap } from '@isomer/service';
import { type BuilderObjects, builderObjects, keyFor, keyOf, type PodKeys, TEMPLATE_LABEL } from './objects.ts';

export interface SparesOptions {
  client: KubeClient;
  tenancy: Tenancy;
  log: Logger;
  clock: Clock;
  policy: PodPolicy;
  masters: Masters | undefined;
  diskBytes: number;
  /** How long after its last build a tenant's builder keeps a pod. 0: for ever. */
  idleMs: number;
}

/** Of a tenant's Environments, so many keep a pod while nothing is built: those used last. */
const TENANT_SPARES = 2;
const MANAGER = 'isomer-builder';
/** An object goes when its owner does, and its watch may be the first to say so. */
const REPAIR_DELAY_MS = 1000;

/** Keeps one pod ready for each Environment that has a builder, by a Deployment that replaces each pod that is taken. */
export class Spares {
  readonly #options: SparesOptions;
  readonly #environments: WatchCache<Environment>;
  readonly #deployments: WatchCache<Deployment>;
  readonly #services: WatchCache<Service>;
  readonly #queue: WorkQueue;
  /** These three are by the builder's key. */
  readonly #known = new Map<string, { environment: Stored<Environment>; usedAt: number }>();
  readonly #waiting = new MultiMap<object>();
  readonly #refusals = new Map<string, string>();
  readonly #byNamespace = new MultiMap<string>();

  constructor(options: SparesOptions) {
    const { client, tenancy, log, clock } = options;
    this.#options = options;
    this.#queue = new WorkQueue((key, signal) => this.#reconcile(key, signal), { name: 'builders', log, clock });
    this.#environments = new WatchCache(client, environments, { log, clock, tenancy });
    this.#deployments = new WatchCache(client, deployments, { log, clock, labelSelector: BUILDER_LABEL });
    this.#services = new WatchCache(client, services, { log, clock, labelSelector: BUILDER_LABEL, metadataOnly: true });
    this.#environments.onChange((_key, current, previous) => this.#note(current, previous));
    for (const cache of [this.#deployments, this.#services]) {
      cache.onChange((_key, current, previous) => {
        const object = current ?? previous;
        if (object) this.#queue.addAfter(keyOf(object), current ? 0 : REPAIR_DELAY_MS);
      });
    }
    tenancy.onChange((namespace) => this.#review(namespace));
  }

  async start(signal: AbortSignal): Promise<void> {
    // First, or every builder would seem to have lost its Environment.
    await this.#environments.start(signal);
    await Promise.all([this.#deployments.start(signal), this.#services.start(signal)]);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  keysOf(namespace: string): PodKeys {
    const { masters = OPEN_MASTERS, tenancy } = this.#options;
    const { current } = mastersOf(masters, tenancy.keyGenerationOf(namespace));
    return { builder: deriveKey(current, 'builder', namespace), fetcher: deriveKey(current, 'build-files', namespace) };
  }

  /** Has the Environment's builder make pods until the function that this returns is called. */
  demand(environment: Stored<Environment>): () => void {
    const [key, ticket] = [keyFor(environment), {}];
    const touch = () => {
      const known = this.#known.get(key);
      if (known) known.usedAt = this.#options.clock.now();
      this.#review(environment.metadata.namespace);
    };
    this.#waiting.add(key, ticket);
    this.#refusals.delete(key);
    touch();
    return () => {
      this.#waiting.delete(key, ticket);
      touch();
    };
  }

  /** The template whose pods fit this Environment, or a later state of it. Throws `UnsafePod`. */
  templateFor(environment: Stored<Environment>): string {
    const latest = this.#known.get(keyFor(environment))?.environment;
    const { uid, generation = 0 } = environment.metadata;
    const isCurrent = latest?.metadata.uid === uid && (latest.metadata.generation ?? 0) >= generation;
    return this.#objectsFor(isCurrent ? latest : environment).template;
  }

  /** Why Kubernetes makes no pod, such as a quota or a missing RuntimeClass. */
  refusalOf(environment: Stored<Environment>): string | undefined {
    const key = keyFor(environment);
    const failure = this.#deployments.get(key)?.status?.conditions?.find(({ type }) => type === 'ReplicaFailure');
    return this.#refusals.get(key) ?? (failure?.status === 'True' ? failure.message : undefined);
  }

  #note(current: Stored<Environment> | undefined, previous: Stored<Environment> | undefined): void {
    const environment = current ?? previous;
    if (!environment) return;
    const key = keyFor(environment);
    const { namespace, creationTimestamp = '', deletionTimestamp } = environment.metadata;
    if (current?.spec.builder?.image && !deletionTimestamp) {
      this.#known.set(key, { environment, usedAt: this.#known.get(key)?.usedAt ?? Date.parse(creationTimestamp) });
      this.#byNamespace.add(namespace, key);
    } else if (this.#known.delete(key)) {
      this.#byNamespace.delete(namespace, key);
      this.#queue.add(key);
    }
    this.#review(namespace);
  }

  #review(namespace: string): void {
    for (const key of this.#byNamespace.get(namespace)) this.#queue.add(key);
  }

  #objectsFor(environment: Stored<Environment>): BuilderObjects {
    const { policy, diskBytes, tenancy } = this.#options;
    const { namespace } = environment.metadata;
    const terms = { policy, diskBytes, keys: this.keysOf(namespace), tenant: tenancy.tenantOf(namespace) };
    return builderObjects(environment, terms);
  }

  /** For how much longer the builder is to have a pod, as things stand. */
  #wantedForMs(key: string, namespace: string): number {
    const { tenancy, idleMs, clock } = this.#options;
    const tenant = tenancy.tenantOf(namespace);
    if (tenant?.isSuspended) return 0;
    if (!tenant || tenant.isTrusted || this.#waiting.get(key).size > 0) return Number.POSITIVE_INFINITY;
    const usedAt = (each: string) => this.#known.get(each)?.usedAt ?? 0;
    const isAhead = (other: string) => (usedAt(other) === usedAt(key) ? other < key : usedAt(other) > usedAt(key));
    if ([...this.#byNamespace.get(namespace)].filter(isAhead).length >= TENANT_SPARES) return 0;
    return idleMs > 0 ? usedAt(key) + idleMs - clock.now() : Number.POSITIVE_INFINITY;
  }

  async #reconcile(key: string, signal: AbortSignal): Promise<{ againInMs: number } | undefined> {
    const environment = this.#known.get(key)?.environment;
    const againInMs = environment ? this.#wantedForMs(key, environment.metadata.namespace) : 0;
    if (!environment || againInMs <= 0) return void (await this.#remove(key, signal));
    try {
      await this.#apply(this.#objectsFor(environment), signal);
      this.#refusals.delete(key);
    } catch (error) {
      // A build hears of this from `templateFor`.
      if (error instanceof UnsafePod) return void (await this.#remove(key, signal));
      this.#refusals.set(key, describeError(error));
      throw error;
    }
    return Number.isFinite(againInMs) ? { againInMs } : undefined;
  }

  async #apply({ template, secret, deployment, service }: BuilderObjects, signal: AbortSignal): Promise<void> {
    const { client } = this.#options;
    const options = { manager: MANAGER, signal };
    const key = objectKey(deployment.metadata);
    const found = this.#deployments.get(key);
    const isInPlace = found?.metadata.labels?.[TEMPLATE_LABEL] === template && found.spec?.replicas === 1;
    // It is not watched, so each build makes sure of it.
    if (!isInPlace || this.#waiting.get(key).size > 0) await client.apply(secrets, secret, options);
    if (!isInPlace) await client.apply(deployments, deployment, options);
    if (this.#services.get(key)?.metadata.labels?.[TEMPLATE_LABEL] !== template)
      await client.apply(services, service, options);
  }

  async #remove(key: string, signal: AbortSignal): Promise<void> {
    const { client, tenancy } = this.#options;
    this.#refusals.delete(key);
    for (const [kind, object] of [
      [deployments, this.#deployments.get(key)],
      [services, this.#services.get(key)],
    ] as const) {
      if (!object || object.metadata.deletionTimestamp) continue;
      await client.delete(kind, object.metadata, { signal }).catch((error: unknown) => {
        // Our rights there have gone with its tenant, and no retry brings them back.
        if (errorCode(error) !== 'FORBIDDEN' || tenancy.serves(object.metadata.namespace)) throw error;
      });
    }
  }
}
