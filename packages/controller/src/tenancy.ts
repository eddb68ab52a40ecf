import {
  annotatedGeneration,
  hasTenantCondition,
  isOptedOut,
  type Namespace,
  namespaces,
  objectKey,
  type Stored,
  TENANT_CONDITIONS,
  type Tenant,
  type TenantSettings,
  tenantSettings,
  tenants,
} from '@isomer/api';
import type { Logger } from '@isomer/service';
import { MultiMap } from '@isomer/service';
import { type Clock, systemClock } from '@isomer/service/clock';
import type { KubeClient } from './client.ts';
import { Handovers } from './handovers.ts';
import { type NamespaceSettings, servedNamespaces } from './namespaces.ts';
import { WatchCache } from './watch-cache.ts';

export interface TenancyOptions {
  client: KubeClient;
  settings: NamespaceSettings;
  log: Logger;
  clock?: Clock | undefined;
}

interface Standing {
  isServed: boolean;
  tenant: TenantSettings | undefined;
  keyGeneration: number;
}

const age = ({ metadata }: Stored<Tenant>) => `${metadata.creationTimestamp} ${metadata.name}`;

/**
 * Which namespaces are served, and on what terms. Two watches cover any number of tenants. In the `static` mode there
 * are none, and no namespace has a tenant.
 */
export class Tenancy {
  /** False in the `static` mode. */
  readonly hasTenants: boolean;
  readonly #settings: NamespaceSettings;
  readonly #isServedByDefault: (namespace: string) => boolean;
  readonly #tenants: WatchCache<Tenant>;
  readonly #namespaces: WatchCache<Namespace>;
  readonly #handovers: Handovers;
  readonly #claims = new MultiMap<string>();
  readonly #standings = new Map<string, Standing>();
  readonly #listeners: ((namespace: string) => void)[] = [];

  constructor({ client, settings, log, clock = systemClock }: TenancyOptions) {
    this.#settings = settings;
    this.hasTenants = (settings.FISSION_TENANCY_MODE ?? 'static') !== 'static';
    // There the controller gives each namespace a tenant, and only it knows which keys a name has had before.
    const needsTenant = settings.FISSION_TENANCY_MODE === 'cluster' && settings.POD_NAMESPACE !== undefined;
    this.#isServedByDefault = servedNamespaces(
      needsTenant ? { ...settings, FISSION_TENANCY_MODE: 'dynamic' } : settings,
    );
    this.#handovers = new Handovers({ client, clock, log, onSettled: (namespace) => this.#review(namespace) });
    this.#tenants = new WatchCache(client, tenants, { log, clock });
    this.#namespaces = new WatchCache(client, namespaces, { log, clock, metadataOnly: true });
    this.#tenants.onChange((key, current, previous) => {
      if (previous) this.#claims.delete(previous.spec.namespace, key);
      if (current) this.#claims.add(current.spec.namespace, key);
      this.#review((current ?? previous)?.spec.namespace ?? '');
    });
    this.#namespaces.onChange((_key, current, previous) => this.#review((current ?? previous)?.metadata.name ?? ''));
  }

  /** Before any cache that follows it. */
  async start(signal: AbortSignal): Promise<void> {
    if (!this.hasTenants) return;
    this.#handovers.start(signal);
    await Promise.all([this.#tenants.start(signal), this.#namespaces.start(signal)]);
  }

  /** A suspended tenant's namespace is still served: its objects get a status, and its data can be read. */
  readonly serves = (namespace: string): boolean =>
    this.#standings.get(namespace)?.isServed ?? this.#isServedByDefault(namespace);

  /** The same object until something in it changes. */
  tenantOf(namespace: string): TenantSettings | undefined {
    return this.#standings.get(namespace)?.tenant;
  }

  tenants(): TenantSettings[] {
    return [...this.#standings.values()].flatMap(({ tenant }) => tenant ?? []);
  }

  /** 0 until a tenant of that namespace has been deleted, and it never falls. See `mastersOf`. */
  keyGenerationOf(namespace: string): number {
    return this.#standings.get(namespace)?.keyGeneration ?? 0;
  }

  /** Hears of a change to any of the above. */
  onChange(listener: (namespace: string) => void): void {
    this.#listeners.push(listener);
  }

  #review(namespace: string): void {
    const usual = { isServed: this.#isServedByDefault(namespace), tenant: undefined, keyGeneration: 0 };
    const before = this.#standings.get(namespace) ?? usual;
    const after = this.#standingOf(namespace);
    const text = JSON.stringify(after);
    if (text === JSON.stringify(before)) return;
    if (text === JSON.stringify(usual)) this.#standings.delete(namespace);
    else this.#standings.set(namespace, after);
    for (const listener of this.#listeners) listener(namespace);
  }

  #standingOf(name: string): Standing {
    const namespace = this.#namespaces.get(objectKey({ name }));
    const claims = [...this.#claims.get(name)].flatMap((key) => this.#tenants.get(key) ?? []);
    const [owner] = claims
      .filter((tenant) => hasTenantCondition(tenant, TENANT_CONDITIONS.admitted))
      .sort((a, b) => (age(a) < age(b) ? -1 : 1));
    // A purge takes the annotation away with the Namespace, and the next one's may be heard of after its tenant.
    const keyGeneration = Math.max(
      annotatedGeneration(namespace),
      owner?.status?.keyGeneration ?? 0,
      this.keyGenerationOf(name),
    );
    const tenant = owner && !owner.metadata.deletionTimestamp ? tenantSettings(owner) : undefined;
    if (this.#settings.FISSION_RESOURCE_NAMESPACES.includes(name)) return { isServed: true, tenant, keyGeneration };
    if (this.#isServedByDefault(name)) this.#handovers.observe(name, namespace, tenant !== undefined);
    // Until its Namespace is seen, nothing says which keys are the tenant's.
    if (tenant) return { isServed: namespace !== undefined, tenant, keyGeneration };

    // The terms of a tenant that is not yet admitted do not apply, so functions that they would guard must wait.
    const isAwaited = claims.some(({ spec }) => keyGeneration > 0 || spec.requireApiKey || spec.suspended);
    const isClosed = owner !== undefined || isAwaited || isOptedOut(namespace) || this.#handovers.isUnderWay(name);
    return { isServed: !isClosed && this.#isServedByDefault(name), tenant, keyGeneration };
  }
}
