import { type Package, packages } from '@isomer/api';
import { type KubeClient, WatchCache } from '@isomer/controller';
import { MultiMap, type ServiceContext } from '@isomer/service';

const literalBytes = ({ spec }: Package) =>
  Buffer.byteLength(spec.source?.literal ?? '', 'base64') + Buffer.byteLength(spec.deployment?.literal ?? '', 'base64');

/** The size of the code inside Packages. Only their metadata is watched, and each is read once for each of its specs. */
export class Literals {
  readonly #client: KubeClient;
  readonly #packages: WatchCache<Package>;
  readonly #keys = new MultiMap<string>();
  readonly #sizes = new Map<string, { spec: string; bytes: number }>();

  constructor({ client, log, clock }: ServiceContext & { client: KubeClient }, onChange: (namespace: string) => void) {
    this.#client = client;
    this.#packages = new WatchCache(client, packages, { log, clock, metadataOnly: true });
    this.#packages.onChange((key, current, previous) => {
      onChange((current ?? previous)?.metadata.namespace ?? '');
      if (current) return this.#keys.add(current.metadata.namespace, key);
      this.#keys.delete(previous?.metadata.namespace ?? '', key);
      this.#sizes.delete(key);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#packages.start(signal);
  }

  /** Stops counting once it has `enough`. */
  async bytesIn(namespace: string, signal: AbortSignal, enough = Number.POSITIVE_INFINITY): Promise<number> {
    let total = 0;
    for (const key of [...this.#keys.get(namespace)]) {
      if (total >= enough) break;
      total += await this.#bytesOf(key, signal);
    }
    return total;
  }

  async #bytesOf(key: string, signal: AbortSignal): Promise<number> {
    const metadata = this.#packages.get(key)?.metadata;
    if (!metadata) return 0;
    const spec = `${metadata.uid} ${metadata.generation}`;
    const known = this.#sizes.get(key);
    if (known?.spec === spec) return known.bytes;
    const whole = await this.#client.get(packages, metadata, { signal });
    const bytes = whole ? literalBytes(whole) : 0;
    if (this.#packages.get(key)) this.#sizes.set(key, { spec, bytes });
    return bytes;
  }
}
