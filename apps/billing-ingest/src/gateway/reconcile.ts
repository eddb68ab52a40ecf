import { derivedCallId, startOfCall } from '@isomer/protocol/call-id';
import type { Reconciliation, ReconciliationRow, SeenBy } from '@isomer/protocol/gateway-logs';
import { sql } from 'kysely';
import type { BillingDatabase, Queries } from '../store/database.ts';
import { blockIn, SLOT_MS } from '../usage/blocks.ts';
import type { GatewayTables } from './tables.ts';

/** About a minute's work. The report then ends early, and says where. */
const MAX_RECORDS = 10_000_000;
const MAX_EXAMPLES = 20;
const ENTRIES_PER_QUERY = 5000;
const BLOCKS_PER_QUERY = 20;
/** The router's name for a call on its public listener. Timers, queues and functions pass no gateway. */
const FROM_OUTSIDE = 'http';

export interface Window {
  since: number;
  until: number;
  namespace?: string | undefined;
}

type Logged = GatewayTables['billing_gateway_entries'] & { isMatched?: boolean };
type Names = Pick<Logged, 'namespace' | 'function'>;

const iso = (at: number) => new Date(at).toISOString();
/** Sorts before the id of every call that began then. */
const firstIdAt = (at: number) => derivedCallId(at, '');
const breathe = () => new Promise(setImmediate);

class Findings {
  readonly totals: SeenBy = { both: 0, routerOnly: 0, gatewayOnly: 0 };
  readonly examples: Reconciliation['examples'] = { routerOnly: [], gatewayOnly: [] };
  readonly rows = new Map<string, ReconciliationRow>();
  readonly #namespace: string | undefined;

  constructor(namespace: string | undefined) {
    this.#namespace = namespace;
  }

  add(seenBy: keyof SeenBy, { namespace, function: name }: Names, id: string, status: number, hasId = true): void {
    if (namespace !== (this.#namespace ?? namespace)) return;
    const key = `${namespace} ${name}`;
    const row = this.rows.get(key) ?? { namespace, function: name, both: 0, routerOnly: 0, gatewayOnly: 0 };
    this.rows.set(key, row);
    row[seenBy]++;
    if (++this.totals[seenBy] > MAX_EXAMPLES || seenBy === 'both') return;
    const call = { namespace, function: name, startedAt: iso(startOfCall(id)), status };
    this.examples[seenBy].push(hasId ? { callId: id, ...call } : call);
  }
}

/** A time in the first slot, from `from` on, in which either side may have seen a call. */
async function nextCallAt(db: Queries, from: number): Promise<number> {
  const blocks = db.selectFrom('billing_blocks').select('last_at').where('last_at', '>=', from);
  const entries = db.selectFrom('billing_gateway_entries').select('call_id').where('call_id', '>=', firstIdAt(from));
  const block = await blocks.orderBy('last_at').limit(1).executeTakeFirst();
  const entry = await entries.orderBy('call_id').limit(1).executeTakeFirst();
  return Math.min(block?.last_at ?? Infinity, entry ? startOfCall(entry.call_id) : Infinity);
}

/** By call id, so that a call which was logged in two formats is there once. */
async function readLogged(database: BillingDatabase, since: number, until: number): Promise<Map<string, Logged>> {
  const logged = new Map<string, Logged>();
  for (let after: string | undefined = firstIdAt(since); after !== undefined; await breathe()) {
    const last: string = after;
    const rows: Logged[] = await database.read((db) =>
      db
        .selectFrom('billing_gateway_entries')
        .selectAll()
        .where('call_id', '>', last)
        .where('call_id', '<', firstIdAt(until))
        .orderBy('call_id')
        .limit(ENTRIES_PER_QUERY)
        .execute(),
    );
    for (const row of rows) logged.set(row.call_id, row);
    after = rows[ENTRIES_PER_QUERY - 1]?.call_id;
  }
  return logged;
}

async function* routersBlocks(database: BillingDatabase, since: number, slotEnd: number) {
  for (let after = { last_at: since, id: '' }; ; await breathe()) {
    const rows = await database.read((db) =>
      db
        .selectFrom('billing_blocks')
        .select(['id', 'last_at', 'namespace', 'function', 'trigger', 'records'])
        .where('last_at', '>=', after.last_at)
        .where('last_at', '<', slotEnd)
        .where(sql<boolean>`(last_at, id) > (${after.last_at}, ${after.id})`)
        .where('trigger', '!=', 'gateway')
        .orderBy('last_at')
        .orderBy('id')
        .limit(BLOCKS_PER_QUERY)
        .execute(),
    );
    yield* rows;
    const last = rows[BLOCKS_PER_QUERY - 1];
    if (!last) return;
    after = last;
  }
}

/** Resolves to the number of records that it read. */
async function compareSlot(database: BillingDatabase, findings: Findings, { since, until }: Window, slotEnd: number) {
  const logged = await readLogged(database, since, until);
  let read = logged.size;
  for await (const row of routersBlocks(database, since, slotEnd)) {
    const block = blockIn({ records: row.records, details: null });
    read += block.length;
    for (let index = 0; index < block.length; index++) {
      if (block.startedAt(index) < since || block.startedAt(index) >= until) continue;
      const { id, status, earlierMs, isBilled } = block.at(index);
      const entry = logged.get(id);
      // A long call has several records, and a refusal's entry is not kept.
      const isExpected = earlierMs === undefined && isBilled && row.trigger === FROM_OUTSIDE;
      if (entry && !entry.isMatched) findings.add('both', row, id, status);
      if (entry) entry.isMatched = true;
      else if (isExpected) findings.add('routerOnly', row, id, status);
    }
  }
  for (const entry of logged.values()) {
    if (!entry.isMatched) findings.add('gatewayOnly', entry, entry.call_id, entry.status, entry.is_routers === 1);
  }
  return read;
}

/** Both sides are placed by the time in the call's id, so the gateway's clock does not matter. */
export async function reconcile(
  database: BillingDatabase,
  { since, until, namespace }: Window,
  { signal, maxRecords = MAX_RECORDS }: { signal?: AbortSignal; maxRecords?: number } = {},
): Promise<Reconciliation> {
  const findings = new Findings(namespace);
  let done = since;
  for (let read = 0; done < until && read < maxRecords; ) {
    signal?.throwIfAborted();
    const next = await database.read((db) => nextCallAt(db, done));
    const slotStart = Math.floor(next / SLOT_MS) * SLOT_MS;
    const slot = { since: Math.max(done, slotStart), until: Math.min(until, slotStart + SLOT_MS) };
    if (slot.since < until) read += await compareSlot(database, findings, slot, slotStart + SLOT_MS);
    done = slot.until;
  }
  const rows = [...findings.rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
  const { totals, examples } = findings;
  return { since: iso(since), until: iso(done), isCutShort: done < until, totals, rows, examples };
}
