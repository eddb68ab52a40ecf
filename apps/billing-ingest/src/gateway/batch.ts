import type { Entry, ReadEntry } from './entry.ts';
import { bad, type IgnoredBecause, judge, type Payer, type Terms, type Verdict } from './judge.ts';
import { BatchKeys } from './keys.ts';
import { salvage } from './salvage.ts';

export interface Call {
  key: string;
  entry: Entry;
  payer: Payer;
}

export interface Reject {
  /** Its key, if it has one. */
  id: string;
  entry: Entry;
  verdict: Extract<Verdict, { kind: 'bad' }>;
}

/** Of a batch. It costs several tries at parsing each. */
const MAX_SALVAGED = 1000;

const UNREADABLE = bad(
  'unreadable',
  'It is not a whole JSON object of at most 8 MiB. Replay it with the whole entry, or discard it.',
);

/** The entries of one body, sorted by what is to become of them. */
export class Batch {
  readonly calls: Call[] = [];
  readonly rejects: Reject[] = [];
  readonly ignored = new Map<IgnoredBecause, number>();
  readonly now: number;
  size = 0;
  readonly #read: ReadEntry;
  readonly #terms: Terms;
  readonly #keys: BatchKeys;

  constructor(read: ReadEntry, terms: Terms, now: number) {
    this.#read = read;
    this.#terms = terms;
    this.#keys = new BatchKeys(terms.isIsomer);
    this.now = now;
  }

  add(text: string, object: Record<string, unknown> | undefined): void {
    this.size++;
    if (!object) {
      const entry = this.#read(this.rejects.length < MAX_SALVAGED ? salvage(text) : {});
      this.rejects.push({ id: this.#keys.ofText(text), entry, verdict: UNREADABLE });
      return;
    }
    const entry = this.#read(object);
    const verdict = judge(entry, this.#terms, this.now);
    if (verdict.kind === 'ignored') this.ignored.set(verdict.because, (this.ignored.get(verdict.because) ?? 0) + 1);
    else if (verdict.kind === 'call') this.calls.push({ key: this.#keys.of(entry), entry, payer: verdict.payer });
    else this.rejects.push({ id: entry.problem ? this.#keys.ofText(text) : this.#keys.of(entry), entry, verdict });
  }
}
