export interface Pressure {
  serving: number;
  starting: number;
  slots: number;
  waiting: number;
  longestWaitMs: number;
  /** Calls that have ended, ever. */
  finished: number;
}

/** A call that waits less than this is served sooner by a slot coming free than by a new instance. */
const PATIENCE_MS = 50;
/** How long to watch a queue that is moving before judging its speed. */
const SAMPLE_MS = 250;
/** Fewer calls than this in a sample say nothing about speed. */
const MIN_SAMPLE_CALLS = 20;
/** A step that did not raise throughput by this factor has met another limit, such as the CPU. */
const WORTHWHILE_GAIN = 1.15;
const FIRST_HOLD_MS = 5000;
const MAX_HOLD_MS = 300_000;

/**
 * Decides when calls that keep waiting should get more instances. It is handed the time, and only returns a number.
 *
 * - Nothing finishes (10 calls of 5 s on 1 slot): grow fourfold, 1 → 4 → 10.
 * - Calls finish, but not fast enough: double, for as long as each step raises throughput.
 * - The last step did not (500 clients on 2 busy cores): hold, then try one more, less and less often.
 */
export class Growth {
  #sample: { since: number; finished: number } | undefined;
  #lastStep: { at: number; callsPerMs: number; holdMs: number } | undefined;

  instancesToAdd(now: number, pressure: Pressure): number {
    const { serving, starting, slots, waiting, longestWaitMs, finished } = pressure;
    if (waiting === 0) this.#lastStep = undefined;
    if (waiting === 0 || starting > 0) {
      this.#sample = undefined;
      return 0;
    }
    this.#sample ??= { since: now, finished };
    const elapsed = now - this.#sample.since;
    const calls = finished - this.#sample.finished;
    const stalled = calls === 0 && !this.#lastStep;
    if (elapsed < (stalled ? PATIENCE_MS : SAMPLE_MS)) return 0;

    this.#sample = { since: now, finished };
    if (longestWaitMs < PATIENCE_MS) return 0;
    const step = stalled ? 3 * serving : this.#stepFor(now, serving, calls, elapsed);
    return Math.min(step, Math.ceil(waiting / slots));
  }

  #stepFor(now: number, serving: number, calls: number, elapsed: number): number {
    const last = this.#lastStep;
    const callsPerMs = calls / elapsed;
    if (calls < MIN_SAMPLE_CALLS) {
      this.#lastStep = undefined;
      return serving;
    }
    if (!last || (last.holdMs === 0 && callsPerMs >= last.callsPerMs * WORTHWHILE_GAIN)) {
      this.#lastStep = { at: now, callsPerMs, holdMs: 0 };
      return serving;
    }
    // Once held, growth resumes in full only if throughput has clearly moved, either way: the work has changed.
    if (last.holdMs > 0 && (callsPerMs > 2 * last.callsPerMs || callsPerMs < last.callsPerMs / 4)) {
      this.#lastStep = undefined;
      return 0;
    }
    if (last.holdMs > 0 && now - last.at < last.holdMs) return 0;
    this.#lastStep = { at: now, callsPerMs, holdMs: Math.min(MAX_HOLD_MS, 2 * last.holdMs || FIRST_HOLD_MS) };
    return last.holdMs === 0 ? 0 : 1;
  }
}
