import type { Tenancy } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { mastersOf } from '@isomer/protocol/tenancy';
import type { Caller } from './access.ts';
import { Refusal } from './failures.ts';

/** What a namespace's standing means for its state. */
export class Tenants {
  readonly #tenancy: Tenancy;
  readonly #masters: Masters | undefined;
  /** By key generation, of which there are few. Every call by a function needs one. */
  readonly #derived = new Map<number, Masters | undefined>();

  constructor(tenancy: Tenancy, masters: Masters | undefined) {
    this.#tenancy = tenancy;
    this.#masters = masters;
  }

  /** What the namespace's tokens derive from. */
  mastersOf(namespace: string): Masters | undefined {
    const generation = this.#tenancy.keyGenerationOf(namespace);
    if (!this.#derived.has(generation)) this.#derived.set(generation, mastersOf(this.#masters, generation));
    return this.#derived.get(generation);
  }

  /** Suspension stops functions, not the people who look after their data. */
  checkAccess({ scope: { namespace }, isFunction }: Caller): void {
    if (!isFunction) return;
    if (!this.#tenancy.serves(namespace)) {
      throw new Refusal('forbidden', `The platform does not serve namespace "${namespace}". Its keys are kept.`);
    }
    if (this.#tenancy.tenantOf(namespace)?.isSuspended) {
      const problem = `The tenant of namespace "${namespace}" is suspended, and its keys are kept.`;
      throw new Refusal('tenant_suspended', `${problem} Ask the platform's operator to resume it.`);
    }
  }

  checkRoom({ scope: { namespace } }: Caller): void {
    const tenant = this.#tenancy.tenantOf(namespace);
    if (!tenant?.isStorageFull) return;
    const problem = `Namespace "${namespace}" has reached its quota storedBytes of ${tenant.quotas.storedBytes} bytes.`;
    const remedy = "Delete keys, archives or dead letters, or have the tenant's quotas.storedBytes raised.";
    throw new Refusal('quota_stored_bytes', `${problem} ${remedy}`);
  }
}
