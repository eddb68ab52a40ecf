import { CallBlock } from '@isomer/protocol/call-block';
import type { CallSource } from '@isomer/protocol/usage';
import type { UsageTables } from './tables.ts';

export type BlockRow = UsageTables['billing_blocks'];

/** The calls of a block began within one of these, which is never on two days. It bounds the search for an id. */
export const SLOT_MS = 10_000;
/** So that reading a block for one call stays cheap. */
const MAX_BLOCK_RECORDS = 2000;

export const blockIn = ({ records, details }: Pick<BlockRow, 'records' | 'details'>) =>
  new CallBlock(records, details ? JSON.parse(details) : {});

export const sourceOf = (row: BlockRow): CallSource => ({
  namespace: row.namespace,
  function: row.function,
  version: row.version,
  trigger: row.trigger,
  triggerName: row.trigger_name,
});

export interface Slice {
  block: CallBlock;
  firstAt: number;
  lastAt: number;
  failures: number;
}

/** Leaves out the calls that began before `since`. */
export function sliceBySlot(whole: CallBlock, since: number): Slice[] {
  const slices: Slice[] = [];
  const open = new Map<number, Slice>();
  for (let index = 0; index < whole.length; index++) {
    const at = whole.startedAt(index);
    if (at < since) continue;
    const slot = Math.floor(at / SLOT_MS);
    let slice = open.get(slot);
    if (!slice || slice.block.length >= MAX_BLOCK_RECORDS) {
      slice = { block: new CallBlock(), firstAt: at, lastAt: at, failures: 0 };
      open.set(slot, slice);
      slices.push(slice);
    }
    slice.block.addFrom(whole, index);
    slice.firstAt = Math.min(slice.firstAt, at);
    slice.lastAt = Math.max(slice.lastAt, at);
    if (whole.hasFailed(index)) slice.failures++;
  }
  return slices;
}
