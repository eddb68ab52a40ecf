import { backoffDelay } from '@isomer/retry-transport';
import { Problem } from '../problem.ts';

/** An instance that has run this long did not crash for having been started. */
const STEADY_MS = 10_000;
const RESTART_BACKOFF = { baseMs: 1000, capMs: 60_000, random: () => 1 };
const CRASHES_TO_REPORT = 3;

/** Slows the restarts of instances that load and then end, which `MinScale` would otherwise repeat without pause. */
export class CrashLoop {
  #crashes = 0;
  #restartAt = 0;
  #cause = '';

  record(cause: string, startedAt: number, now: number): void {
    if (now - startedAt >= STEADY_MS) return;
    this.#crashes = this.#isOver(startedAt) ? 1 : this.#crashes + 1;
    this.#restartAt = now + (this.#crashes > 1 ? backoffDelay(this.#crashes - 1, RESTART_BACKOFF) : 0);
    this.#cause = cause;
  }

  mayRestart(now: number): boolean {
    return now >= this.#restartAt;
  }

  problem(now: number): Problem | undefined {
    if (this.#crashes < CRASHES_TO_REPORT || this.#isOver(now)) return undefined;
    return new Problem(
      'CrashLoop',
      `Instances keep ending soon after they load. The last ${this.#cause}. See its log.`,
    );
  }

  #isOver(now: number): boolean {
    return now > this.#restartAt + STEADY_MS;
  }
}
