import { randomUUID } from 'node:crypto';
import { PlatformError } from '@isomer/service';
import { z } from 'zod';
import type { PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';
import type { Couch } from './couch.ts';
import { FEEDS, type Feed } from './sources.ts';

export type Positions = Record<Feed, number>;

/** How far each feed has come. */
export interface Marks {
  sent: Positions;
  /** What had been sent at `settlingSince`, and is to be compared once more. */
  settling: Positions;
  settlingSince: number;
  checked: Positions;
}

/** Written once, so that a round which outlives its database cannot make the next one look familiar. */
const IDENTITY = 'isomer-export';
/** A copy of `sent`, which goes back in time if CouchDB is restored. */
const CHECKPOINT = 'isomer-export-checkpoint';

const identity = z.object({ target: z.uuid() });
const checkpoint = identity.extend({ sent: z.record(z.enum(FEEDS), z.int().nonnegative()) });

const START: Positions = { purges: 0, invoices: 0, usage: 0 };

const earlierOf = (a: Positions, b: Positions) =>
  Object.fromEntries(FEEDS.map((feed) => [feed, Math.min(a[feed], b[feed])])) as Positions;

export const readExport = (db: Queries) => db.selectFrom('billing_export').selectAll().executeTakeFirst();

/** The id of this very database, which one made anew under its name does not have. */
async function identify(couch: Couch): Promise<string> {
  const found = await couch.readLocal(IDENTITY, identity);
  if (found) return found.target;
  await couch.createIfMissing();
  const target = randomUUID();
  await couch.writeLocal(IDENTITY, { target });
  return target;
}

type Context = Pick<PartContext, 'database' | 'clock' | 'log'>;

/** Kept in the billing database, so that it is restored together with what it counts. */
export class Progress {
  marks: Marks;
  readonly #context: Context;
  readonly #couch: Couch;
  readonly #target: string;
  /** As the table has them. */
  #saved: string;
  /** `sent`, as the checkpoint has it. */
  #copied = START;

  static async open(context: Context, couch: Couch): Promise<Progress> {
    const { database, clock, log } = context;
    const target = await identify(couch);
    const known = await database.read(readExport);
    if (known?.target === target) {
      const progress = new Progress(context, couch, target, known.marks);
      const copy = await couch.readLocal(CHECKPOINT, checkpoint);
      if (copy?.target === target) progress.#copied = copy.sent;
      progress.#rewind(progress.#copied);
      return progress;
    }
    const now = Math.floor(clock.now());
    const marks = JSON.stringify({ sent: START, settling: START, settlingSince: now, checked: START } satisfies Marks);
    await database.write(async (transaction) => {
      await transaction.deleteFrom('billing_export').execute();
      await transaction.deleteFrom('billing_export_retries').execute();
      await transaction.insertInto('billing_export').values({ id: 1, target, marks, caught_up_at: now }).execute();
    });
    log.info('exporting all usage and invoices to a CouchDB database that is new to us');
    return new Progress(context, couch, target, marks);
  }

  private constructor(context: Context, couch: Couch, target: string, marks: string) {
    this.#context = context;
    this.#couch = couch;
    this.#target = target;
    this.#saved = marks;
    this.marks = JSON.parse(marks);
  }

  /** Stores the marks, and does `work` with them. Throws EXPORT_OVERTAKEN if another replica has moved them. */
  async save(work?: (transaction: Queries) => Promise<unknown>): Promise<void> {
    const marks = JSON.stringify(this.marks);
    const sent = { ...this.marks.sent };
    if (FEEDS.some((feed) => sent[feed] !== this.#copied[feed])) {
      await this.#couch.writeLocal(CHECKPOINT, { target: this.#target, sent });
      this.#copied = sent;
    }
    await this.#context.database.write(async (transaction) => {
      const updated = await transaction
        .updateTable('billing_export')
        .set({ marks })
        .where('target', '=', this.#target)
        .where('marks', '=', this.#saved)
        .returning('id')
        .execute();
      if (updated.length === 0) throw new PlatformError('EXPORT_OVERTAKEN', 'Another replica is exporting.');
      await work?.(transaction);
    });
    this.#saved = marks;
  }

  #rewind(to: Positions): void {
    for (const mark of ['sent', 'settling', 'checked'] as const) this.marks[mark] = earlierOf(this.marks[mark], to);
  }
}
