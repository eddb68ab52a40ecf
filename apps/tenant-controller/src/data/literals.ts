import { objectKey, type Package, packages } from '@isomer/api';
import { type KubeClient, WatchCache } from '@isomer/controller';
import type { ServiceContext } from '@isomer/service';

const literalBytes = ({ spec }: Package) =>
  Buffer.byteLength(spec.source?.literal ?? '', 'base64') + Buffer.byteLength(spec.deployment?.literal ?? '', 'base64');

/** With more than this to read, and most of the namespace, as after a start, a list is cheaper. Its pages are small, since Packages may be large. */
const MAX_SINGLE_READS = 4;
const PAGE_SIZE = 25;
/** A list cannot stop early, so it would let a flood go on for longer. */
const MAX_LISTED = 200;

const specOf = ({ metadata }: Package) => `${metadata.uid} ${metadata.generation}`;

/** The size of the code inside Packages. Only their metadata is watched, and each is read once for each of its specs. */
export class Literals {
  readonly #client: KubeClient;
  readonly #packages: WatchCache<Package>;
  readonly #sizes = new Map<string, { spec: string; bytes: number }>();

  constructor({ client, log, clock }: ServiceContext & { client: KubeClient }, onChange: (namespace: string) => void) {
    this.#client = client;
    this.#packages = new WatchCache(client, packages, { log, clock, metadataOnly: true });
    this.#packages.onChange((key, current, previous) => {
      onChange((current ?? previous)?.metadata.namespace ?? '');
      if (!current) this.#sizes.delete(key);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#packages.start(signal);
  }

  /** Stops counting once it has `enough`. */
  async bytesIn(namespace: string, signal: AbortSignal, enough = Number.POSITIVE_INFINITY): Promise<number> {
    const all = this.#packages.valuesIn(namespace);
    const unread = all.filter((pkg) => this.#knownSize(pkg) === undefined).length;
    if (unread > MAX_SINGLE_READS && unread > all.length / 2 && all.length <= MAX_LISTED) {
      await this.#client.forEach(packages, { namespace, pageSize: PAGE_SIZE, signal }, (whole) => this.#note(whole));
    }
    let total = 0;
    for (const pkg of all) {
      if (total >= enough) break;
      total += this.#knownSize(pkg) ?? (await this.#read(pkg, signal));
    }
    return total;
  }

  #knownSize(pkg: Package): number | undefined {
    const known = this.#sizes.get(objectKey(pkg));
    return known?.spec === specOf(pkg) ? known.bytes : undefined;
  }

  async #read({ metadata }: Package, signal: AbortSignal): Promise<number> {
    const whole = await this.#client.get(packages, metadata, { signal });
    return whole ? this.#note(whole) : 0;
  }

  #note(whole: Package): number {
    const bytes = literalBytes(whole);
    if (this.#packages.get(objectKey(whole))) this.#sizes.set(objectKey(whole), { spec: specOf(whole), bytes });
    return bytes;
  }
}
