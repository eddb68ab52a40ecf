/** What each holder has of something that they share. A holder is forgotten once it has nothing. */
export class Totals {
  readonly #byHolder = new Map<string, number>();
  #sum = 0;

  /** Of all holders. */
  get sum(): number {
    return this.#sum;
  }

  of(holder: string): number {
    return this.#byHolder.get(holder) ?? 0;
  }

  /** A negative amount gives back. */
  add(holder: string, amount: number): void {
    const total = this.of(holder) + amount;
    if (total > 0) this.#byHolder.set(holder, total);
    else this.#byHolder.delete(holder);
    this.#sum += amount;
  }
}
