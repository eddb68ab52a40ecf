import { eventually, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { storeConformance } from '@isomer/statestore/conformance';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Relay } from '../cluster/support/relay.ts';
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

test('a store closes although its server has gone silent', async () => {
  const dsn = await postgres.createDatabase();
  const url = new URL(dsn);
  await using relay = new Relay(dsn);
  url.port = `${await relay.listen()}`;
  const clock = new ManualClock();
  const store = openStore({ driver: 'postgres', dsn: url.href, clock, sweepMs: 0 });
  store.queues.watch(() => {});
  await store.ready();
  const listening = "select 1 from pg_stat_activity where query like 'listen %' and state = 'idle'";
  await eventually(async () => expect(await query(dsn, listening)).toHaveLength(1));
  relay.goSilent();
  const unanswered = store.ready().catch((error: unknown) => error);
  const closed = store.close();
  await clock.advance(3000);
  await closed;
  expect(await unanswered).toMatchObject({ code: 'STORE_UNAVAILABLE' });
});
