import { Distribution, type Labels, methodLabel, OTHER, statusClass } from '@isomer/service';

/** Of one function or version. Its further calls are counted only by the class of their status. */
export const MAX_CALL_SERIES = 100;

/** Prometheus's defaults end at 10 s, which a percentile of slower calls would then show. */
const CALL_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

export interface CallEntry {
  labels: Labels;
  isError: boolean;
  times: Distribution;
}

/** One function's calls on one route pattern, by method and status. They are collected at scrape time. */
export class CallSeries {
  readonly entries: CallEntry[] = [];
  readonly #pattern: string;
  readonly #counts: CallCounts;
  readonly #byMethod = new Map<string, Map<number, Distribution>>();

  constructor(pattern: string, counts: CallCounts) {
    this.#pattern = pattern;
    this.#counts = counts;
  }

  observe(method: string, status: number, secondsToHead: number): void {
    (this.#byMethod.get(method)?.get(status) ?? this.#add(methodLabel(method), status)).observe(secondsToHead);
  }

  #add(method: string, status: number): Distribution {
    const byStatus = this.#byMethod.get(method) ?? new Map<number, Distribution>();
    const known = byStatus.get(status);
    if (known) return known;
    const times = new Distribution(CALL_SECONDS);
    // A call may outlast its route, and must then take no room.
    if (this.#counts.byPattern.get(this.#pattern) !== this) return times;
    if (this.#counts.size >= MAX_CALL_SERIES) return this.#counts.sharedFor(status);
    this.#counts.size++;
    this.#byMethod.set(method, byStatus.set(status, times));
    this.entries.push({ labels: { path: this.#pattern, method, code: String(status) }, isError: status >= 400, times });
    return times;
  }
}

/** All of one function's calls. Callers choose the method, and the function its routes and statuses. */
export class CallCounts {
  readonly byPattern = new Map<string, CallSeries>();
  size = 0;
  #shared: Map<string, CallEntry> | undefined;

  on(pattern: string): CallSeries {
    let series = this.byPattern.get(pattern);
    if (!series) {
      series = new CallSeries(pattern, this);
      this.byPattern.set(pattern, series);
    }
    return series;
  }

  delete(pattern: string): void {
    this.size -= this.byPattern.get(pattern)?.entries.length ?? 0;
    this.byPattern.delete(pattern);
  }

  sharedFor(status: number): Distribution {
    const code = statusClass(status);
    this.#shared ??= new Map();
    const entry = this.#shared.get(code) ?? {
      labels: { path: OTHER, method: 'OTHER', code },
      isError: status >= 400,
      times: new Distribution(CALL_SECONDS),
    };
    this.#shared.set(code, entry);
    return entry.times;
  }

  entries(): CallEntry[] {
    return [...this.byPattern.values().flatMap(({ entries }) => entries), ...(this.#shared?.values() ?? [])];
  }
}
