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

test('no step of a delivery reads through a backlog that the statistics know nothing of', async () => {
  const dsn = await postgres.createDatabase();
  const lane = { queue: 'q', namespace: 'a', lane: 'f' };
  const fill = (prefix: string) =>
    query(
      dsn,
      `insert into isomer_messages (id, queue, namespace, lane, due_at, enqueued_at, body)
       select '${prefix}' || n, 'q', 'a', 'f', n, n, '' from generate_series(1, 3000) as n`,
    );
  await using store = openStore({ driver: 'postgres', dsn, sweepMs: 0 });
  await store.ready();
  await query(dsn, 'alter table isomer_messages set (autovacuum_enabled = off)');
  await fill('old');
  await query(dsn, "delete from isomer_messages where id <> 'old3000'");
  await query(dsn, 'vacuum analyze isomer_messages');
  await fill('new');

  expect(await store.queues.lanes('q')).toHaveLength(1);
  const leased = await store.queues.lease(lane, { max: 10, forMs: 60_000 });
  await store.queues.lease(lane, { max: 10, forMs: 60_000, onlyLapsed: true });
  await Promise.all(leased.map((message) => store.queues.settle(message, { action: 'ack' })));
  expect(await store.sweep()).toBe(10);
  await store.close();
  const counts = "select n_tup_del, idx_tup_fetch from pg_stat_user_tables where relname = 'isomer_messages'";
  const fetched = await eventually(async () => {
    const [row] = await query(dsn, counts);
    expect(Number(row?.n_tup_del)).toBe(2999 + 10);
    return Number(row?.idx_tup_fetch);
  });
  expect(fetched).toBeLessThan(1000);
});
