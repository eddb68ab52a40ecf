import type { Activation, ActivationLogs } from '@isomer/protocol/billing-api';
import { startOfCall } from '@isomer/protocol/call-id';
import type { Queries } from '../store/database.ts';
import { blockIn } from '../usage/blocks.ts';
import { activationOf, later } from './activation.ts';
import { scanBlocks } from './scan.ts';

/** No index has ids. An id holds its time, and few blocks span one moment, unless a long call keeps adding to them. */
export async function findActivation(db: Queries, id: string, namespace?: string): Promise<Activation | undefined> {
  const at = startOfCall(id);
  let found: Activation | undefined;
  for await (const { rows } of scanBlocks(db, { namespace, since: at, newest: at })) {
    for (const row of rows) {
      for (const index of blockIn({ records: row.records, details: null }).indexesOf(id)) {
        found = later(found, activationOf(row, blockIn(row).at(index)));
      }
    }
    if (found && found.outcome !== 'running') break;
  }
  return found;
}

export async function findLogs(db: Queries, id: string, namespace?: string): Promise<ActivationLogs | undefined> {
  const row = await db.selectFrom('billing_call_logs').selectAll().where('call_id', '=', id).executeTakeFirst();
  if (!row || (namespace !== undefined && row.namespace !== namespace)) return undefined;
  return { instance: row.instance, lines: JSON.parse(row.lines), omitted: row.omitted };
}
