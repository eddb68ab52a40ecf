import { openStore, type Store, type StoreOptions } from '@isomer/statestore';
import { keysWorkload } from './keys.ts';
import { logWorkload } from './log.ts';
import { queueWorkload } from './queue.ts';
import { monotonicMs, type Workload } from './workload.ts';

export type Kind = 'key' | 'quota' | 'log' | 'queue';

export const WORKLOADS: Record<Kind, Workload<unknown, { op: string }, unknown>> = {
  key: keysWorkload(1),
  quota: keysWorkload(4, 2),
  log: logWorkload,
  queue: queueWorkload,
};

/** The store's time is the history's, so the model can tell whether a lease had run out. */
export function openOnHistoryTime({ driver, dsn }: StoreOptions, aheadMs = 0): Store {
  const clock = {
    now: () => Math.floor(monotonicMs()) + aheadMs,
    after(ms: number, callback: () => void) {
      const timer = setTimeout(callback, ms);
      return () => clearTimeout(timer);
    },
  };
  return openStore({ driver, dsn, clock, sweepMs: 100 });
}
