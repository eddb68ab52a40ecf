import { backoffDelay } from '@isomer/retry-transport';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { deal } from '../../deal.ts';
import type { Template } from '../../revisions/revision.ts';
import type { Pool, ReadyPool } from '../driver.ts';
import type { RuntimeProcess } from './runtime-process.ts';

export interface SparePoolsOptions {
  launch(template: Template): RuntimeProcess;
  /** Of all pools together. A function whose pool is empty still starts, only slower. */
  maxSpares: number;
  clock: Clock;
  log: Logger;
}

interface PoolState extends Pool {
  spares: RuntimeProcess[];
  failures: number;
  /** Set while the pool waits before it launches again. */
  cancelRest: (() => void) | undefined;
}

/** A launch takes a core for a moment, so it gives way to the call that took the spare. */
const REFILL_DELAY_MS = 50;
const LAUNCHES_AT_ONCE = 2;
const FAILURE_BACKOFF = { baseMs: 500, capMs: 60_000 };

/** Namespaces take turns too, so that having many pools wins none of them more. Pools that get none are left out. */
function shareOut(wanted: readonly Pool[], maxSpares: number): Map<string, Pool> {
  const groups = [...Map.groupBy(wanted, ({ template }) => template.environment.metadata.namespace).values()];
  const sizesOf = (pools: Pool[]) => pools.map(({ size }) => size);
  const totals = groups.map((pools) => sizesOf(pools).reduce((sum, size) => sum + size));
  const shares = deal(totals, maxSpares).flatMap((total, group) => {
    const pools = groups[group] ?? [];
    const sizes = deal(sizesOf(pools), total);
    return pools.map(({ template }, index) => ({ template, size: sizes[index] ?? 0 }));
  });
  return new Map(shares.filter(({ size }) => size > 0).map((pool) => [pool.template.key, pool]));
}

/** Keeps runtimes started and waiting for a function. */
export class SparePools {
  readonly #options: SparePoolsOptions;
  readonly #pools = new Map<string, PoolState>();

  constructor(options: SparePoolsOptions) {
    this.#options = options;
  }

  all(): RuntimeProcess[] {
    return [...this.#pools.values()].flatMap(({ spares }) => spares);
  }

  ready(): ReadyPool[] {
    return [...this.#pools.values()].map(({ template, spares }) => ({
      template,
      ready: spares.filter(({ port }) => port !== 0).length,
    }));
  }

  set(wanted: readonly Pool[]): void {
    const shares = shareOut(wanted, this.#options.maxSpares);
    for (const [key, share] of shares) {
      if (!this.#pools.has(key)) this.#pools.set(key, { ...share, spares: [], failures: 0, cancelRest: undefined });
    }
    for (const [key, pool] of this.#pools) {
      pool.size = shares.get(key)?.size ?? 0;
      for (const surplus of pool.spares.splice(pool.size)) surplus.stop(0);
      if (pool.size > 0) continue;
      pool.cancelRest?.();
      this.#pools.delete(key);
    }
    this.#fill();
  }

  /** A spare that listens if there is one; otherwise the one that will soonest. */
  take(template: Template): RuntimeProcess {
    const pool = this.#pools.get(template.key);
    const index = Math.max(0, pool?.spares.findIndex(({ port }) => port !== 0) ?? 0);
    const [spare] = pool?.spares.splice(index, 1) ?? [];
    if (pool && !pool.cancelRest) this.#rest(pool, REFILL_DELAY_MS);
    return spare ?? this.#options.launch(template);
  }

  #rest(pool: PoolState, ms: number): void {
    pool.cancelRest?.();
    pool.cancelRest = this.#options.clock.after(ms, () => {
      pool.cancelRest = undefined;
      this.#fill();
    });
  }

  #fill(): void {
    for (;;) {
      if (this.all().filter(({ port }) => port === 0).length >= LAUNCHES_AT_ONCE) return;
      const short = [...this.#pools.values()].filter((pool) => !pool.cancelRest && pool.spares.length < pool.size);
      const [emptiest] = short.sort((a, b) => a.spares.length - b.spares.length);
      if (!emptiest) return;
      try {
        this.#add(emptiest, this.#options.launch(emptiest.template));
      } catch (error) {
        this.#failed(emptiest, describeError(error));
      }
    }
  }

  #add(pool: PoolState, spare: RuntimeProcess): void {
    pool.spares.push(spare);
    spare.listening.then(
      () => {
        pool.failures = 0;
        this.#fill();
      },
      () => {}, // `ended` tells the same.
    );
    void spare.ended.then((cause) => {
      const index = pool.spares.indexOf(spare);
      if (index < 0) return;
      pool.spares.splice(index, 1);
      this.#failed(pool, [`it ${cause}`, ...spare.lastErrors].join('\n'));
      this.#fill();
    });
  }

  #failed(pool: PoolState, cause: string): void {
    const { name, namespace } = pool.template.environment.metadata;
    this.#options.log.warn({ environment: `${namespace}/${name}`, cause }, 'a spare instance was lost');
    this.#rest(pool, REFILL_DELAY_MS + backoffDelay(++pool.failures, FAILURE_BACKOFF));
  }
}
