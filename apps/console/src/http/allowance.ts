import { refuse } from './failures.ts';

/** How much of one kind of work may be under way on a replica, for each user and for all of them. */
export class Allowance {
  readonly #what: string;
  readonly #most: { each: number; total: number };
  readonly #taken = new Map<string, number>();
  #total = 0;

  constructor(what: string, most: { each: number; total: number }) {
    this.#what = what;
    this.#most = most;
  }

  take(user: string): Disposable {
    const own = this.#taken.get(user) ?? 0;
    if (own >= this.#most.each) {
      throw refuse('BUSY', `You have ${own} ${this.#what} under way.`, 'Wait for one to end, or close some tabs.');
    }
    if (this.#total >= this.#most.total) {
      throw refuse('BUSY', `The console has ${this.#total} ${this.#what} under way.`, 'Try again in a moment.');
    }
    this.#add(user, 1);
    const taken = new DisposableStack();
    taken.defer(() => this.#add(user, -1));
    return taken;
  }

  #add(user: string, change: number): void {
    this.#total += change;
    const own = (this.#taken.get(user) ?? 0) + change;
    if (own > 0) this.#taken.set(user, own);
    else this.#taken.delete(user);
  }
}
