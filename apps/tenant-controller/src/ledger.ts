import {
  type ConfigMap,
  configMaps,
  KEY_GENERATION_ANNOTATION,
  type Namespace,
  type Stored,
  TENANCY_RECORD_LABEL,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { z } from 'zod';

const recordData = z.object({
  state: z.enum(['taken', 'left', 'purging', 'purged']).catch('left'),
  /** Of the tenant that has the name, or had it last. */
  tenantUid: z.string().catch(''),
  keyGeneration: z.coerce.number().int().min(0).catch(0),
  /** While a request is purging: the time, in ms, until which no other may begin. */
  lockedUntil: z.coerce.number().optional().catch(undefined),
});

export type NameState = z.output<typeof recordData>;
export type NameRecord = NameState & { resourceVersion: string };

export const recordName = (namespace: string) => `isomer-tenancy-${namespace}`;

export function recordIn(stored: Stored<ConfigMap> | undefined): NameRecord | undefined {
  return stored && { ...recordData.parse(stored.data ?? {}), resourceVersion: stored.metadata.resourceVersion };
}

/** Either may have been lost or restored from a backup, and a generation must never come round again. */
export function keyGenerationOf(record: NameState | undefined, namespace: Namespace | undefined): number {
  const annotated = Number(namespace?.metadata.annotations?.[KEY_GENERATION_ANNOTATION]);
  return Math.max(record?.keyGeneration ?? 0, Number.isSafeInteger(annotated) ? annotated : 0);
}

/**
 * One ConfigMap in the platform's namespace for each name that a tenant has had. It outlives the Namespace. Onboarding
 * and purging both begin by changing it, so only one of them can be under way.
 */
export class Ledger {
  readonly #client: KubeClient;
  readonly #home: string;

  constructor(client: KubeClient, home: string) {
    this.#client = client;
    this.#home = home;
  }

  async read(namespace: string): Promise<NameRecord | undefined> {
    return recordIn(await this.#client.get(configMaps, { namespace: this.#home, name: recordName(namespace) }));
  }

  /** Fails with CONFLICT or ALREADY_EXISTS unless `before` is what is stored. */
  async write(namespace: string, before: NameRecord | undefined, after: NameState): Promise<NameRecord> {
    const metadata = {
      namespace: this.#home,
      name: recordName(namespace),
      labels: { [TENANCY_RECORD_LABEL]: namespace },
    };
    const { state, tenantUid, keyGeneration, lockedUntil } = after;
    const lock = lockedUntil !== undefined && { lockedUntil: String(lockedUntil) };
    const data = { state, tenantUid, keyGeneration: String(keyGeneration), ...lock };
    const stored = before
      ? await this.#client.replace(configMaps, {
          metadata: { ...metadata, resourceVersion: before.resourceVersion },
          data,
        })
      : await this.#client.create(configMaps, { metadata, data });
    return { ...after, resourceVersion: stored.metadata.resourceVersion };
  }
}
