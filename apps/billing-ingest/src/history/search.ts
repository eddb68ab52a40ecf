import type { Activation, ActivationList } from '@isomer/protocol/billing-api';
import type { CallBlock } from '@isomer/protocol/call-block';
import { lowestCallId, startOfCall } from '@isomer/protocol/call-id';
import type { BillingDatabase, Queries } from '../store/database.ts';
import { type BlockRow, blockIn } from '../usage/blocks.ts';
import { activationOf, later } from './activation.ts';
import { scanBlocks } from './scan.ts';

export type StatusFilter = Activation['outcome'] | { from: number; to: number };

export interface Search {
  namespace?: string | undefined;
  function?: string | undefined;
  trigger?: string | undefined;
  requestId?: string | undefined;
  status?: StatusFilter | undefined;
  /** Of the start: from `since`, and before `until`. */
  since: number;
  until: number;
  /** Only calls whose ids sort before it. */
  cursor?: string | undefined;
  limit: number;
}

/** What one request may read. Then it answers with what it has, and a cursor. */
const EFFORT = { passed: 100_000, blocks: 5000, records: 2_000_000 };

function matches({ status, requestId }: Search, found: Pick<Activation, 'status' | 'outcome' | 'requestId'>): boolean {
  if (requestId !== undefined && found.requestId !== requestId) return false;
  if (typeof status === 'object') return status.from <= found.status && found.status <= status.to;
  return status === undefined || status === found.outcome;
}

/** A long call is judged when all its records are in hand. Any other, at once. */
function mayMatch(search: Search, block: CallBlock, index: number): boolean {
  if (block.isRunning(index) || block.earlierMs(index) !== undefined) return true;
  const outcome = block.hasFailed(index) ? 'failed' : 'succeeded';
  return matches(search, { status: block.status(index), outcome, requestId: block.details[index]?.requestId });
}

/** The newest calls that match, of the blocks that it has been shown. */
class Newest {
  /** A call that began before this can no longer be among them. */
  floor: number;
  readonly #search: Search;
  readonly #before: string;
  readonly #found = new Map<string, Activation>();

  constructor(search: Search, before: string) {
    this.#search = search;
    this.#before = before;
    this.floor = search.since;
  }

  /** Returns how many records it has read. */
  consider(row: BlockRow): number {
    const block = blockIn(row);
    const ceiling = startOfCall(this.#before);
    for (let index = 0; index < block.length; index++) {
      const at = block.startedAt(index);
      if (at < this.floor || at > ceiling || !mayMatch(this.#search, block, index)) continue;
      const found = activationOf(row, block.at(index));
      if (found.id < this.#before) this.#found.set(found.id, later(this.#found.get(found.id), found));
    }
    return block.length;
  }

  /** One more than the limit is kept, to know that there is a next page. A running call may yet prove not to match. */
  raiseFloor(): void {
    if (this.#found.size <= this.#search.limit) return;
    const beyond = this.sorted().filter(({ outcome }) => outcome !== 'running')[this.#search.limit];
    if (!beyond) return;
    this.floor = startOfCall(beyond.id);
    for (const id of this.#found.keys()) if (startOfCall(id) < this.floor) this.#found.delete(id);
  }

  sorted(): Activation[] {
    return [...this.#found.values()]
      .filter((found) => matches(this.#search, found))
      .sort((a, b) => (a.id < b.id ? 1 : -1));
  }
}

export async function searchActivations(
  database: BillingDatabase,
  search: Search,
  effort = EFFORT,
): Promise<ActivationList> {
  const untilId = lowestCallId(search.until);
  const before = search.cursor && search.cursor < untilId ? search.cursor : untilId;
  const newestAt = startOfCall(before);
  const newest = new Newest(search, before);
  const left = { ...effort };
  const { status } = search;
  const needsFailure = status === 'failed' || (typeof status === 'object' && status.from >= 500);
  /** Resolves to an id if it gives up: every call from that one on has been seen. */
  async function scan(db: Queries): Promise<string | undefined> {
    for await (const { rows, passed, reachedAt } of scanBlocks(db, { ...search, needsFailure, newest: newestAt })) {
      for (const row of rows) {
        if (row.last_at < newest.floor) break;
        const read = newest.consider(row);
        left.records -= read;
        if (read > search.limit) newest.raiseFloor();
      }
      newest.raiseFloor();
      left.blocks -= rows.length;
      left.passed -= passed;
      if (reachedAt === undefined || reachedAt < newest.floor) break;
      const isSpent = Object.values(left).some((amount) => amount <= 0);
      if (isSpent && reachedAt + 1 < newestAt) return lowestCallId(reachedAt + 1);
    }
    return undefined;
  }
  const frontier = await database.read(scan);
  const found = newest.sorted().filter(({ id }) => frontier === undefined || id >= frontier);
  const activations = found.slice(0, search.limit);
  return { activations, next: found.length > search.limit ? activations.at(-1)?.id : frontier };
}
