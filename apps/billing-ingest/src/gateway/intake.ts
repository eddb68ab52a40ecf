import type { IngestResult, QuarantineReason, ReplayRequest, ReplayResult } from '@isomer/protocol/gateway-logs';
import type { Clock } from '@isomer/service';
import { Batcher } from '@isomer/statestore/sql';
import { Refusal } from '../api/http.ts';
import type { BillingDatabase, Queries } from '../store/database.ts';
import type { UsageWriter } from '../usage/usage-writer.ts';
import { Batch, type Call } from './batch.ts';
import { type Refused, storeCalls } from './calls.ts';
import { createEntryReader, type ReadEntry } from './entry.ts';
import { judge, type Payer, type Terms, TOO_OLD } from './judge.ts';
import { withName } from './kept.ts';
import { BatchKeys, isKey } from './keys.ts';
import { type Position, type QuarantineRow, quarantine, readWaiting, release, settle } from './quarantine.ts';
import type { GatewaySettings } from './settings.ts';

export interface IntakeDeps extends Terms {
  database: BillingDatabase;
  writer: UsageWriter;
  clock: Clock;
  settings: GatewaySettings;
}

const REPLAYS_PER_TRANSACTION = 500;
/** Bodies share a transaction until it has this many entries, each of which the batcher takes for a kilobyte. */
const ENTRIES_PER_GROUP = 8192;

const countIgnored = ({ ignored }: Batch) => ignored.values().reduce((sum, count) => sum + count, 0);

/** What is kept of these leaves out what was wrong with them, so it must not be judged as if it were whole. */
function isStuck(reason: QuarantineReason, { entry, billTo }: ReplayRequest): boolean {
  if (entry) return false;
  return reason === 'unreadable' || reason === 'invalid' || (reason === 'ambiguous_path' && !billTo);
}

