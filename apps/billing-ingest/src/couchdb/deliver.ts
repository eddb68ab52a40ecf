import type { BillingDatabase, Queries } from '../store/database.ts';
import { purgeTimes } from '../usage/purge-times.ts';
import type { Couch, Document, Setback } from './couch.ts';
import { invoiceStep, type Step, usageStep } from './documents.ts';
import { invoiceNumberIn, usageId, usageKeyIn } from './ids.ts';
import { readInvoices, readTotals } from './sources.ts';

const MAX_ATTEMPTS = 4;

export interface Ends {
  couch: Couch;
  database: BillingDatabase;
  /** The first day whose totals retention leaves whole. */
  firstKeptDay: string;
}

async function plan(db: Queries, ids: readonly string[], stored: Map<string, Document>, firstKeptDay: string) {
  const keys = ids.flatMap((id) => usageKeyIn(id) ?? []);
  // Before the totals, or a purge between the two could pass a former tenant's usage off as the next one's.
  const purged = await purgeTimes(
    db,
    keys.map(({ namespace }) => namespace),
  );
  const totals = await readTotals(db, keys);
  const invoices = await readInvoices(
    db,
    ids.flatMap((id) => invoiceNumberIn(id) ?? []),
  );
  const steps = new Map<string, Step>();
  for (const key of keys) {
    const id = usageId(key);
    const facts = {
      total: totals.get(id),
      purgedAt: purged.get(key.namespace) ?? 0,
      isExpired: key.day < firstKeptDay,
    };
    steps.set(id, usageStep(stored.get(id), facts));
  }
  for (const id of ids) {
    const number = invoiceNumberIn(id);
    if (number !== undefined) steps.set(id, invoiceStep(stored.get(id), number, invoices.get(number)));
  }
  return steps;
}

/**
 * Makes these documents what the billing database says, and resolves to those that it could not. CouchDB is read first:
 * what a rival wrote before that is no newer than what we read next, and what it writes later gives us a conflict.
 */
export async function deliver(ends: Ends, ids: readonly string[]): Promise<Map<string, Setback>> {
  const { couch, database, firstKeptDay } = ends;
  const setbacks = new Map<string, Setback>();
  let open = [...new Set(ids)];
  for (let attempt = 0; attempt < MAX_ATTEMPTS && open.length > 0; attempt++) {
    const stored = await couch.read(open);
    const steps = await database.read((db) => plan(db, open, stored, firstKeptDay));
    for (const [id, step] of steps) if (step === 'differs') setbacks.set(id, { cause: 'differs', reason: '' });
    const writes = [...steps.values()].filter((step) => typeof step === 'object');
    const failed = await couch.write(writes);
    open = [];
    for (const { _id: id, _deleted: isDeletion } of writes) {
      const setback = failed.get(id);
      // Deleting a revision uncovers any that lost to it in a replication.
      if (setback ? setback.cause === 'conflict' : isDeletion) open.push(id);
      else if (setback) setbacks.set(id, setback);
    }
  }
  for (const id of open) setbacks.set(id, { cause: 'conflict', reason: '' });
  return setbacks;
}
