import type { Activation, ActivationLogs } from '@isomer/protocol/billing-api';
import { startOfCall } from '@isomer/protocol/call-id';
import type { Queries } from '../store/database.ts';
import { blockIn, SLOT_MS } from '../usage/blocks.ts';
import { activationOf, later } from './activation.ts';

/** No index has ids. An id holds its time, and few blocks span one moment. */
export async function findActivation(db: Queries, id: string, namespace?: string): Promise<Activation | undefined> {
  const at = startOfCall(id);
  const rows = await db
    .selectFrom('billing_blocks')
    .selectAll()
    .$if(namespace !== undefined, (query) => query.where('namespace', '=', namespace ?? ''))
    .where('last_at', '>=', at)
    .where('last_at', '<', (Math.floor(at / SLOT_MS) + 1) * SLOT_MS)
    .where('first_at', '<=', at)
    .execute();
  let found: Activation | undefined;
  for (const row of rows) {
    for (const index of blockIn({ records: row.records, details: null }).indexesOf(id)) {
      found = later(found, activationOf(row, blockIn(row).at(index)));
    }
  }
  return found;
}

export async function findLogs(db: Queries, id: string, namespace?: string): Promise<ActivationLogs | undefined> {
  const row = await db.selectFrom('billing_call_logs').selectAll().where('call_id', '=', id).executeTakeFirst();
  if (!row || (namespace !== undefined && row.namespace !== namespace)) return undefined;
  return { instance: row.instance, lines: JSON.parse(row.lines), omitted: row.omitted };
}
