export interface Pressure {
  serving: number;
  starting: number;
  slots: number;
  waiting: number;
  longestWaitMs: number;
  /** Calls that have ended, ever, and how long they held their slots. */
  finished: number;
  finishedMs: number;
}

/** A call that waits less than this is served sooner by a slot coming free than by a new instance. */
const PATIENCE_MS = 50;
const MAX_STALL_PATIENCE_MS = 500;
/** How long to watch a moving queue. One of quick calls is watched longer: new instances speed up as they warm. */
const SAMPLE_MS = 250;
const QUICK_CALL_MS = 10;
const LONG_SAMPLE_MS = 1000;
/** If twice the instances make each call this much slower, they are sharing something, such as the CPU. */
const CONTENTION = 4 / 3;
const FIRST_HOLD_MS = 10_000;
const MAX_HOLD_MS = 300_000;

interface Step {
  at: number;
  /** How long calls took before it, and just after it if it did not help. */
  callMsBefore: number;
  callMsAfter?: number;
  holdMs: number;
}

/**
 * Decides when calls that keep waiting should get more instances. It is handed the time, and only returns a number.
 *
 * - Nothing finishes (10 calls of 5 s on 1 slot): grow fourfold, 1 → 4 → 10.
 * - Calls finish, but not fast enough: double, for as long as calls take no longer for it.
 * - They do take longer (500 clients on 2 busy cores): hold, and add a quarter less and less often.
 */
export class Growth {
  #sample: { since: number; finished: number; finishedMs: number } | undefined;
  /** Both are of the present spell of waiting only. */
  #callMs: number | undefined;
  #lastStep: Step | undefined;

  instancesToAdd(now: number, pressure: Pressure): number {
    const { serving, starting, slots, waiting, longestWaitMs, finished, finishedMs } = pressure;
    if (waiting === 0) {
      this.#callMs = undefined;
      this.#lastStep = undefined;
    }
    if (waiting === 0 || starting > 0) {
      this.#sample = undefined;
      return 0;
    }
    this.#sample ??= { since: now, finished, finishedMs };
    const calls = finished - this.#sample.finished;
    if (calls > 0) this.#callMs = (finishedMs - this.#sample.finishedMs) / calls;
    if (now - this.#sample.since < this.#sampleMs(serving, calls)) return 0;

    this.#sample = { since: now, finished, finishedMs };
    if (longestWaitMs < PATIENCE_MS) return 0;
    const callMs = this.#callMs;
    const step = callMs === undefined ? 3 * serving : calls === 0 ? serving : this.#stepFor(now, serving, callMs);
    return Math.min(step, Math.ceil(waiting / slots));
  }

  #sampleMs(serving: number, calls: number): number {
    if (this.#callMs === undefined) return Math.min(PATIENCE_MS * serving, MAX_STALL_PATIENCE_MS);
    if (calls === 0) return Math.max(LONG_SAMPLE_MS, 4 * this.#callMs);
    return this.#callMs < QUICK_CALL_MS ? LONG_SAMPLE_MS : SAMPLE_MS;
  }

  #stepFor(now: number, serving: number, callMs: number): number {
    const last = this.#lastStep;
    // Calls that have slowed down again with no step to blame are waiting on something else.
    const workChanged = callMs > 3 * (last?.callMsAfter ?? Number.POSITIVE_INFINITY);
    if (!last || workChanged || callMs <= CONTENTION * last.callMsBefore) {
      this.#lastStep = { at: now, callMsBefore: callMs, holdMs: FIRST_HOLD_MS };
      return serving;
    }
    last.callMsAfter ??= callMs;
    if (now - last.at < last.holdMs) return 0;
    this.#lastStep = { at: now, callMsBefore: last.callMsBefore, holdMs: Math.min(2 * last.holdMs, MAX_HOLD_MS) };
    return Math.ceil(serving / 4);
  }
}
