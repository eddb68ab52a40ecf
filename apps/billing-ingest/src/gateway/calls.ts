import { CallBlock } from '@isomer/protocol/call-block';
import { derivedCallId } from '@isomer/protocol/call-id';
import type { CallGroup } from '@isomer/protocol/usage-batch';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import { purgeTimes, type UsageWriter } from '../usage/usage-writer.ts';
import type { Call } from './batch.ts';
import type { Terms } from './judge.ts';
import { digestInKey, TWIN_MS, timeOfKey, twinsOf } from './keys.ts';
import { PRUNED, readMarks } from './marks.ts';

export const KEYS_PER_QUERY = 2000;

/** Those of these keys that have been accepted. */
export async function storedKeys(db: Queries, keys: readonly string[]): Promise<Set<string>> {
  const stored = new Set<string>();
  for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
    const page = keys.slice(start, start + KEYS_PER_QUERY);
    const rows = await db.selectFrom('billing_gateway_entries').select('key').where('key', 'in', page).execute();
    for (const { key } of rows) stored.add(key);
  }
  return stored;
}

const idOf = ({ key, entry }: Call) => derivedCallId(entry.startMs, digestInKey(key));

function groupsOf(calls: readonly Call[]): CallGroup[] {
  const groups = new Map<string, CallGroup>();
  for (const call of calls) {
    const { namespace, name, memoryMb } = call.payer;
    const { upMs = 0, status, bytesIn, bytesOut } = call.entry;
    const owner = `${namespace}/${name}`;
    let group = groups.get(owner);
    if (!group) {
      const source = { namespace, function: name, version: '', trigger: 'gateway', triggerName: '' };
      group = { source, block: new CallBlock() };
      groups.set(owner, group);
    }
    group.block.add({
      id: idOf(call),
      waitMs: 0,
      runMs: upMs,
      memoryMb,
      status,
      isCold: false,
      isBilled: true,
      isRunning: false,
      bytesIn,
      bytesOut,
    });
  }
  return [...groups.values()];
}

/** A call that is in none of these is a repeat. */
export interface Stored {
  accepted: Call[];
  /** Of a tenant that has been erased. */
  purged: Call[];
  /** Whatever the retention is now, their keys may have been deleted. */
  tooOld: Call[];
}

/** Stores the keys of the calls that are new and, in the logs-only mode, bills them. */
export async function storeCalls(
  transaction: Queries,
  calls: readonly Call[],
  { isBilling, isIsomer, writer }: Terms & { writer: UsageWriter },
): Promise<Stored> {
  const stored: Stored = { accepted: [], purged: [], tooOld: [] };
  if (calls.length === 0) return stored;
  const prunedAt = (await readMarks(transaction)).get(PRUNED) ?? 0;
  const purged = await purgeTimes(
    transaction,
    calls.map(({ payer }) => payer.namespace),
  );
  const twins = calls.map(({ key }) => twinsOf(key));
  const seen = await storedKeys(transaction, twins.flat());
  const candidates = calls.filter((call, index) => {
    if (call.entry.startMs < (purged.get(call.payer.namespace) ?? 0)) stored.purged.push(call);
    else if (timeOfKey(call.key) - TWIN_MS <= prunedAt) stored.tooOld.push(call);
    else if (!seen.has(call.key) && !twins[index]?.some((twin) => seen.has(twin))) return seen.add(call.key);
    return false;
  });
  const rows = candidates.map((call) => {
    const routersId = isIsomer ? call.entry.callId : undefined;
    return {
      key: call.key,
      call_id: routersId ?? idOf(call),
      is_routers: routersId ? 1 : 0,
      namespace: call.payer.namespace,
      function: call.payer.name,
      status: call.entry.status,
    };
  });
  const ending = 'on conflict (key) do nothing returning key';
  const inserted = await insertRows<'billing_gateway_entries', { key: string }>(
    transaction,
    'billing_gateway_entries',
    rows,
    ending,
  );
  const fresh = new Set(inserted.map(({ key }) => key));
  stored.accepted = candidates.filter(({ key }) => fresh.has(key));
  if (isBilling) await writer.write(transaction, { calls: groupsOf(stored.accepted), areCallsBilled: true });
  return stored;
}
