import { type HttpTrigger, objectKey, type Stored } from '@isomer/api';
import { type KubeClient, WatchCache } from '@isomer/controller';
import type { Clock, Logger } from '@isomer/service';
import { copiedAnnotations, desiredObject } from './desired.ts';
import { namesFor, ownerOf, type TriggerRef } from './ownership.ts';
import { type EdgeObject, type Provider, Refusal } from './provider.ts';
import { type TenantRules, tenantRefusal } from './tenant-rules.ts';

interface Dependencies {
  client: KubeClient;
  log: Logger;
  clock: Clock;
}

/** The objects of one kind in the router's namespace. Each change is conditional on the version whose owner we checked. */
export class EdgeObjects {
  readonly provider: Provider;
  readonly cache: WatchCache<EdgeObject>;
  readonly #namespace: string;
  readonly #rules: TenantRules;
  readonly #client: KubeClient;
  readonly #log: Logger;

  constructor(provider: Provider, namespace: string, rules: TenantRules, { client, log, clock }: Dependencies) {
    this.provider = provider;
    this.cache = new WatchCache(client, provider.resource, { namespace, log, clock });
    this.#namespace = namespace;
    this.#rules = rules;
    this.#client = client;
    this.#log = log.child({ kind: provider.resource.kind });
  }

  ownedBy(trigger: TriggerRef): Stored<EdgeObject>[] {
    return namesFor(trigger)
      .flatMap((name) => this.cache.get(objectKey({ namespace: this.#namespace, name })) ?? [])
      .filter((object) => ownerOf(object) === objectKey(trigger));
  }

  /** Why the trigger's namespace may not have this object, stored or only wanted. */
  refusalOf({ metadata, spec }: Stored<HttpTrigger>, object: EdgeObject): Refusal | undefined {
    return tenantRefusal(
      this.#rules,
      metadata.namespace,
      this.provider.reachOf(object),
      copiedAnnotations(object, spec),
    );
  }

  /** Creates or repairs the trigger's object, and returns it as stored. */
  async ensure(trigger: Stored<HttpTrigger>, signal: AbortSignal): Promise<EdgeObject> {
    const { resource } = this.provider;
    const { name, existing } = await this.#locate(trigger.metadata, signal);
    const desired = desiredObject(this.provider, trigger, { namespace: this.#namespace, name }, existing);
    const refusal = this.refusalOf(trigger, desired);
    if (refusal) throw refusal;
    if (desired === existing) return existing;
    const stored = await this.#client[existing ? 'replace' : 'create'](resource, desired, { signal });
    this.#log.info({ trigger: objectKey(trigger), object: name }, existing ? 'updated' : 'created');
    return stored;
  }

  async remove({ metadata }: Stored<EdgeObject>, signal: AbortSignal): Promise<void> {
    if (metadata.deletionTimestamp) return;
    const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
    const deleted = await this.#client.delete(this.provider.resource, metadata, { preconditions, signal });
    if (deleted) this.#log.info({ object: metadata.name }, 'deleted');
  }

  async #locate(trigger: TriggerRef, signal: AbortSignal): Promise<{ name: string; existing?: EdgeObject }> {
    const [cached] = this.ownedBy(trigger);
    if (cached) return { name: cached.metadata.name, existing: cached };
    // The cache may be behind our own last write, or not filled yet, so the server says which name is free.
    const { resource } = this.provider;
    const names = namesFor(trigger);
    const holders = await Promise.all(
      names.map((name) => this.#client.get(resource, { namespace: this.#namespace, name }, { signal })),
    );
    const existing = holders.find((holder) => holder && ownerOf(holder) === objectKey(trigger));
    if (existing) return { name: existing.metadata.name, existing };
    // A tenant that could pick its object's name could take one that the operator or another tenant needs.
    const name = names[holders.indexOf(undefined, this.#rules.hosts.isConfined(trigger.namespace) ? 1 : 0)];
    if (name) return { name };
    throw new Refusal(
      'NameTaken',
      `The ${resource.kind} names ${names.join(' and ')} are not available in namespace ${this.#namespace}. Give the trigger another name.`,
    );
  }
}
