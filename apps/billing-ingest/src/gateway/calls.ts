import { CallBlock } from '@isomer/protocol/call-block';
import { derivedCallId } from '@isomer/protocol/call-id';
import type { CallGroup } from '@isomer/protocol/usage-batch';
import { sql } from 'kysely';
import { amongTexts } from '../store/arrays.ts';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import { purgeTimes } from '../usage/purge-times.ts';
import type { UsageWriter } from '../usage/usage-writer.ts';
import type { Call } from './batch.ts';
import type { Payer, Terms } from './judge.ts';
import { digestInKey, keyPrefix, TWIN_MS, twinsOf } from './keys.ts';
import { PRUNED, readMarks } from './marks.ts';

/** Those of these keys that have been accepted. */
export async function storedKeys(db: Queries, keys: readonly string[]): Promise<Set<string>> {
  const isWanted = sql<boolean>`key ${amongTexts(db, keys)}`;
  const rows = await db.selectFrom('billing_gateway_entries').select('key').where(isWanted).execute();
  return new Set(rows.map(({ key }) => key));
}

const idOf = ({ key, entry }: Call) => derivedCallId(entry.startMs, digestInKey(key));

function groupsOf(calls: readonly Call[], ids: readonly string[]): CallGroup[] {
  const groups = new Map<string, CallGroup>();
  // The calls of a function mostly share one payer, which is quicker to look up than its names.
  const byPayer = new Map<Payer, CallGroup>();
  function addPayer(payer: Payer): CallGroup {
    const owner = `${payer.namespace}/${payer.name}`;
    const source = {
      namespace: payer.namespace,
      function: payer.name,
      version: '',
      trigger: 'gateway',
      triggerName: '',
    };
    const group = groups.get(owner) ?? { source, block: new CallBlock() };
    groups.set(owner, group);
    byPayer.set(payer, group);
    return group;
  }
  for (const [index, { payer, entry }] of calls.entries()) {
    const { upMs = 0, status, bytesIn, bytesOut } = entry;
    const group = byPayer.get(payer) ?? addPayer(payer);
    group.block.add({
      id: ids[index] ?? '',
      waitMs: 0,
      runMs: upMs,
      memoryMb: payer.memoryMb,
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

/** `purged`: its tenant has been erased. `too_old`: whatever the retention is now, its key may have been deleted. */
export type Refused = 'repeated' | 'purged' | 'too_old';

export interface Stored {
  accepted: Call[];
  refused: Map<Call, Refused>;
}

/** Stores the keys of the calls that are new and, in the logs-only mode, bills them. */
export async function storeCalls(
  transaction: Queries,
  calls: readonly Call[],
  { isBilling, isIsomer, writer }: Terms & { writer: UsageWriter },
): Promise<Stored> {
  const stored: Stored = { accepted: [], refused: new Map() };
  if (calls.length === 0) return stored;
  const prunedAt = (await readMarks(transaction)).get(PRUNED) ?? 0;
  const firstSafeKey = keyPrefix(prunedAt + TWIN_MS + 1);
  const purged = await purgeTimes(
    transaction,
    calls.map(({ payer }) => payer.namespace),
  );
  const twins = calls.map(({ key }) => twinsOf(key));
  const keys = calls.map(({ key }) => key);
  for (const pair of twins) keys.push(...pair);
  // Writers take turns, so a key that is absent now can be inserted.
  const seen = await storedKeys(transaction, keys);
  const refusalOf = ({ key, entry, payer }: Call, index: number): Refused | undefined => {
    if (entry.startMs < (purged.get(payer.namespace) ?? 0)) return 'purged';
    if (key < firstSafeKey) return 'too_old';
    return seen.has(key) || twins[index]?.some((twin) => seen.has(twin)) ? 'repeated' : undefined;
  };
  for (const [index, call] of calls.entries()) {
    const why = refusalOf(call, index);
    if (why) stored.refused.set(call, why);
    else {
      seen.add(call.key);
      stored.accepted.push(call);
    }
  }
  const ids = stored.accepted.map(idOf);
  const rows = stored.accepted.map(({ key, entry, payer }, index) => {
    const routersId = isIsomer ? entry.callId : undefined;
    return {
      key,
      call_id: routersId ?? ids[index] ?? '',
      is_routers: routersId ? 1 : 0,
      namespace: payer.namespace,
      function: payer.name,
      status: entry.status,
    };
  });
  await insertRows(transaction, 'billing_gateway_entries', rows);
  if (isBilling) await writer.write(transaction, { calls: groupsOf(stored.accepted, ids), areCallsBilled: true });
  return stored;
}
