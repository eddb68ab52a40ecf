import type { Tenancy } from '@isomer/controller';
import { type RouterClient, suspended } from '@isomer/router-client';
import type { KeyValues } from '@isomer/statestore';
import type { Obstacle } from '../brokers/broker.ts';
import type { MqTriggerSettings } from '../settings.ts';

/** A key for each namespace that was paused lately. It is the platform's own note, so no namespace holds it. */
const NOTES = { namespace: '', owner: 'mq-trigger', keyspace: 'pauses' };

const notServed = (namespace: string): Obstacle => ({
  reason: 'NamespaceNotServed',
  message: `The platform does not serve namespace "${namespace}". Messages wait until it has a tenant.`,
});

/** Whose messages wait, and must not age meanwhile. Nobody's do in the `static` mode. */
export class Pauses {
  readonly #tenancy: Tenancy;
  readonly #kv: KeyValues;
  readonly #retentionMs: number;

  constructor(tenancy: Tenancy, kv: KeyValues, settings: MqTriggerSettings) {
    this.#tenancy = tenancy;
    this.#kv = kv;
    this.#retentionMs = settings.TOPIC_RETENTION_SECONDS * 1000;
  }

  /** With tenants, a trigger whose namespace is not served is paused. Without, it may be another installation's. */
  readonly watches = (namespace: string): boolean => this.#tenancy.hasTenants || this.#tenancy.serves(namespace);

  of(namespace: string): Obstacle | undefined {
    if (this.#tenancy.hasTenants && !this.#tenancy.serves(namespace)) return notServed(namespace);
    return this.#tenancy.tenantOf(namespace)?.isSuspended ? suspended(namespace, 'Messages') : undefined;
  }

  /** Also called when nothing has changed here. */
  onChange(listener: (namespace: string) => void): void {
    this.#tenancy.onChange(listener);
  }

  /**
   * When the namespace was last seen paused, or 0 if that is longer ago than events are kept. Asking during a pause
   * writes it down, so that it outlasts a restart.
   */
  async lastAt(namespace: string, now: number): Promise<number> {
    if (!this.#tenancy.hasTenants) return 0;
    if (this.of(namespace)) {
      await this.#kv.set(NOTES, namespace, Buffer.from(String(now)), { ttlMs: this.#retentionMs });
      return now;
    }
    const note = await this.#kv.get(NOTES, namespace);
    return note ? Number(Buffer.from(note.value).toString()) : 0;
  }
}

/** A pause takes a running call's instance or its state away, so whatever fails during one is put down to it. */
export function heedingPauses(router: Pick<RouterClient, 'call'>, pauses: Pauses): Pick<RouterClient, 'call'> {
  return {
    async call(target, call) {
      const reply = pauses.of(target.namespace) ?? (await router.call(target, call));
      const hasFailed = 'status' in reply && (reply.status >= 300 || reply.isBroken);
      return (hasFailed && pauses.of(target.namespace)) || reply;
    },
  };
}