/** The two ways in: a batch from the gateway, and a replay from the quarantine. */
export class Intake {
  readonly #deps: IntakeDeps;
  readonly #read: ReadEntry;
  readonly #readKept: ReadEntry;
  /** Bodies that wait together share the commit, and also each function's block and total. */
  readonly #batcher = new Batcher<Batch, IngestResult>({
    bytesOf: ({ size }) => 1024 * Math.min(size, ENTRIES_PER_GROUP),
    write: (batches) => this.#deps.database.write((transaction) => this.#store(transaction, batches)),
  });

  constructor(deps: IntakeDeps) {
    const { INGEST_FIELDS: mappings, INGEST_PATH_PREFIXES: prefixes } = deps.settings;
    this.#deps = deps;
    this.#read = createEntryReader(mappings, prefixes);
    this.#readKept = createEntryReader([], prefixes);
  }

  open(): Batch {
    this.#requireFunctions();
    return new Batch(this.#read, this.#deps, Math.floor(this.#deps.clock.now()));
  }

  async commit(batch: Batch): Promise<IngestResult> {
    if (batch.calls.length + batch.rejects.length > 0) return this.#batcher.add(batch);
    return { accepted: 0, repeated: 0, ignored: countIgnored(batch), quarantined: 0 };
  }

  /** Undefined if no such entry is waiting. */
  replay(id: string, request: ReplayRequest): Promise<ReplayResult | undefined> {
    this.#requireFunctions();
    return this.#deps.database.write(async (transaction) => {
      const rows = await readWaiting(transaction, { ids: [id], limit: 1 });
      return (await this.#replayRows(transaction, rows, request))[0];
    });
  }

  async replayAll(reason: QuarantineReason | undefined, signal?: AbortSignal): Promise<IngestResult> {
    this.#requireFunctions();
    const result = { accepted: 0, repeated: 0, ignored: 0, quarantined: 0 };
    let after: Position | undefined;
    do {
      signal?.throwIfAborted();
      const outcomes = await this.#deps.database.write(async (transaction) => {
        const rows = await readWaiting(transaction, { reason, after, limit: REPLAYS_PER_TRANSACTION });
        after = rows[REPLAYS_PER_TRANSACTION - 1];
        return this.#replayRows(transaction, rows, {});
      });
      for (const { outcome } of outcomes) result[outcome]++;
      await new Promise(setImmediate);
    } while (after);
    return result;
  }

  async #store(transaction: Queries, batches: Batch[]): Promise<IngestResult[]> {
    const { catalog, settings } = this.#deps;
    const stored = await storeCalls(
      transaction,
      ([] as Call[]).concat(...batches.map(({ calls }) => calls)),
      this.#deps,
    );
    await release(
      transaction,
      stored.accepted.map(({ key }) => key),
    );
    const results: IngestResult[] = [];
    for (const batch of batches) {
      const { calls, rejects, now } = batch;
      const tooOld = calls.filter((call) => stored.refused.get(call) === 'too_old');
      const count = (why: Refused) => calls.filter((call) => stored.refused.get(call) === why).length;
      const [repeated, purged] = [count('repeated'), count('purged')];
      const late = tooOld.map(({ key, entry }) => ({ id: key, entry, verdict: TOO_OLD }));
      const size = settings.INGEST_QUARANTINE_SIZE;
      const bad = await quarantine(transaction, [...rejects, ...late], { catalog, size, now });
      results.push({
        accepted: calls.length - repeated - purged - tooOld.length,
        repeated: repeated + bad.repeated,
        ignored: countIgnored(batch) + purged + bad.purged,
        quarantined: bad.quarantined,
        ...(bad.dropped > 0 && { dropped: bad.dropped }),
      });
    }
    return results;
  }

  /** An entry that is still bad stays as it was. */
  async #replayRows(transaction: Queries, rows: QuarantineRow[], request: ReplayRequest): Promise<ReplayResult[]> {
    const { catalog, clock, isIsomer } = this.#deps;
    const judged = rows.map((row): Call | ReplayResult => {
      const { id, reason, message } = row;
      if (isStuck(reason, request)) return { outcome: 'quarantined', reason, message };
      const read = request.entry ? this.#read : this.#readKept;
      const entry = read(withName(request.entry ?? JSON.parse(row.entry ?? '{}'), catalog));
      const verdict = judge(entry, this.#deps, clock.now(), this.#payerFor(request, entry.startMs));
      if (verdict.kind === 'ignored') return { outcome: 'ignored' };
      if (verdict.kind === 'bad') return { outcome: 'quarantined', reason: verdict.reason, message: verdict.message };
      // Under the key that it came with, so that the original stays a repeat however it was corrected. One that is too
      // old can never come in again, and its key would be too old as well.
      const keepsKey = isKey(id) && !(reason === 'too_old' && request.entry);
      return { key: keepsKey ? id : new BatchKeys(isIsomer).of(entry), entry, payer: verdict.payer };
    });
    const calls = judged.filter((one) => 'key' in one);
    const { refused } = await storeCalls(transaction, calls, this.#deps);
    const results = judged.map((one): ReplayResult => {
      if (!('key' in one)) return one;
      const why = refused.get(one);
      if (why === 'too_old') return { outcome: 'quarantined', reason: TOO_OLD.reason, message: TOO_OLD.message };
      return { outcome: why === 'purged' ? 'ignored' : (why ?? 'accepted') };
    });
    const ids = rows.filter((_, index) => results[index]?.outcome !== 'quarantined').map(({ id }) => id);
    await settle(transaction, { ids });
    return results;
  }

  #payerFor({ billTo }: ReplayRequest, at: number): Payer | undefined {
    if (!billTo) return undefined;
    const { catalog } = this.#deps;
    const { namespace, function: name } = billTo;
    const memoryMb =
      billTo.memoryMb ?? (catalog.at(namespace, name, at) ?? catalog.near(namespace, name, at))?.memoryMb;
    if (memoryMb !== undefined) return { namespace, name, memoryMb };
    throw new Refusal('bad_request', `No function ${namespace}/${name} is known at that time. Give its memory too.`);
  }

  #requireFunctions(): void {
    if (this.#deps.catalog.isFilled || !this.#deps.isBilling) return;
    throw new Refusal('unavailable', 'The Functions have not yet been read from the Kubernetes API. Try again.');
  }
}
