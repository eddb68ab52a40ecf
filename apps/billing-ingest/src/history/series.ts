import type { CallSeries } from '@isomer/protocol/billing-api';
import { CallBlock } from '@isomer/protocol/call-block';
import type { BillingDatabase, Queries } from '../store/database.ts';
import { SLOT_MS } from '../usage/blocks.ts';
import { purgeTimes } from '../usage/purge-times.ts';
import { Measures } from './measures.ts';
import { scanBlocks } from './scan.ts';

export interface SeriesQuery {
  namespace: string;
  function?: string | undefined;
  /** A multiple of `SLOT_MS`, so that each block lies in one step. */
  stepMs: number;
  steps: number;
  byFunction: boolean;
}

/** What one request may read, in records. It always finishes the slot that it is in. */
const EFFORT = 3_000_000;
/** Fetching a block takes about as long as reading so many of its records. */
const BLOCK_COST = 200;
/** What took less than this share of the effort is read afresh each time, and so is exact. */
const WORTH_KEEPING = 0.1;
const MAX_KEPT = 64;
/** So that one tenant neither pushes the others' out, nor fills the memory with counts by function. */
const MAX_KEPT_PER_NAMESPACE = 8;
/** By then nearly every call has ended and been shipped. One that is later is missed until its stretch is read again. */
const SETTLE_MS = 60_000;
const KEPT_FOR_STEPS = 6;

/** The calls that began from `since` and before `until`, by the start of their step. */
interface Stretch {
  since: number;
  until: number;
  steps: Map<number, Measures>;
}

const floorTo = (unit: number, at: number) => Math.floor(at / unit) * unit;
const stepIn = (steps: Stretch['steps'], at: number) =>
  steps.get(at) ?? (steps.set(at, new Measures()).get(at) as Measures);

/** Reads back from `until`, to `since` or as far as `budget` goes. */
async function readStretch(db: Queries, query: SeriesQuery, since: number, until: number, budget: { left: number }) {
  const stretch: Stretch = { since: until, until, steps: new Map() };
  if (since >= until) return stretch;
  for await (const { rows } of scanBlocks(db, { ...query, since, newest: until - 1 })) {
    for (const row of rows) {
      const slot = floorTo(SLOT_MS, row.last_at);
      if (slot < stretch.since && budget.left <= 0) return stretch;
      stretch.since = slot;
      const block = new CallBlock(row.records);
      stepIn(stretch.steps, floorTo(query.stepMs, slot)).add(block, query.byFunction ? row.function : undefined);
      budget.left -= BLOCK_COST + block.length;
    }
  }
  return { ...stretch, since };
}

/** With a gap between them, only the newer is of use. */
function joined(older: Stretch, newer: Stretch): Stretch {
  if (older.until !== newer.since) return newer;
  const steps = new Map<number, Measures>();
  for (const [at, measures] of [...older.steps, ...newer.steps]) stepIn(steps, at).merge(measures);
  return { since: older.since, until: newer.until, steps };
}

function seriesOf({ since, steps }: Stretch, query: SeriesQuery, first: number): CallSeries {
  const total = new Measures();
  const points = Array.from({ length: query.steps }, (_, index) => {
    const atMs = first + index * query.stepMs;
    const step = steps.get(atMs) ?? new Measures();
    total.merge(step);
    return { atMs, ...step.read() };
  });
  return {
    stepMs: query.stepMs,
    points,
    total: total.read(),
    byFunction: query.byFunction
      ? Array.from(total.byFunction, ([name, counts]) => ({ function: name, ...counts }))
      : undefined,
    completeSinceMs: since > first ? since : undefined,
  };
}

/**
 * Sums calls by step, from their records. A page asks again every few seconds, so the sums of a busy range are kept:
 * each request then reads what is new, and spends the rest of its effort further back.
 */
export class SeriesReader {
  readonly #database: BillingDatabase;
  readonly #effort: number;
  readonly #kept = new Map<string, { namespace: string; stretch: Stretch; expiresAt: number }>();

  constructor(database: BillingDatabase, effort = EFFORT) {
    this.#database = database;
    this.#effort = effort;
  }

  read(query: SeriesQuery, now: number): Promise<CallSeries> {
    const end = floorTo(query.stepMs, now) + query.stepMs;
    const first = end - query.steps * query.stepMs;
    const settled = Math.max(first, floorTo(SLOT_MS, now - SETTLE_MS));
    return this.#database.read(async (db) => {
      // What an erased tenant left here must not be shown to the namespace's next.
      const purged = await purgeTimes(db, [query.namespace]);
      const key = JSON.stringify([query, purged.get(query.namespace)]);
      const known = this.#kept.get(key);
      const kept = known && known.expiresAt > now && known.stretch.until <= settled ? known : undefined;
      const budget = { left: this.#effort };
      const read = (since: number, until: number) => readStretch(db, query, since, until, budget);

      const recent = await read(settled, end);
      let stretch = await read(kept?.stretch.until ?? settled, settled);
      if (kept) stretch = joined(kept.stretch, stretch);
      stretch = joined(await read(first, stretch.since), stretch);

      this.#kept.delete(key);
      if (kept || budget.left < this.#effort * (1 - WORTH_KEEPING)) {
        const expiresAt = kept?.expiresAt ?? now + KEPT_FOR_STEPS * query.stepMs;
        this.#kept.set(key, { namespace: query.namespace, stretch, expiresAt });
        this.#trim(query.namespace);
      }
      return seriesOf(joined(stretch, recent), query, first);
    });
  }

  #trim(namespace: string): void {
    const own = [...this.#kept].filter(([, kept]) => kept.namespace === namespace);
    for (const [oldest] of own.slice(0, -MAX_KEPT_PER_NAMESPACE)) this.#kept.delete(oldest);
    for (const oldest of this.#kept.keys()) if (this.#kept.size > MAX_KEPT) this.#kept.delete(oldest);
  }
}
