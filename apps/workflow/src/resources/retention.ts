import { parseDuration, type Workflow } from '@isomer/api';

/** The operator's bounds leave this long to read a result. */
const SPARED_MS = 60_000;
/** Of the namespace's limit, so that there is room for new runs. */
const KEPT_SHARE = 0.8;

export interface FinishedRun {
  name: string;
  workflow: string;
  finishedAt: number;
  bytes: number;
}

export interface Retention {
  of(workflow: string): Workflow['spec']['historyRetention'];
  maxRuns: number;
  maxBytes: number;
  unfinishedBytes: number;
}

/** Those of one namespace's finished runs that are to be deleted. */
export function expiredAmong<T extends FinishedRun>(runs: readonly T[], now: number, retention: Retention): T[] {
  const newestFirst = runs.toSorted((a, b) => b.finishedAt - a.finishedAt || (a.name < b.name ? 1 : -1));
  const ranks = new Map<string, number>();
  const total = { runs: 0, bytes: retention.unfinishedBytes };
  return newestFirst.filter(({ workflow, finishedAt, bytes }) => {
    const { maxCount = Number.POSITIVE_INFINITY, maxAge = '' } = retention.of(workflow) ?? {};
    const rank = (ranks.get(workflow) ?? 0) + 1;
    ranks.set(workflow, rank);
    const age = now - finishedAt;
    if (rank > maxCount || age > (parseDuration(maxAge) ?? Number.POSITIVE_INFINITY)) return true;
    total.runs++;
    total.bytes += bytes;
    return age >= SPARED_MS && (total.runs > retention.maxRuns || total.bytes > retention.maxBytes * KEPT_SHARE);
  });
}
