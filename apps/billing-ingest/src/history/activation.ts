import type { Activation } from '@isomer/protocol/billing-api';
import { startOfCall } from '@isomer/protocol/call-id';
import type { CallRecord } from '@isomer/protocol/usage';
import { type BlockRow, sourceOf } from '../usage/blocks.ts';

function outcomeOf({ isRunning, status, detail }: CallRecord): Activation['outcome'] {
  if (isRunning) return 'running';
  return detail?.error || status >= 500 ? 'failed' : 'succeeded';
}

export function activationOf(row: BlockRow, record: CallRecord): Activation {
  const { id, waitMs, runMs, memoryMb, status, bytesIn, bytesOut } = record;
  return {
    id,
    ...sourceOf(row),
    startedAt: new Date(startOfCall(id)).toISOString(),
    waitMs,
    runMs,
    memoryMb,
    cold: record.isCold,
    status,
    outcome: outcomeOf(record),
    billed: record.isBilled && row.rounding !== '',
    bytesIn,
    bytesOut,
    ...record.detail,
  };
}

/** Of two records of one call. */
export function later(one: Activation | undefined, other: Activation): Activation {
  if (!one) return other;
  if (one.outcome !== 'running') return one;
  return other.outcome !== 'running' || other.runMs > one.runMs ? other : one;
}
