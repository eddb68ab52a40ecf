import { setTimeout as delay } from 'node:timers/promises';

const PAUSE_MS = 250;

/** Repeats `attempt` until it stops throwing. At the limit it rejects with the last failure, and at the signal at once. */
export async function persist<T>(
  { limitMs = Number.POSITIVE_INFINITY, signal }: { limitMs?: number; signal: AbortSignal },
  attempt: () => T | Promise<T>,
): Promise<T> {
  for (const deadline = Date.now() + limitMs; ; await delay(PAUSE_MS, undefined, { signal })) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function insist(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new Error(complaint);
}
