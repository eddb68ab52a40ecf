import { CallBlock } from '@isomer/protocol/call-block';
import { mintCallId, startOfCall } from '@isomer/protocol/call-id';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { SLOT_MS, sliceBySlot } from '../src/usage/blocks.ts';

const FACTS = { waitMs: 0, runMs: 1, memoryMb: 1, bytesIn: 0, bytesOut: 0, isCold: false, isBilled: true };

function blockOf(calls: [at: number, hasFailed: boolean][]): CallBlock {
  const block = new CallBlock();
  for (const [index, [at, hasFailed]] of calls.entries()) {
    const outcome = hasFailed ? { status: 500, detail: { requestId: `call ${index}` } } : { status: 200 };
    block.add({ id: mintCallId(at), ...FACTS, isRunning: false, ...outcome });
  }
  return block;
}

const recordsIn = (block: CallBlock) => Array.from({ length: block.length }, (_, index) => block.at(index));

test('each slot gets its calls in order, with their details, and none from before a purge', async () => {
  const time = fc.nat(3 * SLOT_MS);
  await fc.assert(
    fc.property(fc.array(fc.tuple(time, fc.boolean())), time, (calls, since) => {
      const whole = blockOf(calls);
      const kept = recordsIn(whole).filter(({ id }) => startOfCall(id) >= since);
      const expected = [...Map.groupBy(kept, ({ id }) => Math.floor(startOfCall(id) / SLOT_MS)).values()].map(
        (all) => ({
          block: all,
          firstAt: Math.min(...all.map(({ id }) => startOfCall(id))),
          lastAt: Math.max(...all.map(({ id }) => startOfCall(id))),
          failures: all.filter(({ status }) => status === 500).length,
        }),
      );
      expect(sliceBySlot(whole, since).map((slice) => ({ ...slice, block: recordsIn(slice.block) }))).toEqual(expected);
    }),
  );
});

test('a crowded slot is cut into blocks of a bounded size', () => {
  const whole = blockOf(Array.from({ length: 4002 }, (_, index) => [index === 5 ? SLOT_MS : 1, false]));
  expect(sliceBySlot(whole, 0).map(({ block }) => block.length)).toEqual([2000, 1, 2000, 1]);
});
