import type { Accept, ArchiveRecord } from './backends/backend.ts';
import type { Store } from './backends/store.ts';
import { busy, notServed, overQuota } from './failures.ts';
import { ownerOf, SHARED } from './ids.ts';
import type { Tenants } from './tenants.ts';

/** Uploads in hand, of tenants that are not trusted. The importer has a bound of its own. */
export const UPLOADS_AT_ONCE = { total: 256, perTenant: 16 };
const REMOVALS_AT_ONCE = 16;

interface Transfer {
  id: string;
  /** As declared, or as many as have come. */
  bytes: number;
  hasSlot: boolean;
  /** Set once it may no longer land. */
  refusal?: Error;
  /** Set once it has been accepted, and is about to be visible. */
  landing?: Promise<unknown>;
}

/** One namespace's. It lasts while there are transfers. */
interface Account {
  transfers: Set<Transfer>;
  /** Sizes by id, as last listed or since stored here. Listed only under a quota. */
  stored: Map<string, number>;
  storedBytes: number;
}

/** Every new archive comes in through here, on the terms of its namespace. */
export class Intake {
  readonly #store: Store;
  readonly #tenants: Tenants;
  readonly #accounts = new Map<string, Account>();
  #slotsTaken = 0;

  constructor(store: Store, tenants: Tenants) {
    this.#store = store;
    this.#tenants = tenants;
    // A transfer that outlasted its tenant could land among the next one's archives.
    tenants.onChange((namespace) => {
      if (!tenants.serves(namespace)) this.#refuseAll(namespace, notServed(namespace));
    });
  }

  /** As `Backend.put`. An upload declares its size; an import is counted as it comes. */
  async put(id: string, content: AsyncIterable<Uint8Array>, accept: Accept, declared?: number): Promise<ArchiveRecord> {
    const namespace = ownerOf(id);
    if (namespace === SHARED) return this.#store.backend.put(id, content, accept);
    if (!this.#tenants.serves(namespace)) throw notServed(namespace);
    const tenant = this.#tenants.tenantOf(namespace);
    const quota = tenant?.quotas.storedBytes;
    if (quota !== undefined && tenant?.isStorageFull) throw overQuota(namespace, quota);

    const account = this.#accounts.get(namespace) ?? { transfers: new Set(), stored: new Map(), storedBytes: 0 };
    const transfer: Transfer = { id, bytes: 0, hasSlot: declared !== undefined && tenant?.isTrusted === false };
    if (transfer.hasSlot) this.#takeSlot(account);
    this.#accounts.set(namespace, account);
    account.transfers.add(transfer);

    const claim = (bytes: number) => {
      if (transfer.refusal) throw transfer.refusal;
      if (quota === undefined || bytes <= transfer.bytes) return;
      if (bytesOf(account) - transfer.bytes + bytes > quota) {
        // At once, so that its rivals do not all fail while its file is being removed.
        transfer.bytes = 0;
        throw overQuota(namespace, quota);
      }
      transfer.bytes = bytes;
    };
    try {
      if (quota !== undefined) await this.#recount(namespace, account);
      // Even an empty archive needs some room, and without any an import's origin is not worth asking.
      claim(declared || 1);
      const storing: Promise<ArchiveRecord> = this.#store.backend.put(id, metered(content, claim), (archive) => {
        accept(archive);
        claim(archive.size);
        transfer.landing = storing;
      });
      const record = await storing;
      if (!account.stored.has(id)) account.storedBytes += record.size;
      account.stored.set(id, record.size);
      return record;
    } finally {
      if (transfer.hasSlot) this.#slotsTaken--;
      account.transfers.delete(transfer);
      if (account.transfers.size === 0) this.#accounts.delete(namespace);
    }
  }

  /** Removes every archive of the namespace. None that this replica is receiving just now appears afterwards. */
  async purge(namespace: string): Promise<{ archives: number; bytes: number }> {
    const { archives } = this.#store;
    const transfers = this.#refuseAll(namespace, busy(`The archives of namespace "${namespace}" are being purged.`));
    await Promise.allSettled(transfers.map(({ landing }) => landing));
    const remaining = (await archives.list(namespace)).values();
    const purged = { archives: 0, bytes: 0 };
    const work = async () => {
      for (const { id, size } of remaining) {
        if (!(await archives.remove(id))) continue;
        purged.archives++;
        purged.bytes += size;
      }
    };
    await Promise.all(Array.from({ length: REMOVALS_AT_ONCE }, work));
    return purged;
  }

  #refuseAll(namespace: string, refusal: Error): Transfer[] {
    const transfers = [...(this.#accounts.get(namespace)?.transfers ?? [])];
    for (const transfer of transfers) transfer.refusal = refusal;
    return transfers;
  }

  #takeSlot({ transfers }: Account): void {
    const { total, perTenant } = UPLOADS_AT_ONCE;
    if ([...transfers].filter(({ hasSlot }) => hasSlot).length >= perTenant) {
      throw busy(`Storage is already receiving ${perTenant} uploads for this namespace.`);
    }
    if (this.#slotsTaken >= total) throw busy(`Storage is already receiving ${total} uploads.`);
    this.#slotsTaken++;
  }

  /** The list replaces only what was known before it began, since it may miss an archive that lands meanwhile. */
  async #recount(namespace: string, account: Account): Promise<void> {
    const known = [...account.stored.keys()];
    const listed = await this.#store.archives.list(namespace);
    for (const id of known) account.stored.delete(id);
    for (const { id, size } of listed) account.stored.set(id, size);
    account.storedBytes = account.stored.values().reduce((sum, size) => sum + size, 0);
  }
}

function bytesOf({ transfers, stored, storedBytes }: Account): number {
  return transfers.values().reduce((sum, { id, bytes }) => (stored.has(id) ? sum : sum + bytes), storedBytes);
}

async function* metered(content: AsyncIterable<Uint8Array>, claim: (bytes: number) => void) {
  let size = 0;
  for await (const chunk of content) {
    size += chunk.length;
    claim(size);
    yield chunk;
  }
}
