import { daysOf, shiftPeriod } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import type { PriceBook, PriceCache } from '../prices/price-book.ts';
import { reround } from '../usage/reround.ts';
import { readLedgers } from './ledgers.ts';

/** By then every replica has heard of a change, and has stopped storing calls by the old rounding. */
const FOLLOW_UP_MS = 15_000;
const SWEEP_MS = 15 * 60_000;

/**
 * Returns the function that keeps the totals rounded as the plans say, so that usage and budgets are right and closing
 * finds little to do. It costs one row's reading unless prices have changed, or it is time for a sweep.
 */
export function followRounding({ database, calendar, clock }: PartContext, prices: PriceCache) {
  let swept: PriceBook | undefined;
  let dueAt = 0;

  return async (signal: AbortSignal): Promise<void> => {
    const book = await prices.refresh();
    if (book === swept && clock.now() < dueAt) return;
    const { to } = daysOf(calendar.periodAt(clock.now()));
    for (const { namespace, next } of await database.read((db) => readLedgers(db))) {
      // With the last closed period, whose late records would otherwise wait a month, and might expire first.
      await reround(database, { namespace, from: `${shiftPeriod(next, -1)}-01`, to }, prices.roundingOf, signal);
      await new Promise(setImmediate);
      signal.throwIfAborted();
    }
    dueAt = clock.now() + (book === swept ? SWEEP_MS : FOLLOW_UP_MS);
    swept = book;
  };
}
