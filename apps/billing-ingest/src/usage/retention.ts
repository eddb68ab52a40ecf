import { lowestCallId } from '@isomer/protocol/call-id';
import { sql } from 'kysely';
import { DAY_MS, shiftPeriod } from '../calendar.ts';
import type { Part, PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';
import { deleteInPages } from '../store/delete-pages.ts';

export interface RetentionOptions extends Pick<PartContext, 'database' | 'calendar' | 'clock'> {
  historyDays: number;
  logDays: number;
  usageMonths: number;
  /** Of the earliest period that is still to be invoiced. */
  firstOpenDay(db: Queries): Promise<string | undefined>;
}

const EVERY_MS = 60 * 60_000;

/** Removes what is old, but nothing that an invoice may still need. */
export function createRetention(options: RetentionOptions): Part {
  const { database, calendar, clock, historyDays, logDays, usageMonths } = options;

  async function run(signal: AbortSignal): Promise<void> {
    const now = clock.now();
    const openDay = (await database.read(options.firstOpenDay)) ?? calendar.dayAt(now);
    // A day in any time zone begins less than a day before it does in UTC.
    const callsFrom = Math.min(now - historyDays * DAY_MS, Date.parse(openDay) - DAY_MS);
    await deleteInPages(database, 'billing_blocks', sql`last_at < ${callsFrom}`, signal);

    const logsFrom = lowestCallId(Math.max(0, now - logDays * DAY_MS));
    await deleteInPages(database, 'billing_call_logs', sql`call_id < ${logsFrom}`, signal);

    const oldestDay = `${shiftPeriod(calendar.periodAt(now), -usageMonths)}-01`;
    await deleteInPages(database, 'billing_usage', sql`day < ${oldestDay < openDay ? oldestDay : openDay}`, signal);
  }
  return { chores: [{ name: 'retention', everyMs: EVERY_MS, run }] };
}
