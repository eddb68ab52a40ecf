import { setTimeout as delay } from 'node:timers/promises';
import { ON_CLUSTER } from './target.ts';

const LIMIT_MS = ON_CLUSTER ? 90_000 : 20_000;
/** A check on a cluster takes CPU from the pods that it waits for. */
const LONGEST_PAUSE_MS = ON_CLUSTER ? 300 : 20;

/** Repeats `check` until it stops throwing. Past the time limit its last failure is the test's failure. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = LIMIT_MS): Promise<T> {
  const deadline = Date.now() + limitMs;
  for (let pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(pauseMs);
    }
  }
}
