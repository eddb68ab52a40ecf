import { expect, test } from '@jest/globals';
import { checkInvoiceHistories } from './invoice-histories.ts';

test('invoices equal the model’s, whatever is repeated, reordered, late or cut off by a crash', async () => {
  const seen = await checkInvoiceHistories(() => ':memory:', Number(process.env.ISOMER_FUZZ_RUNS ?? 6));
  expect(Object.keys(seen).filter((kind) => seen[kind] === 0)).toEqual([]);
}, 600_000);
