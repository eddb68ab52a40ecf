import { openStore } from '@isomer/statestore';
import { storeConformance } from '@isomer/statestore/conformance';
import { afterAll, beforeAll, test } from '@jest/globals';
import { type Postgres, query, startPostgres } from './postgres.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.[Symbol.asyncDispose]());

storeConformance({
  test,
  async open(clock) {
    // Quicker than a new database.
    await query(postgres.dsn, 'drop schema public cascade; create schema public');
    return openStore({ driver: 'postgres', dsn: postgres.dsn, clock, sweepMs: 0 });
  },
});
