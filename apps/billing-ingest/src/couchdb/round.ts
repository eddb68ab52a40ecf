import { errorCode, PlatformError } from '@isomer/service';
import type { PartContext } from '../parts.ts';
import { pagesOf } from '../store/pages.ts';
import { deliver, type Ends } from './deliver.ts';
import { usageIdsOf } from './ids.ts';
import { Progress } from './progress.ts';
import { countWaiting, findDue, noteOutcomes } from './retries.ts';
import { FEEDS, type Feed, READ_CHANGES } from './sources.ts';

const DOCUMENTS_PER_PAGE = 500;
/** Listed in one query. A total in use keeps moving to the end of its feed, so page by page some would never be reached. */
const CHANGES_PER_PASS = 50_000;
const RETRIES_PER_PASS = 5000;
/** With this many documents waiting, no more usage is sent. */
export const MAX_WAITING = 100_000;
/** By then a write that timed out, or whose replica died, has landed or never will. */
export const SETTLE_MS = 5 * 60_000;

export type RoundContext = Ends & Pick<PartContext, 'clock' | 'log'>;

/** A bounded share of each kind of work, so that a long backlog of one does not hold up the others. */
class Pass {
  readonly #context: RoundContext;
  readonly #progress: Progress;

  constructor(context: RoundContext, progress: Progress) {
    this.#context = context;
    this.#progress = progress;
  }

  /** Resolves to whether all has been sent. */
  async run(): Promise<boolean> {
    const { database, clock } = this.#context;
    const began = Math.floor(clock.now());
    const due = await database.read((db) => findDue(db, began, RETRIES_PER_PASS));
    for (const ids of pagesOf(due, DOCUMENTS_PER_PAGE)) await this.#send(ids);

    let isAllSent = true;
    for (const feed of FEEDS) {
      if (feed === 'usage') await this.#requireRoom();
      if (!(await this.#follow(feed, 'sent', Number.MAX_SAFE_INTEGER))) isAllSent = false;
    }
    if (!isAllSent) return false;
    await this.#progress.save((transaction) =>
      transaction.updateTable('billing_export').set({ caught_up_at: began }).execute(),
    );
    await this.#checkSettled();
    return true;
  }

  /**
   * A replica that finds a document right, or absent after a purge, writes nothing. So no conflict stops an older write
   * that is still on its way, and only a second look finds it.
   */
  async #checkSettled(): Promise<void> {
    const { clock } = this.#context;
    const { marks } = this.#progress;
    if (Math.abs(clock.now() - marks.settlingSince) < SETTLE_MS) return;
    for (const feed of FEEDS) if (!(await this.#follow(feed, 'checked', marks.settling[feed]))) return;
    Object.assign(marks, { settling: { ...marks.sent }, settlingSince: Math.floor(clock.now()) });
    await this.#progress.save();
  }

  /** Resolves to whether it came to the end. */
  async #follow(feed: Feed, mark: 'sent' | 'checked', upTo: number): Promise<boolean> {
    const positions = this.#progress.marks[mark];
    const span = { after: positions[feed], upTo, limit: CHANGES_PER_PASS };
    const changes = await this.#context.database.read((db) => READ_CHANGES[feed](db, span));
    for (const page of pagesOf(changes, DOCUMENTS_PER_PAGE)) {
      const subjects = page.map(({ subject }) => subject);
      if (feed === 'purges') for (const namespace of subjects) await this.#erase(namespace);
      // It is saved only once the page has been delivered.
      positions[feed] = page.at(-1)?.position ?? positions[feed];
      await this.#send(feed === 'purges' ? [] : subjects);
    }
    return changes.length < CHANGES_PER_PASS;
  }

  /** Only CouchDB still knows which documents a purged namespace has. Those of its next tenant stay. */
  async #erase(namespace: string): Promise<void> {
    const { from, below } = usageIdsOf(namespace);
    for (let next: string | undefined = from; next !== undefined; ) {
      const ids = await this.#context.couch.listIds(next, below, DOCUMENTS_PER_PAGE + 1);
      next = ids[DOCUMENTS_PER_PAGE];
      if (ids.length > 0) await this.#send(ids.slice(0, DOCUMENTS_PER_PAGE));
    }
  }

  async #send(ids: readonly string[]): Promise<void> {
    const setbacks = await deliver(this.#context, ids);
    const now = Math.floor(this.#context.clock.now());
    await this.#progress.save((transaction) => noteOutcomes(transaction, ids, setbacks, now));
  }

  async #requireRoom(): Promise<void> {
    const waiting = (await this.#context.database.read(countWaiting)).reduce((sum, { count }) => sum + count, 0);
    if (waiting < MAX_WAITING) return;
    throw new PlatformError('COUCHDB_REFUSING', `${waiting} documents wait for CouchDB, so no more usage is sent.`, {
      hint: 'The other problems of the export say why. It goes on once CouchDB takes them.',
    });
  }
}

/** Sends what has changed. It may be stopped anywhere, and of replicas that run it at once, one carries on. */
export async function runRound(context: RoundContext): Promise<void> {
  try {
    for (let isAllSent = false; !isAllSent; ) {
      isAllSent = await new Pass(context, await Progress.open(context, context.couch)).run();
    }
  } catch (error) {
    if (errorCode(error) !== 'EXPORT_OVERTAKEN') throw error;
  }
}
