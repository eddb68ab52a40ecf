import { randomUUID } from 'node:crypto';
import type { RouteCounts } from '@isomer/protocol/route-counts';
import { CLIENT_DISCONNECT, type Failure } from '../failures.ts';
import type { Target } from './function-table.ts';

/** A trigger that has called more than this starts afresh, under a new epoch. */
const MAX_TALLIED_TARGETS = 256;

/** A caller that leaves sooner has changed its mind. One that leaves later may have given up on code that hangs. */
export const GAVE_UP_AFTER_MS = 1000;

/** Whether other code would have met the same end: a tenant's quota, a slow sender, a platform that is down. */
function isNoFaultOfCode({ component, reason, limit }: Failure): boolean {
  if (limit) return limit !== 'memoryPerFunction';
  return component === 'router' || reason === 'executor_unavailable';
}

/** How the calls through one HTTPTrigger have ended on this router. It outlasts changes to the trigger. */
export class RouteTally {
  #epoch = randomUUID();
  readonly #targets = new Map<string, { calls: number; errors: number }>();

  /** `failure` is given if the platform ended the call, even after a good status had been sent. */
  count({ resource }: Target, status: number, failure: Failure | undefined, tookMs: number): void {
    if (failure ? isNoFaultOfCode(failure) : status === CLIENT_DISCONNECT && tookMs < GAVE_UP_AFTER_MS) return;
    const name = resource.version?.name ?? resource.metadata.name;
    const counts = this.#targets.get(name) ?? this.#add(name);
    counts.calls++;
    if (failure || status >= 400) counts.errors++;
  }

  read(): RouteCounts {
    return { epoch: this.#epoch, targets: Object.fromEntries(this.#targets) };
  }

  #add(name: string) {
    if (this.#targets.size >= MAX_TALLIED_TARGETS) {
      this.#targets.clear();
      this.#epoch = randomUUID();
    }
    const counts = { calls: 0, errors: 0 };
    this.#targets.set(name, counts);
    return counts;
  }
}
