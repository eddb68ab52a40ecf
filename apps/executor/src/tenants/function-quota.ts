import { type FissionFunction, objectKey, type Stored } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { overQuota, type Problem } from '../problem.ts';
import type { Standings } from './namespaces.ts';

export interface FunctionQuotaDeps {
  standings: Standings;
  functionsIn(namespace: string): Stored<FissionFunction>[];
  /** The function has come within the quota, or fallen beyond it. */
  onChange(functionKey: string): void;
}

const wasRefused = (fn: FissionFunction) => findCondition(fn.status?.conditions, 'Ready')?.reason === 'QuotaExceeded';

/** Says which functions `quotas.functions` has room for: the oldest. */
export class FunctionQuota {
  readonly #deps: FunctionQuotaDeps;
  /** By namespace, of those that have this quota: the UIDs of the functions within it. */
  readonly #admitted = new Map<string, Set<string>>();
  readonly #outdated = new Set<string>();

  constructor(deps: FunctionQuotaDeps) {
    this.#deps = deps;
  }

  /** After a function has come or gone, or the tenant has changed. A burst of these shares one `review`. */
  invalidate(namespace: string): void {
    if (this.#admitted.has(namespace) || this.#quotaOf(namespace) !== undefined) this.#outdated.add(namespace);
  }

  review(namespace: string): void {
    if (!this.#outdated.delete(namespace)) return;
    const quota = this.#quotaOf(namespace);
    if (quota === undefined) return void this.#admitted.delete(namespace);
    const before = this.#admitted.get(namespace);
    // Creation times are whole seconds. Within one, a function that has its place keeps it, across a restart too.
    const ranked = this.#deps.functionsIn(namespace).map((fn) => {
      const { creationTimestamp, name, uid } = fn.metadata;
      const hasPlace = before ? before.has(uid) : !wasRefused(fn);
      return { fn, rank: `${creationTimestamp} ${hasPlace ? 0 : 1} ${name}` };
    });
    ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
    const admitted = new Set(ranked.slice(0, quota).map(({ fn }) => fn.metadata.uid));
    this.#admitted.set(namespace, admitted);
    for (const { fn } of ranked) {
      if (before && before.has(fn.metadata.uid) !== admitted.has(fn.metadata.uid)) this.#deps.onChange(objectKey(fn));
    }
  }

  /** As of the last `review`. */
  problemOf({ metadata: { namespace, uid } }: Stored<FissionFunction>): Problem | undefined {
    if (this.#admitted.get(namespace)?.has(uid) ?? true) return undefined;
    const message = `Namespace "${namespace}" has more functions than its quota "functions" allows (${this.#quotaOf(namespace)}), and this is one of the newest. It starts when there is room: delete another, or ask for a higher quota.`;
    return overQuota('functions', message);
  }

  #quotaOf(namespace: string): number | undefined {
    return this.#deps.standings.tenantOf(namespace)?.quotas.functions;
  }
}
