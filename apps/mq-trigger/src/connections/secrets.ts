import { isDnsSubdomain, isPlatformSecret, type KubeObject, objectKey, secrets } from '@isomer/api';
import { type KubeClient, WatchCache, type WatchCacheOptions } from '@isomer/controller';
import { describeError } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import { invalidSpec } from '../brokers/driver.ts';

type Ref = { namespace: string; name: string };

export interface SecretReading {
  /** Empty if there is none. */
  version: string;
  outcome: { values: Record<string, string> } | Obstacle;
}

const refused = (message: string): SecretReading => ({ version: '', outcome: invalidSpec(message) });

/** Reads the Secrets that triggers name. From the first on it watches names and versions, but never contents. */
export class TriggerSecrets {
  readonly #client: KubeClient;
  readonly #names: WatchCache<KubeObject>;
  readonly #signal: AbortSignal;

  constructor(client: KubeClient, options: WatchCacheOptions, signal: AbortSignal) {
    this.#client = client;
    this.#names = new WatchCache<KubeObject>(client, secrets, { ...options, metadataOnly: true });
    this.#signal = signal;
  }

  /** By `objectKey`. The first list counts as a change to each. */
  onChange(listener: (key: string, version: string) => void): void {
    this.#names.onChange((key, current) => listener(key, current?.metadata.resourceVersion ?? ''));
  }

  async read(ref: Ref): Promise<SecretReading> {
    if (!isDnsSubdomain(ref.name)) return refused('spec.secret is not the name of a Secret.');
    // Any of its keys could be sent as a password to a server of the tenant's.
    if (isPlatformSecret(ref.name)) return refused(`Secret "${ref.name}" is the platform's. Use one of your own.`);
    // It rejects only when the service stops.
    this.#names.start(this.#signal).catch(() => {});
    try {
      const secret = await this.#client.get(secrets, ref, { signal: this.#signal });
      if (secret) {
        const texts = Object.entries(secret.data ?? {}).map(([key, value]) => [
          key,
          Buffer.from(value, 'base64').toString(),
        ]);
        return { version: secret.metadata.resourceVersion, outcome: { values: Object.fromEntries(texts) } };
      }
      const message = `Namespace "${ref.namespace}" has no Secret "${ref.name}". Create it, or change spec.secret.`;
      return { version: '', outcome: { reason: 'SecretNotFound', message } };
    } catch (error) {
      const message = `Secret ${objectKey(ref)} cannot be read: ${describeError(error)}`;
      return { version: '', outcome: { reason: 'SecretUnreadable', message } };
    }
  }
}
