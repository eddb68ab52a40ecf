import { type Entry, type Landmark, rankIn } from './route.ts';

/** One owner's routes that only their patterns can tell apart, best first. Never empty. */
export type Candidates<T> = Entry<T>[];

/** The routes whose landmarks have one place and length: by the landmark's text, then by owner. */
interface Shelf<T> extends Omit<Landmark, 'text'> {
  length: number;
  byText: Map<string, Map<string, Candidates<T>>>;
}

const NO_LANDMARK: Landmark = { segment: undefined, side: 'start', text: '' };

function shelfKey({ segment, side, text }: Landmark): string {
  return `${segment} ${side} ${text.length}`;
}

/** Routes with patterns whose indexed segments are the same. Each is filed under one of its landmarks. */
export class PatternRoutes<T> {
  readonly #shelves = new Map<string, Shelf<T>>();

  get isEmpty(): boolean {
    return this.#shelves.size === 0;
  }

  add(entry: Entry<T>): void {
    // The least shared landmark tells the most: of `/r1-{id}.json` and its like, that is "r1-".
    const crowd = (landmark: Landmark) => {
      const owners = this.#ownersAt(landmark);
      return (owners?.size ?? 0) + (owners?.get(entry.owner)?.length ?? 0);
    };
    const landmark = entry.landmarks.toSorted((a, b) => crowd(a) - crowd(b))[0] ?? NO_LANDMARK;
    const { segment, side, text } = landmark;
    const shelf = this.#shelves.get(shelfKey(landmark)) ?? { segment, side, length: text.length, byText: new Map() };
    const owners = this.#ownersAt(landmark) ?? new Map<string, Candidates<T>>();
    const candidates = owners.get(entry.owner) ?? [];
    candidates.splice(rankIn(candidates, entry), 0, entry);
    owners.set(entry.owner, candidates);
    shelf.byText.set(text, owners);
    this.#shelves.set(shelfKey(landmark), shelf);
  }

  remove(entry: Entry<T>): void {
    for (const landmark of [...entry.landmarks, NO_LANDMARK]) {
      const shelf = this.#shelves.get(shelfKey(landmark));
      const owners = shelf?.byText.get(landmark.text);
      const candidates = owners?.get(entry.owner) ?? [];
      const index = rankIn(candidates, entry);
      if (!shelf || !owners || candidates[index] !== entry) continue;
      candidates.splice(index, 1);
      if (candidates.length === 0) owners.delete(entry.owner);
      if (owners.size === 0) shelf.byText.delete(landmark.text);
      if (shelf.byText.size === 0) this.#shelves.delete(shelfKey(landmark));
      return;
    }
  }

  /** Adds to `found` the routes whose landmark is in the path. */
  collect(path: { readonly path: string; segment(index: number): string }, found: Candidates<T>[]): void {
    for (const { segment, side, length, byText } of this.#shelves.values()) {
      const within = segment === undefined ? path.path : path.segment(segment);
      if (within.length < length) continue;
      const owners = byText.get(side === 'start' ? within.slice(0, length) : within.slice(-length));
      if (owners) for (const candidates of owners.values()) found.push(candidates);
    }
  }

  #ownersAt(landmark: Landmark): Map<string, Candidates<T>> | undefined {
    return this.#shelves.get(shelfKey(landmark))?.byText.get(landmark.text);
  }
}
