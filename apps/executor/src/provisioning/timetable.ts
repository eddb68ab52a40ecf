import { type FunctionSpec, parseDuration } from '@isomer/api';
import { parseSchedule, type Schedule } from '@isomer/cron';
import { describeError, errorCode } from '@isomer/service';

type Config = NonNullable<FunctionSpec['provisionedConcurrency']>;

class Window {
  readonly target: number;
  readonly #schedule: Schedule;
  readonly #durationMs: number;
  /** The first opening after `from`, which is also the first after any time between the two. */
  #known = { from: 0, opening: 0 };

  constructor(schedule: Schedule, durationMs: number, target: number) {
    this.#schedule = schedule;
    this.#durationMs = durationMs;
    this.target = target;
  }

  isOpenAt(time: number): boolean {
    return this.#openingFor(time) <= time;
  }

  /** When it may next open or close. */
  edgeAfter(time: number): number {
    const opening = this.#openingFor(time);
    return opening > time ? opening : opening + this.#durationMs;
  }

  /** The first opening that has not run out by then. */
  #openingFor(time: number): number {
    const from = time - this.#durationMs;
    if (from < this.#known.from || from >= this.#known.opening)
      this.#known = { from, opening: this.#schedule.next(from) ?? Number.POSITIVE_INFINITY };
    return this.#known.opening;
  }
}

/** A function's provisioned concurrency over time. It goes by the clock alone, so a restart loses nothing. */
export class Timetable {
  readonly base: number;
  /** Of the first window that cannot be read. The others apply. */
  readonly fault: string | undefined;
  readonly #windows: Window[] = [];

  /** `anchor` is what `@every` counts from. */
  constructor({ target, windows }: Config, anchor: number) {
    this.base = target;
    for (const { name, start, duration, target } of windows ?? []) {
      try {
        const durationMs = parseDuration(duration) ?? 0;
        this.#windows.push(new Window(parseSchedule(start, { anchor }), durationMs, target));
      } catch (error) {
        if (errorCode(error) !== 'INVALID_CRON') throw error;
        this.fault ??= `Window "${name}" never opens: ${describeError(error)}`;
      }
    }
  }

  /** The highest of the open windows replaces the base, even if it is lower. */
  targetAt(time: number): number {
    const open = this.#windows.filter((window) => window.isOpenAt(time));
    return open.length > 0 ? Math.max(...open.map(({ target }) => target)) : this.base;
  }

  /** The highest target at either end of the span, and at each window's first edge within it. */
  peakBetween(from: number, to: number): number {
    const edges = this.#windows.map((window) => window.edgeAfter(from)).filter((edge) => edge < to);
    return Math.max(...[...new Set([from, ...edges, to])].map((time) => this.targetAt(time)));
  }

  /** Infinite if the target never changes. */
  edgeAfter(time: number): number {
    return Math.min(...this.#windows.map((window) => window.edgeAfter(time)));
  }
}
