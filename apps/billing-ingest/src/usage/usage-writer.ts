import { mintCallId, startOfCall } from '@isomer/protocol/call-id';
import type { CallLogs, WarmRecord } from '@isomer/protocol/usage';
import type { CallGroup } from '@isomer/protocol/usage-batch';
import type { Calendar } from '../calendar.ts';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import { type BlockRow, sliceBySlot } from './blocks.ts';
import { purgeTimes } from './purge-times.ts';
import { type RoundingOf, roundingKey, sumOf } from './rounding.ts';
import { TotalsChange } from './totals.ts';

export interface Usage {
  calls: readonly CallGroup[];
  /** False keeps the calls for history alone and leaves out kept-warm time, because another source is billed. */
  areCallsBilled: boolean;
  warm?: readonly WarmRecord[];
  logs?: readonly CallLogs[];
}

/** Stores records and adds them to the totals. Whoever calls it must know that they are new. */
export class UsageWriter {
  readonly #calendar: Calendar;
  readonly #roundingOf: RoundingOf;

  constructor(calendar: Calendar, roundingOf: RoundingOf) {
    this.#calendar = calendar;
    this.#roundingOf = roundingOf;
  }

  /** What a purged tenant did is left out. */
  async write(transaction: Queries, { calls, areCallsBilled, warm = [], logs = [] }: Usage): Promise<void> {
    const owners = [...calls.map(({ source }) => source), ...warm, ...logs];
    const purged = await purgeTimes(
      transaction,
      owners.map(({ namespace }) => namespace),
    );
    const since = (namespace: string) => purged.get(namespace) ?? 0;
    const totals = new TotalsChange();
    const blocks = calls.flatMap((group) =>
      this.#rowsOf(group, since(group.source.namespace), areCallsBilled ? totals : undefined),
    );
    for (const { namespace, function: name, at, instanceMs, memoryMb } of warm) {
      if (!areCallsBilled || at < since(namespace)) continue;
      const place = { namespace, function: name, day: this.#calendar.dayAt(at), rounding: '' };
      totals.add(place, { warmMs: instanceMs, warmMbMs: instanceMs * memoryMb });
    }
    await insertRows(transaction, 'billing_blocks', blocks);
    await totals.write(transaction);
    await writeLogs(
      transaction,
      logs.filter(({ namespace, callId }) => startOfCall(callId) >= since(namespace)),
    );
  }

  #rowsOf({ source, block: whole }: CallGroup, since: number, totals: TotalsChange | undefined): BlockRow[] {
    return sliceBySlot(whole, since).map(({ block, firstAt, lastAt, failures }) => {
      const day = this.#calendar.dayAt(firstAt);
      const rounding = this.#roundingOf(source.namespace, day);
      const row = {
        id: mintCallId(lastAt),
        namespace: source.namespace,
        function: source.function,
        version: source.version,
        trigger: source.trigger,
        trigger_name: source.triggerName,
        day,
        first_at: firstAt,
        last_at: lastAt,
        failures,
        rounding: totals ? roundingKey(rounding) : '',
        details: Object.keys(block.details).length > 0 ? JSON.stringify(block.details) : null,
        records: block.bytes,
      };
      totals?.add(row, { ...sumOf(block, rounding), blocks: 1 });
      return row;
    });
  }
}

async function writeLogs(transaction: Queries, logs: readonly CallLogs[]): Promise<void> {
  // One statement may not change a row twice. The longest comes last, so it is the one that the map keeps.
  const longest = new Map(logs.toSorted((a, b) => a.lines.length - b.lines.length).map((one) => [one.callId, one]));
  const rows = [...longest.values()].map(({ callId, namespace, instance, lines, omitted }) => ({
    call_id: callId,
    namespace,
    started_at: startOfCall(callId),
    instance,
    line_count: lines.length,
    omitted,
    lines: JSON.stringify(lines),
  }));
  const onConflict = `on conflict (call_id) do update
    set line_count = excluded.line_count, omitted = excluded.omitted, lines = excluded.lines
    where excluded.namespace = billing_call_logs.namespace and excluded.line_count > billing_call_logs.line_count`;
  await insertRows(transaction, 'billing_call_logs', rows, onConflict);
}
