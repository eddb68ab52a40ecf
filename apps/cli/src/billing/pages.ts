/** The most that billing gives at once. */
const PAGE_SIZE = 1000;
/** A search that finds little still ends. It is twice what `MAX_ITEMS` takes in full pages. */
export const MAX_PAGES = 200;
export const MAX_ITEMS = 100_000;

export interface Page<T> {
  items: T[];
  /** Where to go on, if there may be more. */
  next?: string | undefined;
}

/** Follows `next` until there are `limit` items, or no more, or `MAX_PAGES` have been read. */
export async function readPages<T>(
  readPage: (size: number, cursor: string | undefined) => Promise<Page<T>>,
  limit: number,
  start?: string,
): Promise<Page<T>> {
  const items: T[] = [];
  let next = start;
  for (let pages = 0; pages < MAX_PAGES && items.length < limit; pages++) {
    const page = await readPage(Math.min(limit - items.length, PAGE_SIZE), next);
    items.push(...page.items);
    next = page.next;
    if (!next) break;
  }
  return { items, next };
}
