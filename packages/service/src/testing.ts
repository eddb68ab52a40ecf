import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import { type Clock, sleepOn } from './clock.ts';

const PATIENCE_MS = 20_000;

/** A clock that moves only when a test says so. */
export class ManualClock implements Clock {
  #now: number;
  readonly #timers = new Set<{ at: number; callback: () => void }>();

  constructor(start = Date.UTC(2026, 0, 1)) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.#now + ms, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return sleepOn(this, ms, signal);
  }

  /** Fires the timers that fall due, in order, and lets promises settle after each. */
  async advance(ms: number): Promise<void> {
    const until = this.#now + ms;
    for (;;) {
      await nextTurn();
      const [next] = [...this.#timers].sort((a, b) => a.at - b.at);
      if (!next || next.at > until) break;
      this.#timers.delete(next);
      this.#now = Math.max(this.#now, next.at);
      next.callback();
    }
    this.#now = until;
  }

  /** Lets time pass in steps until `check` holds. Requests take real time, so each step gives them a moment. */
  async advanceUntil<T>(check: () => T | Promise<T>, stepMs: number): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await delay(1)) {
      try {
        return await check();
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.advance(stepMs);
      }
    }
  }
}

/** Repeats `check` until it stops throwing. Past the time limit its last failure is the test's failure. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(20);
    }
  }
}

/** For work that ends only as time passes: `until` repeats its check while it moves the clock. */
export async function finishing<T>(work: Promise<T>, until: (check: () => void) => Promise<unknown>): Promise<T> {
  let hasEnded = false;
  void Promise.allSettled([work]).then(() => {
    hasEnded = true;
  });
  await until(() => {
    if (!hasEnded) throw new Error('The work has not ended.');
  });
  return work;
}
