import { functionSettings } from '@isomer/api';
import type { Runnable } from '@isomer/protocol/versions';
import type { Clock } from '@isomer/service';
import type { ExecutorSettings } from '../settings.ts';
import { Timetable } from './timetable.ts';

/** What a function's `provisionedConcurrency` asks for at one moment. */
export interface Provision {
  /** The spec's, outside any window. */
  base: number;
  /** The timetable's for now. */
  asked: number;
  /** That, within the platform's cap and the function's `concurrency`. */
  target: number;
  /** The instances to keep: more than the target just before it rises. */
  instances: number;
  /** The most of them that start at once, so that a pool is left for other functions' cold calls. */
  atOnce: number;
  fault: string | undefined;
}

export type ProvisionSettings = Pick<
  ExecutorSettings,
  'EXECUTOR_PROVISIONED_MAX' | 'EXECUTOR_PROVISIONED_STARTING' | 'EXECUTOR_PROVISIONED_AHEAD_SECONDS'
>;

export interface ProvisionerDeps {
  settings: ProvisionSettings;
  /** Time alone has changed what the function is to have. */
  onChange(key: string, provision: Provision, before: Provision): void;
  clock: Clock;
}

/** A timetable is looked at no more often than the first, however close its edges. The second catches a clock that is set. */
const REVIEW_MS = { least: 1000, most: 10_000 };

interface Entry {
  fn: Runnable;
  timetable: Timetable;
  provision: Provision;
  cancel?: () => void;
}

/** Follows each function's timetable. A function without windows needs no timer. */
export class Provisioner {
  readonly #deps: ProvisionerDeps;
  readonly #entries = new Map<string, Entry>();

  constructor(deps: ProvisionerDeps) {
    this.#deps = deps;
  }

  /** Returns what the function is to have now. `undefined` forgets it. */
  set(key: string, fn: Runnable | undefined): Provision | undefined {
    this.#entries.get(key)?.cancel?.();
    this.#entries.delete(key);
    const config = fn?.spec.provisionedConcurrency;
    if (!fn || !config || functionSettings(fn).executorType !== 'poolmgr') return undefined;
    const timetable = new Timetable(config, Date.parse(fn.metadata.creationTimestamp));
    const entry = { fn, timetable, provision: this.#provisionOf(fn, timetable) };
    this.#entries.set(key, entry);
    this.#schedule(key, entry);
    return entry.provision;
  }

  stop(): void {
    for (const { cancel } of this.#entries.values()) cancel?.();
    this.#entries.clear();
  }

  get #aheadMs(): number {
    return this.#deps.settings.EXECUTOR_PROVISIONED_AHEAD_SECONDS * 1000;
  }

  #provisionOf(fn: Runnable, timetable: Timetable): Provision {
    const { settings, clock } = this.#deps;
    const now = clock.now();
    const cap = Math.min(settings.EXECUTOR_PROVISIONED_MAX, functionSettings(fn).concurrency);
    const asked = timetable.targetAt(now);
    return {
      base: timetable.base,
      asked,
      target: Math.min(cap, asked),
      instances: Math.min(cap, timetable.peakBetween(now, now + this.#aheadMs)),
      atOnce: settings.EXECUTOR_PROVISIONED_STARTING,
      fault: timetable.fault,
    };
  }

  #schedule(key: string, entry: Entry): void {
    const { clock } = this.#deps;
    const now = clock.now();
    const edgeInMs = (from: number) => entry.timetable.edgeAfter(from) - from;
    const inMs = Math.min(edgeInMs(now), edgeInMs(now + this.#aheadMs));
    if (inMs === Number.POSITIVE_INFINITY) return;
    const delayMs = Math.min(Math.max(inMs, REVIEW_MS.least), REVIEW_MS.most);
    entry.cancel = clock.after(delayMs, () => this.#review(key, entry));
  }

  #review(key: string, entry: Entry): void {
    const [before, now] = [entry.provision, this.#provisionOf(entry.fn, entry.timetable)];
    entry.provision = now;
    this.#schedule(key, entry);
    if (now.asked !== before.asked || now.instances !== before.instances) this.#deps.onChange(key, now, before);
  }
}
