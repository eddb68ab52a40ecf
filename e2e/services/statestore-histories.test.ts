import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, test } from '@jest/globals';
import { expectFlawsRejected, expectLinearizable } from '../../packages/statestore/test/linearizability/proofs.ts';
import { Relay } from '../cluster/support/relay.ts';
import { type Postgres, query, startPostgres } from './postgres.ts';

const END_SESSIONS = 'select pg_terminate_backend(pid) from pg_stat_activity where datname = $1';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.[Symbol.asyncDispose]());

test('processes see a linearizable store, through kills, lost connections and crashes of the server', async () => {
  const url = new URL(await postgres.createDatabase());
  await using relay = new Relay(url.href);
  url.port = `${await relay.listen()}`;
  await expectLinearizable(
    { driver: 'postgres', dsn: url.href },
    {
      'a kill': (clients) => clients.killOne(),
      async 'a cut'() {
        relay.goSilent();
        // What has reached the server commits meanwhile, and its answer is lost.
        await sleep(10);
        relay.cut();
        relay.restore();
      },
      'an end to every session': () => query(postgres.dsn, END_SESSIONS, [url.pathname.slice(1)]),
      async 'a crash of the server'() {
        await postgres.stop('immediate');
        await postgres.start();
      },
    },
  );
}, 120_000);

test('the histories of broken drivers are rejected', async () =>
  expectFlawsRejected({ driver: 'postgres', dsn: await postgres.createDatabase() }));
