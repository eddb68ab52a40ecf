import { BILLING_STATUS_PATH, type BillingStatus } from '@isomer/protocol/billing-api';
import { Gauge } from '@isomer/service';
import { Hono } from 'hono';
import { DAY_MS } from './calendar.ts';
import { countQuarantined } from './gateway/index.ts';
import type { Part, PartContext } from './parts.ts';
import { findGaps } from './usage/batches.ts';

export interface StatusOptions extends PartContext {
  source: BillingStatus['source'];
  /** Whatever can have problems. */
  parts: readonly Pick<Part, 'problems'>[];
}

const COUNT_EVERY_MS = 60_000;
/** A batch that was lost never comes, and a warning that never ends would hide the next one. */
const GAP_SHOWN_MS = 14 * DAY_MS;

/** Tells the operator what is missing or failing. */
export function createStatus(options: StatusOptions): Part {
  const { database, calendar, clock, gate, registry, source, parts } = options;
  const missing = new Gauge({
    name: 'isomer_billing_missing_batches',
    help: 'Batches that have not come, though later ones of their spool have',
    registers: [registry],
  });

  const readGaps = () => database.read((db) => findGaps(db, clock.now() - GAP_SHOWN_MS));

  async function countMissing(): Promise<void> {
    missing.set((await readGaps()).reduce((sum, { from, to }) => sum + to - from + 1, 0));
  }

  const routes = new Hono().get(BILLING_STATUS_PATH, async (c) => {
    await gate.operator(c);
    return c.json({
      source,
      timeZone: calendar.timeZone,
      period: calendar.periodAt(clock.now()),
      gaps: await readGaps(),
      quarantined: await database.read(countQuarantined),
      problems: (await Promise.all(parts.map((part) => part.problems?.() ?? []))).flat(),
    } satisfies BillingStatus);
  });
  return { routes, chores: [{ name: 'gaps', everyMs: COUNT_EVERY_MS, run: countMissing }] };
}
