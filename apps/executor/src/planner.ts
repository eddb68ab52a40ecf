import type { Environment, Stored } from '@isomer/api';
import type { Clock, Logger } from '@isomer/service';
import { deal } from './deal.ts';
import type { InstanceDriver, Pool } from './drivers/driver.ts';
import type { Capacity } from './fleet/capacity.ts';
import type { FleetBase } from './fleet/fleet-base.ts';
import { planPools } from './pool-plan.ts';
import { limitAutoscalers, shrinkTo } from './tenants/allotment.ts';
import type { TenantLimits } from './tenants/limits.ts';
import { isActive, type Standings } from './tenants/namespaces.ts';

export interface PlannerDeps {
  driver: InstanceDriver;
  standings: Standings;
  limits: TenantLimits;
  capacity: Capacity;
  clock: Clock;
  log: Logger;
  /** For how long a tenant keeps its spares without a call. 0 is for ever. */
  idleMs: number;
  environmentsIn(namespace: string): Stored<Environment>[];
  fleetsIn(namespace: string): FleetBase[];
}

/** A plan looks at every function of its namespace, so a burst of changes to them shares one. */
export const PLAN_DELAY_MS = 100;
/** Long enough for a start to have taken its spare, and too short for the pool to have launched another. */
export const USAGE_DELAY_MS = 25;

const isSame = (a: readonly Pool[], b: readonly Pool[]) =>
  a.length === b.length && a.every(({ template, size }, at) => template === b[at]?.template && size === b[at].size);

/** Divides each namespace's instances among its functions, autoscalers and pools. A quiet namespace costs nothing. */
export class Planner {
  readonly #deps: PlannerDeps;
  readonly #pools = new Map<string, Pool[]>();
  readonly #due = new Set<string>();
  /** Of the tenants whose pools may shrink. `cancel` is absent once they have. */
  readonly #activity = new Map<string, { lastCallAt: number; cancel?: (() => void) | undefined }>();
  #next: { at: number; cancel(): void } | undefined;
  #phase: 'new' | 'starting' | 'running' | 'stopped' = 'new';

  constructor(deps: PlannerDeps) {
    this.#deps = deps;
  }

  /** Instances that outlived the last executor must be counted before the first plan. */
  start(): void {
    this.#phase = 'starting';
    this.#schedule(this.#deps.driver.outlivesExecutor ? PLAN_DELAY_MS : 0);
  }

  stop(): void {
    this.#phase = 'stopped';
    this.#next?.cancel();
    for (const { cancel } of this.#activity.values()) cancel?.();
  }

  plan(namespace: string, withinMs = 0): void {
    this.#due.add(namespace);
    if (this.#phase === 'running') this.#schedule(withinMs);
  }

  pools(): Pool[] {
    return [...this.#pools.values()].flat();
  }

  /** A router has told of calls in the namespace. */
  noteCall(namespace: string): void {
    if (!this.#mayIdle(namespace)) return;
    const cancel = this.#activity.get(namespace)?.cancel;
    this.#activity.set(namespace, { lastCallAt: this.#deps.clock.now(), cancel });
    if (!cancel) this.plan(namespace, PLAN_DELAY_MS);
  }

  #schedule(ms: number): void {
    const { clock } = this.#deps;
    const at = clock.now() + ms;
    if (this.#next && this.#next.at <= at) return;
    this.#next?.cancel();
    this.#next = { at, cancel: clock.after(ms, () => this.#run()) };
  }

  #run(): void {
    let hasChanged = this.#phase === 'starting';
    const due = [...this.#due];
    this.#phase = 'running';
    this.#next = undefined;
    this.#due.clear();
    for (const namespace of due) {
      try {
        const pools = this.#planOne(namespace);
        hasChanged ||= !isSame(pools, this.#pools.get(namespace) ?? []);
        if (pools.length > 0) this.#pools.set(namespace, pools);
        else this.#pools.delete(namespace);
      } catch (err) {
        this.#deps.log.error({ err, namespace }, 'cannot plan the pools of a namespace');
      }
    }
    if (hasChanged) this.#deps.driver.setPools(this.pools());
  }

  #planOne(namespace: string): Pool[] {
    const { driver, standings, limits, capacity, environmentsIn, fleetsIn } = this.#deps;
    const isIdle = this.#watchIdleness(namespace);
    if (!isActive(standings, namespace)) return [];
    const fleets = fleetsIn(namespace);
    const limit = limits.instances(namespace);
    if (limit) shrinkTo(limit.most, fleets);
    const free = capacity.freeIn(namespace);
    if (limit) limitAutoscalers(free, fleets);
    const resolutions = fleets.map(({ resolution }) => resolution);
    const wanted = planPools(environmentsIn(namespace), resolutions, driver, limits.termsOf(namespace)).filter(
      ({ template }) => !limits.excessMemory(namespace, template),
    );
    const spares = isIdle ? 0 : Math.min(free, limits.spares(namespace) ?? free);
    const sizes = deal(
      wanted.map(({ size }) => size),
      spares,
    );
    return wanted.map(({ template }, index) => ({ template, size: sizes[index] ?? 0 }));
  }

  #mayIdle(namespace: string): boolean {
    return this.#deps.idleMs > 0 && this.#deps.standings.tenantOf(namespace)?.isTrusted === false;
  }

  /** Returns whether the tenant is idle. If it is not, it is planned again when it may have become so. */
  #watchIdleness(namespace: string): boolean {
    const { standings, driver, clock, idleMs } = this.#deps;
    const known = this.#activity.get(namespace);
    known?.cancel?.();
    this.#activity.delete(namespace);
    if (!this.#mayIdle(namespace)) return false;
    // A restart must neither fill the pools of every idle tenant, nor empty those of the others.
    const createdAt = Date.parse(standings.tenantOf(namespace)?.createdAt ?? '') || 0;
    const lastCallAt = known?.lastCallAt ?? (driver.hasSpares?.(namespace) ? clock.now() : createdAt);
    const leftMs = lastCallAt + idleMs - clock.now();
    const cancel = leftMs > 0 ? clock.after(leftMs, () => this.plan(namespace)) : undefined;
    this.#activity.set(namespace, { lastCallAt, cancel });
    return leftMs <= 0;
  }
}
