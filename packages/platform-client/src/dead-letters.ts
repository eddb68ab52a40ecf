import { type DeadLetter, type DeadLetterPage, DLQ_PATHS } from '@isomer/protocol/async-calls';
import { jsonBody } from './billing.ts';
import { askRouter } from './durable.ts';
import type { Platform } from './platform.ts';

export type LetterSelection = { function?: string | undefined; queue?: string | undefined };

/** The most that the router gives at once. */
const PAGE_SIZE = 1000;

export async function readLetters(platform: Platform, selection: LetterSelection, limit = Number.POSITIVE_INFINITY) {
  const letters: DeadLetter[] = [];
  let token: string | undefined;
  do {
    const query = { ...selection, limit: Math.min(limit - letters.length, PAGE_SIZE), token };
    const page = await askRouter<DeadLetterPage>(platform, { path: DLQ_PATHS.list, query });
    letters.push(...(page.messages ?? []));
    token = page.nextToken;
  } while (token && letters.length < limit);
  return letters;
}

export async function redriveEach(
  platform: Platform,
  selection: LetterSelection,
  ids: readonly string[],
): Promise<number> {
  let total = 0;
  for (let at = 0; at < ids.length; at += PAGE_SIZE) {
    const { count } = await askRouter<{ count: number }>(platform, {
      method: 'POST',
      path: DLQ_PATHS.redrive,
      query: selection,
      ...jsonBody({ ids: ids.slice(at, at + PAGE_SIZE) }),
    });
    total += count;
  }
  return total;
}
