import type { Limits } from '../limits.ts';

/** An object as it is stored. Labels are kept apart so that a selector need not parse the whole. */
export interface Row {
  /** `namespace/name`, with an empty namespace for a cluster-scoped kind. */
  key: string;
  labels: string;
  json: string;
}

/** A creation has no `before`, and a deletion has no `after`. */
export interface Change {
  revision: number;
  key: string;
  before: Row | undefined;
  after: Row | undefined;
}

type Bounds = Pick<Limits, 'historyChanges' | 'historyBytes'>;

function sizeOf({ before, after }: Change): number {
  return (before?.json.length ?? 0) + (after?.json.length ?? 0);
}

/** The latest changes to one kind. Watches read it at their own pace, so none needs a buffer. */
export class History {
  readonly #bounds: Bounds;
  readonly #changes: Change[] = [];
  readonly #listeners = new Set<() => void>();
  #bytes = 0;
  #forgottenUpTo: number;

  constructor(forgottenUpTo: number, bounds: Bounds) {
    this.#forgottenUpTo = forgottenUpTo;
    this.#bounds = bounds;
  }

  append(change: Change): void {
    this.#changes.push(change);
    this.#bytes += sizeOf(change);
    while (this.#changes.length > this.#bounds.historyChanges || this.#bytes > this.#bounds.historyBytes) {
      const oldest = this.#changes.shift();
      if (!oldest) break;
      this.#bytes -= sizeOf(oldest);
      this.#forgottenUpTo = oldest.revision;
    }
    for (const listener of this.#listeners) listener();
  }

  /** Whether every change after `revision` is still here. */
  covers(revision: number): boolean {
    return revision >= this.#forgottenUpTo;
  }

  after(revision: number, count = Number.POSITIVE_INFINITY): Change[] {
    const start = this.#changes.findLastIndex((change) => change.revision <= revision) + 1;
    return this.#changes.slice(start, start + count);
  }

  /** Returns the function that unsubscribes. */
  onAppend(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
