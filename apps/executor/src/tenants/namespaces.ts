import { hasTenantCondition, TENANT_CONDITIONS, type TenantSettings, tenants } from '@isomer/api';
import { Tenancy } from '@isomer/controller';
import { errorCode } from '@isomer/service';

type Options = ConstructorParameters<typeof Tenancy>[0];

/** What the executor needs to know of each namespace. */
export interface Standings {
  /** Whether a tenant controller runs. */
  readonly hasTenants: boolean;
  serves(namespace: string): boolean;
  tenantOf(namespace: string): TenantSettings | undefined;
  keyGenerationOf(namespace: string): number;
  onChange(listener: (namespace: string) => void): void;
  /** Says that the namespace has something of ours, which only counts while it is served. */
  noteUse(namespace: string): void;
  /** Whether it was served and no longer is. What is in any other unserved namespace is somebody else's. */
  hasLeft(namespace: string): boolean;
}

/** Where there are no tenants, and nothing changes. */
export function fixedStandings(): Standings {
  return {
    hasTenants: false,
    serves: () => true,
    tenantOf: () => undefined,
    keyGenerationOf: () => 0,
    onChange() {},
    noteUse() {},
    hasLeft: () => false,
  };
}

/** Whether instances may run there. */
export function isActive(standings: Standings, namespace: string): boolean {
  return standings.serves(namespace) && !standings.tenantOf(namespace)?.isSuspended;
}

/** Whether a request failed because the executor's rights in the namespace have gone with its tenant. No retry helps. */
export function isShutOut(error: unknown, standings: Pick<Standings, 'serves'>, namespace: string): boolean {
  return errorCode(error) === 'FORBIDDEN' && !standings.serves(namespace);
}

/** A `Tenancy` that also remembers which namespaces it has served. */
export class Namespaces extends Tenancy implements Standings {
  readonly #client: Options['client'];
  readonly #used = new Set<string>();

  constructor(options: Options) {
    super(options);
    this.#client = options.client;
    // Its tenant may be deleted before the caches that would show our objects have been filled.
    this.onChange((namespace) => this.tenantOf(namespace) && this.noteUse(namespace));
  }

  override async start(signal: AbortSignal): Promise<void> {
    await super.start(signal);
    if (!this.hasTenants) return;
    // An earlier executor may have been halfway through clearing these.
    for (const tenant of await this.#client.list(tenants, { signal })) {
      if (tenant.metadata.deletionTimestamp && hasTenantCondition(tenant, TENANT_CONDITIONS.admitted))
        this.#used.add(tenant.spec.namespace);
    }
  }

  noteUse(namespace: string): void {
    if (this.hasTenants && this.serves(namespace)) this.#used.add(namespace);
  }

  /** Only the deletion of a tenant raises a key generation. */
  hasLeft(namespace: string): boolean {
    return !this.serves(namespace) && (this.#used.has(namespace) || this.keyGenerationOf(namespace) > 0);
  }

  /** Those that are known to have had a tenant, or something of ours. */
  departed(): string[] {
    return [...this.#used].filter((namespace) => !this.serves(namespace));
  }
}
