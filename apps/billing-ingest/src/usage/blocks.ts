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

const slotOf = (at: number) => Math.floor(at / SLOT_MS);

/** Leaves out the calls that began before `since`. */
export function sliceBySlot(whole: CallBlock, since: number): Slice[] {
  const slices: Slice[] = [];
  const open = new Map<number, Slice>();
  for (let index = 0; index < whole.length; ) {
    const from = index;
    const began = whole.startedAt(from);
    if (began < since) {
      index++;
      continue;
    }
    const slot = slotOf(began);
    let slice = open.get(slot);
    if (!slice || slice.block.length >= MAX_BLOCK_RECORDS) {
      slice = { block: new CallBlock(), firstAt: began, lastAt: began, failures: 0 };
      open.set(slot, slice);
      slices.push(slice);
    }
    // Neighbours nearly always belong together, and are copied at once.
    for (const end = Math.min(whole.length, from + MAX_BLOCK_RECORDS - slice.block.length); index < end; index++) {
      const at = whole.startedAt(index);
      if (at < since || slotOf(at) !== slot) break;
      slice.firstAt = Math.min(slice.firstAt, at);
      slice.lastAt = Math.max(slice.lastAt, at);
      if (whole.hasFailed(index)) slice.failures++;
    }
    slice.block.addFrom(whole, from, index - from);
  }
  return slices;
}
