import { type Reconcile, WorkQueue, type WorkQueueOptions } from '@isomer/controller';
import type { Clock } from '@isomer/service';

const SHORTEST_PAUSE_MS = 100;

/**
 * A queue that tries a failed key again after no longer than it has been failing. A WorkQueue doubles its pause with each
 * failed attempt, also one that a watch event started, so ten events during a short fault would cost up to a minute.
 */
export function promptQueue(work: Reconcile, options: WorkQueueOptions & { clock: Clock }): WorkQueue {
  const { clock } = options;
  const failingSince = new Map<string, number>();
  const queue = new WorkQueue(async (key, signal) => {
    try {
      const result = await work(key, signal);
      failingSince.delete(key);
      return result;
    } catch (error) {
      const since = failingSince.get(key) ?? clock.now();
      failingSince.set(key, since);
      // Of this and the queue's own pause, the shorter counts.
      queue.addAfter(key, Math.max(SHORTEST_PAUSE_MS, clock.now() - since));
      throw error;
    }
  }, options);
  return queue;
}
