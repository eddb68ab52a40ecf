const NONE: readonly never[] = [];

/** Lists by key, each with its lowest `order` first. No two items of a list may have the same order. */
export class OrderedGroups<Item extends { order: string }> {
  readonly #lists = new Map<string, Item[]>();

  get isEmpty(): boolean {
    return this.#lists.size === 0;
  }

  get(key: string): readonly Item[] {
    return this.#lists.get(key) ?? NONE;
  }

  add(key: string, item: Item): void {
    const list = this.#lists.get(key) ?? [];
    list.splice(placeOf(list, item), 0, item);
    this.#lists.set(key, list);
  }

  delete(key: string, item: Item): void {
    const list = this.#lists.get(key) ?? [];
    const place = placeOf(list, item);
    if (list[place] === item) list.splice(place, 1);
    if (list.length === 0) this.#lists.delete(key);
  }
}

function placeOf<Item extends { order: string }>(list: readonly Item[], { order }: Item): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((list[middle] as Item).order < order) low = middle + 1;
    else high = middle;
  }
  return low;
}
