import type { CallMeasures } from '@isomer/protocol/billing-api';
import type { CallBlock } from '@isomer/protocol/call-block';

/** Each bucket of durations is a tenth wider than the last, so its middle is within 5% of all that it holds. */
const LOG_GROWTH = Math.log(1.1);
/** Enough for the longest wait and run that a record can hold. */
const BUCKETS = 242;

const bucketOf = (ms: number) => (ms === 0 ? 0 : 1 + Math.round(Math.log(ms) / LOG_GROWTH));
const middleOf = (bucket: number) => (bucket === 0 ? 0 : Math.round(Math.exp((bucket - 1) * LOG_GROWTH)));

/** Sums over any number of calls, in a fixed size but for the counts by function. */
export class Measures {
  readonly byFunction = new Map<string, { calls: number; errors: number }>();
  readonly #durations = new Float64Array(BUCKETS);
  #calls = 0;
  #errors = 0;
  #coldStarts = 0;
  #longestMs = 0;

  /** With `name`, the calls also count for that function. */
  add(block: CallBlock, name: string | undefined): void {
    const [calls, errors] = [this.#calls, this.#errors];
    for (let index = 0; index < block.length; index++) {
      // A long call has several records, and only its last is not running.
      if (block.isRunning(index)) continue;
      const ms = block.waitMs(index) + block.runMs(index);
      this.#calls++;
      if (block.hasFailed(index)) this.#errors++;
      if (block.isCold(index)) this.#coldStarts++;
      this.#longestMs = Math.max(this.#longestMs, ms);
      this.#countDurations(bucketOf(ms), 1);
    }
    if (name !== undefined) this.#countFor(name, this.#calls - calls, this.#errors - errors);
  }

  merge(other: Measures): void {
    this.#calls += other.#calls;
    this.#errors += other.#errors;
    this.#coldStarts += other.#coldStarts;
    this.#longestMs = Math.max(this.#longestMs, other.#longestMs);
    for (const [bucket, count] of other.#durations.entries()) this.#countDurations(bucket, count);
    for (const [name, { calls, errors }] of other.byFunction) this.#countFor(name, calls, errors);
  }

  read(): CallMeasures {
    const counts = { calls: this.#calls, errors: this.#errors, coldStarts: this.#coldStarts };
    return { ...counts, p50Ms: this.#percentile(50), p95Ms: this.#percentile(95), p99Ms: this.#percentile(99) };
  }

  #percentile(percent: number): number | null {
    if (this.#calls === 0) return null;
    let left = Math.ceil((this.#calls * percent) / 100);
    if (left === this.#calls) return this.#longestMs;
    const bucket = this.#durations.findIndex((count) => {
      left -= count;
      return left <= 0;
    });
    return Math.min(middleOf(bucket), this.#longestMs);
  }

  #countDurations(bucket: number, count: number): void {
    this.#durations[bucket] = (this.#durations[bucket] ?? 0) + count;
  }

  #countFor(name: string, calls: number, errors: number): void {
    if (calls === 0) return;
    const before = this.byFunction.get(name) ?? { calls: 0, errors: 0 };
    this.byFunction.set(name, { calls: before.calls + calls, errors: before.errors + errors });
  }
}
