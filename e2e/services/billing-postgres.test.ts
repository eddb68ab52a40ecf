// The checks that billing's unit tests make on SQLite.
import { afterAll, test } from '@jest/globals';
import { openContext } from '../../apps/billing-ingest/test/database.ts';
import { startGatewayRig } from '../../apps/billing-ingest/test/gateway-rig.ts';
import { gatewayStorageTests } from '../../apps/billing-ingest/test/gateway-storage.ts';
import { checkHistory, checkLongScans, checkRetention } from '../../apps/billing-ingest/test/history-model.ts';
import { checkInvoiceHistories } from '../../apps/billing-ingest/test/invoice-histories.ts';
import { startPostgres } from './postgres.ts';

// Nothing here crashes the server.
const postgres = await startPostgres({ fsync: 'off' });
afterAll(() => postgres[Symbol.asyncDispose]());

async function onNewDatabase(check): Promise<void> {
  const context = openContext({ dsn: await postgres.createDatabase() });
  await check(context).finally(() => context.database.close());
}

test('history and totals equal a model', () => onNewDatabase((context) => checkHistory(context, 1)));

test('no query of history reads more than a page', () => onNewDatabase(checkLongScans));

test('retention removes what is old, but not while its period is open', () => onNewDatabase(checkRetention));

test('invoices equal the model’s', async () => {
  await checkInvoiceHistories(postgres.createDatabase, Number(process.env.ISOMER_FUZZ_RUNS ?? 1));
}, 600_000);

gatewayStorageTests(await startGatewayRig(postgres.createDatabase));
