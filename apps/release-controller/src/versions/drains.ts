import { type Clock, describeError, type Logger } from '@isomer/service';
import type { HasPendingCalls } from '../routers.ts';

/** The calls that were queued, and then those that they queued for their destinations. */
const ROUNDS = 2;

interface Drain {
  since: number;
  round: number;
}

export interface DrainsDeps {
  hasPendingCalls: HasPendingCalls;
  clock: Clock;
  log: Logger;
}

/**
 * A queued call may name a version, or a destination that does, after all objects have ceased to. Reading every call
 * would cost too much, so a version outwaits all those of its namespace that are older than its last reference. A
 * controller that restarts only waits again.
 */
export class Drains {
  readonly #deps: DrainsDeps;
  /** By namespace, and then by the version's UID. */
  readonly #waiting = new Map<string, Map<string, Drain>>();

  constructor(deps: DrainsDeps) {
    this.#deps = deps;
  }

  /** `uids` are all of the namespace's deleted versions that nothing refers to. Resolves to those that may go. */
  async drained(namespace: string, uids: readonly string[], signal: AbortSignal): Promise<Set<string>> {
    const { clock, log } = this.#deps;
    const [before, fresh] = [this.#waiting.get(namespace), { since: clock.now(), round: 1 }];
    const waiting = new Map(uids.map((uid) => [uid, before?.get(uid) ?? fresh]));
    const drained = new Set<string>();
    try {
      for (const drain of new Set(waiting.values())) {
        if (!(await this.#isOver(namespace, drain, drain === fresh, signal))) continue;
        for (const [uid, its] of waiting) if (its === drain) drained.add(uid);
      }
    } catch (error) {
      signal.throwIfAborted();
      log.warn(
        { namespace, reason: describeError(error) },
        'deleted versions stay until a router tells of queued calls',
      );
    }
    if (waiting.size > 0) this.#waiting.set(namespace, waiting);
    else this.#waiting.delete(namespace);
    return drained;
  }

  async #isOver(namespace: string, drain: Drain, isNew: boolean, signal: AbortSignal): Promise<boolean> {
    const { hasPendingCalls, clock } = this.#deps;
    const ageMs = isNew ? 0 : Math.max(0, Math.floor(clock.now() - drain.since));
    if (await hasPendingCalls(namespace, ageMs, signal)) return false;
    if (isNew || drain.round === ROUNDS) return true;
    Object.assign(drain, { since: clock.now(), round: drain.round + 1 });
    return this.#isOver(namespace, drain, true, signal);
  }
}
