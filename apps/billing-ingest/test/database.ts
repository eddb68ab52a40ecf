import { Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { Calendar } from '../src/calendar.ts';
import { BillingDatabase } from '../src/store/database.ts';

/** What a part needs but for a client and a gate, on SQLite in memory unless `dsn` says otherwise. */
export function openContext({ dsn = ':memory:', timeZone = 'UTC', clock = new ManualClock() } = {}) {
  const database = new BillingDatabase(dsn, clock);
  return { database, clock, calendar: new Calendar(timeZone), log: silentLogger, registry: new Registry() };
}
