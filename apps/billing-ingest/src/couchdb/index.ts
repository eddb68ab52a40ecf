import { collect } from '@isomer/service';
import { shiftPeriod } from '../calendar.ts';
import type { Part, PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';
import { numberChanges } from '../usage/changes.ts';
import { Couch } from './couch.ts';
import { Connection } from './http.ts';
import { readExport } from './progress.ts';
import { CAUSES, countWaiting, describeWaiting } from './retries.ts';
import { runRound } from './round.ts';
import { type CouchdbSettings, type Destination, destinationOf } from './settings.ts';

export { type CouchdbSettings, couchdbSettings } from './settings.ts';

export interface CouchdbOptions extends PartContext {
  settings: CouchdbSettings & { BILLING_USAGE_MONTHS: number };
}

/** Beyond the time between rounds. */
const TOLERATED_LAG_MS = 15 * 60_000;

async function onPurge(transaction: Queries, namespace: string): Promise<void> {
  const changed = await numberChanges(transaction, 1);
  await transaction
    .insertInto('billing_export_purges')
    .values({ namespace, changed })
    .onConflict((conflict) => conflict.column('namespace').doUpdateSet({ changed }))
    .execute();
}

function exportTo(destination: Destination, options: CouchdbOptions): Part {
  const { database, calendar, clock, log, registry, settings } = options;
  const everyMs = settings.BILLING_COUCHDB_INTERVAL_SECONDS * 1000;
  const startedAt = clock.now();
  let caughtUpAt = startedAt;
  let waiting: Awaited<ReturnType<typeof countWaiting>> = [];

  /** From the table, since another replica may be doing the work. */
  async function observe(db: Queries): Promise<void> {
    caughtUpAt = (await readExport(db))?.caught_up_at ?? startedAt;
    waiting = await countWaiting(db);
  }

  const lagMs = () => Math.max(0, clock.now() - caughtUpAt);
  collect(
    registry,
    { name: 'isomer_billing_couchdb_lag_seconds', help: 'Since all changes had last been sent', type: 'gauge' },
    () => [{ labels: {}, value: lagMs() / 1000 }],
  );
  collect(
    registry,
    { name: 'isomer_billing_couchdb_waiting_documents', help: 'Documents that are tried again', type: 'gauge' },
    () => CAUSES.map((cause) => ({ labels: { cause }, value: waiting.find((one) => one.cause === cause)?.count ?? 0 })),
  );

  async function run(signal: AbortSignal): Promise<void> {
    const couch = new Couch(new Connection(destination, clock, signal));
    const firstKeptDay = `${shiftPeriod(calendar.periodAt(clock.now()), -settings.BILLING_USAGE_MONTHS)}-01`;
    try {
      await runRound({ couch, database, firstKeptDay, clock, log });
    } finally {
      if (!signal.aborted) await database.read(observe);
    }
  }

  /** Why a round fails is told by whoever runs the chore. */
  async function problems(db: Queries): Promise<string[]> {
    await observe(db);
    const sentences = await describeWaiting(db);
    if (lagMs() <= everyMs + TOLERATED_LAG_MS) return sentences;
    const behind = `CouchDB export: ${destination.url} is ${Math.floor(lagMs() / 60_000)} minutes behind.`;
    return [`${behind} Unless the task "couchdb" is failing, it is catching up.`, ...sentences];
  }

  return { onPurge, chores: [{ name: 'couchdb', everyMs, run }], problems: () => database.read(problems) };
}

/** Copies daily usage and invoices to CouchDB. While that is off it still notes purges, for when it is on again. */
export function createCouchdbExport(options: CouchdbOptions): Part {
  const destination = destinationOf(options.settings);
  return destination ? exportTo(destination, options) : { onPurge };
}
