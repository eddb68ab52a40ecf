import { timingSafeEqual } from 'node:crypto';
import type { KubeObject, Stored } from '@isomer/api';
import type { Tenancy } from '@isomer/controller';
import type { CandidateKey, Masters } from '@isomer/hmac-auth';
import { connectorKeys, connectorTokens } from '@isomer/protocol/connector';
import type { Origin } from '../metering/usage.ts';

export interface Connector {
  namespace: string;
  origin: Origin;
}

interface Entry extends Connector {
  /** Deriving them costs more than checking a signature. */
  derived?: { keyGeneration: number; keys: CandidateKey[] };
}

/** The MessageQueueTriggers by UID. A connector's credentials work for as long as its trigger is here. */
export class ConnectorTable {
  isLoaded = false;
  readonly #entries = new Map<string, Entry>();
  readonly #masters: Masters | undefined;
  readonly #tenancy: Pick<Tenancy, 'keyGenerationOf'>;

  constructor(masters: Masters | undefined, tenancy: Pick<Tenancy, 'keyGenerationOf'>) {
    this.#masters = masters;
    this.#tenancy = tenancy;
  }

  set(current: Stored<KubeObject> | undefined, previous: Stored<KubeObject> | undefined): void {
    if (!current) return void this.#entries.delete(previous?.metadata.uid ?? '');
    const { uid, namespace, name } = current.metadata;
    if (!previous) this.#entries.set(uid, { namespace, origin: { trigger: 'queue', triggerName: name } });
  }

  get(triggerUid: string): Connector | undefined {
    return this.#entries.get(triggerUid);
  }

  readonly keysOf = (triggerUid = ''): CandidateKey[] => {
    const entry = this.#entries.get(triggerUid);
    if (!entry) return [];
    const keyGeneration = this.#tenancy.keyGenerationOf(entry.namespace);
    if (entry.derived?.keyGeneration !== keyGeneration) {
      const keys = connectorKeys(this.#masters, { triggerUid, keyGeneration }).map((key) => ({ key }));
      entry.derived = { keyGeneration, keys };
    }
    return entry.derived.keys;
  };

  /** Whose token this is, if it is one for this function. */
  holderOf(token: string, functionName: string): Connector | undefined {
    const [triggerUid = ''] = token.split('.', 1);
    const entry = this.#entries.get(triggerUid);
    if (!entry) return undefined;
    const holder = { triggerUid, keyGeneration: this.#tenancy.keyGenerationOf(entry.namespace) };
    const given = Buffer.from(token);
    const fits = (valid: string) => valid.length === given.length && timingSafeEqual(Buffer.from(valid), given);
    return connectorTokens(this.#masters, holder, functionName).some(fits) ? entry : undefined;
  }
}
