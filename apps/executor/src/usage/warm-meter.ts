import { DEFAULT_MEMORY_MB, type UsageRecorder, type WarmRecord } from '@isomer/protocol/usage';
import type { Clock } from '@isomer/service';
import type { ReadyPool } from '../drivers/driver.ts';
import type { FleetBase } from '../fleet/fleet-base.ts';
import { enforcedMemoryMb } from '../revisions/revision.ts';

export const SAMPLE_MS = 1000;
/**
 * A longer time between samples is not counted: the process or its machine was stalled, and another executor may have
 * led meanwhile. A leader gives up 5 s before a rival can take over.
 */
export const MAX_GAP_MS = 4000;
const MINUTE_MS = 60_000;

export type Kept = Pick<WarmRecord, 'namespace' | 'function' | 'memoryMb'> & { instances: number };

/** What is ready because settings say so. Instances beyond that only linger after their calls, and are free. */
export function* keptWarm(fleets: Iterable<FleetBase>, pools: Iterable<ReadyPool>): Iterable<Kept> {
  for (const { fn, roster, keeps } of fleets) {
    if (keeps === 0) continue;
    const { namespace, name } = fn.metadata;
    // A shared pod counts once, as its pool.
    const own = roster.members('serving').filter(({ instance }) => !instance.isShared);
    const sizes = own.map(({ revision }) => enforcedMemoryMb(revision) ?? DEFAULT_MEMORY_MB).sort((a, b) => a - b);
    for (const memoryMb of sizes.slice(0, keeps)) yield { namespace, function: name, memoryMb, instances: 1 };
  }
  for (const { template, ready } of pools) {
    const { namespace, name } = template.environment.metadata;
    const memoryMb = enforcedMemoryMb(template) ?? DEFAULT_MEMORY_MB;
    if (ready > 0) yield { namespace, function: `pool:${name}`, memoryMb, instances: ready };
  }
}

/** Counts kept instances by sampling. An instance must be there at both ends of a second for that second to count. */
export class WarmMeter {
  readonly #census: () => Iterable<Kept>;
  readonly #usage: Pick<UsageRecorder, 'warm'>;
  readonly #clock: Clock;
  /** This minute's records so far. */
  readonly #records = new Map<string, WarmRecord>();
  #last: { at: number; kept: Map<string, Kept> };
  #cancel: (() => void) | undefined;

  constructor(census: () => Iterable<Kept>, usage: Pick<UsageRecorder, 'warm'>, clock: Clock) {
    this.#census = census;
    this.#usage = usage;
    this.#clock = clock;
    this.#last = this.#look();
    this.#schedule();
  }

  /** Counts up to this moment, and no further. */
  stop(): void {
    if (!this.#cancel) return;
    this.#cancel();
    this.#cancel = undefined;
    this.#sample();
    this.#flush();
  }

  #schedule(): void {
    this.#cancel = this.#clock.after(SAMPLE_MS, () => {
      this.#sample();
      this.#schedule();
    });
  }

  #look(): { at: number; kept: Map<string, Kept> } {
    const kept = new Map<string, Kept>();
    for (const each of this.#census()) {
      const key = `${each.namespace}/${each.function}/${each.memoryMb}`;
      kept.set(key, { ...each, instances: each.instances + (kept.get(key)?.instances ?? 0) });
    }
    return { at: Math.floor(this.#clock.now()), kept };
  }

  #sample(): void {
    const [before, after] = [this.#last, this.#look()];
    this.#last = after;
    if (after.at < before.at || after.at - before.at > MAX_GAP_MS) return this.#flush();
    for (let from = before.at; from < after.at; ) {
      const minuteEnd = (Math.floor(from / MINUTE_MS) + 1) * MINUTE_MS;
      const to = Math.min(after.at, minuteEnd);
      for (const [key, { instances, ...whose }] of after.kept) {
        const throughout = Math.min(instances, before.kept.get(key)?.instances ?? 0);
        if (throughout === 0) continue;
        const record = this.#records.get(key) ?? { ...whose, at: from, instanceMs: 0 };
        record.instanceMs += throughout * (to - from);
        this.#records.set(key, record);
      }
      if (to === minuteEnd) this.#flush();
      from = to;
    }
  }

  #flush(): void {
    for (const record of this.#records.values()) this.#usage.warm(record);
    this.#records.clear();
  }
}
