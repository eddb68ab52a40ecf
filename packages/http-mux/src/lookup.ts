import { Budget } from './budget.ts';
import type { Candidates } from './pattern-routes.ts';
import type { PlainRoutes } from './plain-routes.ts';
import { type Entry, type Matched, outranks, type Params } from './route.ts';

/** The state of one `match`. The index offers it routes, one class of precedence at a time. */
export class Lookup<T> {
  readonly method: string;
  readonly path: string;
  /** The owners whose patterns were cut short. */
  overBudget: Set<string> | undefined;
  #best: Entry<T> | undefined;
  #params: Params | undefined;
  #pathIsKnown = false;
  #candidates: Candidates<T>[] | undefined;
  #tried: Candidates<T>[] | undefined;
  #budget: Budget | undefined;
  #segments: string[] | undefined;

  constructor(method: string, path: string) {
    this.method = method;
    this.path = path;
  }

  segment(index: number): string {
    this.#segments ??= this.path.split('/');
    return this.#segments[index] ?? '';
  }

  /** Routes that match the path. */
  offer(routes: PlainRoutes<T>): void {
    this.#pathIsKnown = true;
    const entry = routes.bestFor(this.method);
    if (entry && outranks(entry, this.#best)) this.#best = entry;
  }

  /** Where to put routes that match if their patterns do. */
  get candidates(): Candidates<T>[] {
    this.#candidates ??= [];
    return this.#candidates;
  }

  /** The best of what has been offered. Patterns run last, and only those that could still win. */
  decide(): Matched<T> | undefined {
    if (this.#candidates) {
      const lists = this.#candidates.filter(([first]) => first && outranks(first, this.#best));
      lists.sort(([a], [b]) => (a && outranks(a, b) ? -1 : 1));
      for (const list of lists) this.#tryPatterns(list, true);
      this.#tried = this.#tried?.concat(lists) ?? lists;
      this.#candidates = undefined;
    }
    const best = this.#best;
    if (!best) return undefined;
    if (!best.pattern && best.slots.length === 0) return best.result;
    return { status: 'matched', value: best.result.value, params: this.#params ?? readSlots(best, this.path) };
  }

  /** Once no class has a winner: whether some route would have taken the path with another method. */
  matchesOtherMethod(): boolean {
    if (this.#pathIsKnown) return true;
    for (const list of this.#tried ?? []) {
      this.#tryPatterns(list, false);
      if (this.#best) return true;
    }
    return false;
  }

  #tryPatterns(list: Candidates<T>, withMethod: boolean): void {
    const first = list[0];
    if (!first || !outranks(first, this.#best)) return;
    this.#budget ??= new Budget(this.path.length);
    const finished = this.#budget.spend(first.owner, (meter) => {
      for (const entry of list) {
        if (!outranks(entry, this.#best) || --meter.steps < 0) return;
        if ((entry.methods?.includes(this.method) ?? true) !== withMethod) continue;
        const params = entry.pattern?.match(this.path, meter);
        if (!params) continue;
        this.#best = entry;
        this.#params = params;
      }
    });
    if (!finished) this.overBudget = (this.overBudget ?? new Set<string>()).add(first.owner);
  }
}

function readSlots<T>({ slots }: Entry<T>, path: string): Params {
  const params: Params = Object.create(null);
  let start = 0;
  let index = 0;
  for (const { name, segment } of slots) {
    for (; index < segment; index++) start = path.indexOf('/', start) + 1;
    const end = path.indexOf('/', start);
    params[name] = end === -1 ? path.slice(start) : path.slice(start, end);
  }
  return params;
}
