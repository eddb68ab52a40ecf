import { parseDuration, type Workflow } from '@isomer/api';

/** The operator's bounds leave this long to read a result. */
const SPARED_MS = 60_000;
/** Of the namespace's limit, so that there is room for new runs. */
export const KEPT_SHARE = 0.8;

export interface FinishedRun {
  name: string;
  workflow: string;
  finishedAt: number;
  bytes: number;
}

export interface Retention {
  of(workflow: string): Workflow['spec']['historyRetention'];
  /** For a workflow that says nothing of its own. */
  defaultCount: number;
  maxRuns: number;
  maxBytes: number;
  unfinishedBytes: number;
}

/**
 * Those of one namespace's finished runs that are to be deleted. At the namespace's bounds, the workflow that has the
 * most loses its oldest, so a busy one does not push out the few runs of another.
 */
export function expiredAmong<T extends FinishedRun>(runs: readonly T[], now: number, retention: Retention): T[] {
  const newestFirst = runs.toSorted((a, b) => b.finishedAt - a.finishedAt || (a.name < b.name ? 1 : -1));
  const isSpared = (run: T) => now - run.finishedAt < SPARED_MS;
  const shareOf = (count: number, bytes: number) =>
    Math.max(count / retention.maxRuns, bytes / (retention.maxBytes * KEPT_SHARE));
  const expired: T[] = [];
  const kept: { run: T; share: number }[] = [];
  for (const [workflow, own] of Map.groupBy(newestFirst, (run) => run.workflow)) {
    const { maxCount, maxAge = '' } = retention.of(workflow) ?? {};
    const maxMs = parseDuration(maxAge);
    const hasOwnRule = maxCount !== undefined || maxMs !== undefined;
    let bytes = 0;
    for (const [newer, run] of own.entries()) {
      const isPast = hasOwnRule
        ? newer >= (maxCount ?? own.length) || now - run.finishedAt > (maxMs ?? Number.POSITIVE_INFINITY)
        : newer >= retention.defaultCount && !isSpared(run);
      bytes += run.bytes;
      if (isPast) expired.push(run);
      else kept.push({ run, share: shareOf(newer + 1, bytes) });
    }
  }
  let bytes = retention.unfinishedBytes;
  for (const [before, { run }] of kept.sort((a, b) => a.share - b.share).entries()) {
    bytes += run.bytes;
    if (shareOf(before + 1, bytes) > 1 && !isSpared(run)) expired.push(run);
  }
  return expired.sort((a, b) => b.finishedAt - a.finishedAt);
}
