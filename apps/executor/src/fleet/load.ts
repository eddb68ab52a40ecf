import type { LoadReport } from '@isomer/protocol/link';
import type { TraceContext } from '@isomer/service/tracing';

/** One function's calls, summed over what each router last reported. */
export class Load {
  /** Calls that have ended, ever, and how long they held their slots. */
  finished = 0;
  finishedMs = 0;
  readonly #reports = new Map<object, LoadReport>();

  get waiting(): number {
    return this.#sum((report) => report.waiting);
  }

  get longestWaitMs(): number {
    return Math.max(0, ...this.#reports.values().map((report) => report.longestWaitMs));
  }

  /** Those that had calls waiting when they last reported. */
  get waitingRouters(): object[] {
    return [...this.#reports].filter(([, { waiting }]) => waiting > 0).map(([router]) => router);
  }

  /** One wait for each router that traces and has calls waiting. */
  get waitingTraces(): TraceContext[] {
    return [...this.#reports.values()].flatMap(({ waiting, trace }) => (waiting > 0 && trace ? [trace] : []));
  }

  runningOn(instanceId: string): number {
    return this.#sum((report) => report.running[instanceId] ?? 0);
  }

  record(router: object, report: LoadReport): void {
    this.finished += report.finished;
    this.finishedMs += report.finishedMs;
    this.#reports.set(router, report);
  }

  forget(router: object): void {
    this.#reports.delete(router);
  }

  /** The routers are about to fail their waiting calls. */
  clearWaiting(): void {
    for (const [router, report] of this.#reports)
      this.#reports.set(router, { ...report, waiting: 0, longestWaitMs: 0 });
  }

  #sum(part: (report: LoadReport) => number): number {
    return this.#reports.values().reduce((sum, report) => sum + part(report), 0);
  }
}
