import {
  ENABLED_LABEL,
  hasTenantCondition,
  KEY_GENERATION_ANNOTATION,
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
import type { Clock } from '@isomer/service/clock';
import type { KubeClient } from './client.ts';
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
  readonly #settings: NamespaceSettings;
  readonly #isServedByDefault: (namespace: string) => boolean;
  readonly #tenants: WatchCache<Tenant>;
  readonly #namespaces: WatchCache<Namespace>;
  readonly #claims = new MultiMap<string>();
  readonly #standings = new Map<string, Standing>();
  readonly #listeners: ((namespace: string) => void)[] = [];

  constructor({ client, settings, log, clock }: TenancyOptions) {
    this.#settings = settings;
    this.#isServedByDefault = servedNamespaces(settings);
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
    if ((this.#settings.FISSION_TENANCY_MODE ?? 'static') === 'static') return;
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

  /** 0 until a tenant of that namespace has been deleted. See `mastersOf`. */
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
    const { labels, annotations } = this.#namespaces.get(objectKey({ name }))?.metadata ?? {};
    const claims = [...this.#claims.get(name)];
    const [owner] = claims
      .flatMap((key) => this.#tenants.get(key) ?? [])
      .filter((tenant) => hasTenantCondition(tenant, TENANT_CONDITIONS.admitted))
      .sort((a, b) => (age(a) < age(b) ? -1 : 1));
    const keyGeneration = Number(annotations?.[KEY_GENERATION_ANNOTATION]) || 0;
    // The label goes before the next tenant is admitted. In between, the last one's functions would be open to all.
    const isReturning = keyGeneration > 0 && claims.length > 0;
    const isOptedOut = owner !== undefined || isReturning || labels?.[ENABLED_LABEL] === 'false';
    const isListed = this.#settings.FISSION_RESOURCE_NAMESPACES.includes(name);
    const tenant = owner && !owner.metadata.deletionTimestamp ? tenantSettings(owner) : undefined;
    return {
      isServed: tenant !== undefined || isListed || (!isOptedOut && this.#isServedByDefault(name)),
      tenant,
      keyGeneration,
    };
  }
}
