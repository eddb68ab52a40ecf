import { type Stored, type Tenant, tenantSettings } from '@isomer/api';
import type { WatchCache } from '@isomer/controller';
import { ageOf, HostRules } from '@isomer/protocol/host-rules';
import { MultiMap } from '@isomer/service';
import { isAdmitted } from './status.ts';

export interface HostConflict {
  host: string;
  /** The name of the tenant that has it. */
  holder: string;
}

const age = ({ metadata }: Stored<Tenant>) => ageOf(metadata.creationTimestamp, metadata.uid, metadata.name);

/** Which tenants name which namespace, and which hosts. */
export class Claims {
  readonly #tenants: WatchCache<Tenant>;
  readonly #names = new MultiMap<string>();
  readonly #hosts = new HostRules();

  /** `onChange` hears of the namespaces whose tenants may have gained or lost a host. */
  constructor(tenants: WatchCache<Tenant>, onChange: (namespace: string) => void) {
    this.#tenants = tenants;
    tenants.onChange((name, current, previous) => {
      const namespace = (current ?? previous)?.spec.namespace ?? '';
      if (current) this.#names.add(namespace, name);
      else this.#names.delete(namespace, name);
      const served = this.servedIn(namespace);
      if (this.#hosts.set(namespace, served && tenantSettings(served)) !== 'hosts') return;
      for (const { spec } of tenants.values()) if (spec.hosts?.length) onChange(spec.namespace);
    });
  }

  /** Oldest first. */
  on(namespace: string): Stored<Tenant>[] {
    return [...this.#names.get(namespace)]
      .flatMap((name) => this.#tenants.get(name) ?? [])
      .sort((a, b) => (age(a) < age(b) ? -1 : 1));
  }

  servedIn(namespace: string): Stored<Tenant> | undefined {
    const admitted = this.on(namespace).find(isAdmitted);
    return admitted?.metadata.deletionTimestamp ? undefined : admitted;
  }

  hostConflictsOf({ spec }: Tenant): HostConflict[] {
    return (spec.hosts ?? []).flatMap((host) => {
      const owner = this.#hosts.ownerOf(host) ?? spec.namespace;
      return owner === spec.namespace ? [] : [{ host, holder: this.servedIn(owner)?.metadata.name ?? owner }];
    });
  }
}
