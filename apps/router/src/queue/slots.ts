import type { InstanceAddress, LoadReport, RouterMessage } from '@isomer/protocol/link';
import { backoffDelay } from '@isomer/retry-transport';
import type { Clock } from '@isomer/service';
import type { TrunkUse } from '../upstream/connection-pool.ts';
import { preferred } from './affinity.ts';
import { Instance, leastLoaded } from './instance.ts';

export interface ExecutorChannel {
  /** When the link went down; undefined while it is up. */
  readonly downSince: number | undefined;
  /** Dropped while the link is down. */
  send(message: RouterMessage): void;
}

export interface SlotsContext {
  clock: Clock;
  executor: ExecutorChannel;
  trunkUse?: TrunkUse;
  /** Of all functions, for the metrics. */
  totals?: { hits: number; misses: number; quarantines: number };
}

/** How a call left its slot. */
export type SlotOutcome =
  | 'answered'
  /** The runtime had no free slot: other routers' calls, or an abandoned one, fill it. */
  | 'busy'
  /** The instance did not take the call, or broke the connection. */
  | 'faulty'
  /** No answer yet, and the call had this many milliseconds left. */
  | { unansweredWithMs: number };

/** Time for the executor to probe a doubted instance and answer. Without an answer the instance is used again. */
const VERDICT_MS = 3000;
const BUSY_BACKOFF = { baseMs: 4, capMs: 100 };
const FAULT_BACKOFF = { baseMs: 100, capMs: 10_000 };

/** One function's instances, and which of their slots this router's calls hold. */
export class Slots {
  readonly #functionUid: string;
  readonly #context: SlotsContext;
  readonly #onFree: () => void;
  #serving: Instance[] = [];
  /** The serving instances, and those that still run a call of ours. */
  readonly #known = new Map<string, Instance>();
  #finished = 0;
  #finishedMs = 0;

  /** `onFree` is called whenever a slot may have come free. */
  constructor(functionUid: string, context: SlotsContext, onFree: () => void) {
    this.#functionUid = functionUid;
    this.#context = context;
    this.#onFree = onFree;
  }

  get instanceCount(): number {
    return this.#serving.length;
  }

  get slotCount(): number {
    return this.#serving.reduce((sum, { address }) => sum + address.slots, 0);
  }

  /** Whether a waiting call has any instance to hope for. */
  get hasProspects(): boolean {
    return this.#serving.some((instance) => !instance.spent);
  }

  /** Holds a slot until `release`. Undefined if none is free. */
  take(affinity?: number): Instance | undefined {
    const instance = affinity === undefined ? leastLoaded(this.#serving) : preferred(this.#serving, affinity);
    if (!instance) return undefined;
    instance.running++;
    instance.spent = instance.address.onceOnly;
    return instance;
  }

  get running(): number {
    return this.#known.values().reduce((sum, instance) => sum + instance.running, 0);
  }

  release(instance: Instance, outcome: SlotOutcome, heldMs: number): void {
    instance.running--;
    instance.used = true;
    if (outcome === 'answered') {
      this.#finished++;
      this.#finishedMs += heldMs;
      instance.misses = 0;
      if (instance.paused === 'busy') this.#unpause(instance);
    } else this.#setAside(instance, outcome);

    if (instance.spent) this.#reportSpent(instance);
    if (instance.running === 0 && !this.#serving.includes(instance)) this.#letGo(instance);
    this.#onFree();
  }

  set(serving: readonly InstanceAddress[], draining: readonly string[] = []): void {
    this.#serving = serving.map(
      (address) => this.#known.get(address.id) ?? new Instance(address, this.#context.trunkUse),
    );
    for (const instance of this.#serving) {
      instance.awaitsRelease = false;
      this.#known.set(instance.address.id, instance);
    }
    for (const instanceId of draining) {
      const instance = this.#known.get(instanceId);
      if (instance) instance.awaitsRelease = true;
      else this.#context.executor.send({ type: 'released', instanceId });
    }
    const kept = new Set(this.#serving);
    for (const instance of this.#known.values()) {
      if (instance.running === 0 && !kept.has(instance)) this.#letGo(instance);
    }
    this.#onFree();
  }

  /** Another router got no answer from it. */
  doubt(instanceId: string, patienceMs: number): void {
    const instance = this.#known.get(instanceId);
    if (instance && instance.paused !== 'doubted') this.#pause(instance, 'doubted', patienceMs + VERDICT_MS);
  }

  vouch(instanceId: string): void {
    const instance = this.#known.get(instanceId);
    if (instance?.paused !== 'doubted') return;
    this.#unpause(instance);
    this.#onFree();
  }

  /** The verdicts that were asked for will not come, and warm calls must not wait for them. */
  onLinkDown(): void {
    for (const instance of this.#serving) this.vouch(instance.address.id);
  }

  /** Repeats what the executor may have missed: it would count a spent instance as free, and start no other. */
  onLinkUp(): void {
    for (const instance of this.#serving) if (instance.spent && instance.running === 0) this.#reportSpent(instance);
  }

  /** What has happened since this was last asked. */
  takeUsage(): Pick<LoadReport, 'finished' | 'finishedMs' | 'running'> {
    const running: Record<string, number> = {};
    for (const instance of this.#known.values()) {
      if (instance.used || instance.running > 0) running[instance.address.id] = instance.running;
      instance.used = false;
    }
    const usage = { finished: this.#finished, finishedMs: this.#finishedMs, running };
    this.#finished = 0;
    this.#finishedMs = 0;
    return usage;
  }

  #setAside(instance: Instance, outcome: Exclude<SlotOutcome, 'answered'>): void {
    if (outcome === 'busy') {
      instance.isContended = true;
      if (!instance.paused) this.#pause(instance, 'busy', backoffDelay(++instance.misses, BUSY_BACKOFF));
      return;
    }
    const patienceMs = outcome === 'faulty' ? 0 : outcome.unansweredWithMs;
    if (outcome === 'faulty') {
      // If the instance has died, its other connections are dead too, though we may not have heard yet.
      instance.connections.clear();
      if (this.#context.totals) this.#context.totals.quarantines++;
      this.#pause(instance, 'doubted', FAULT_BACKOFF.baseMs + backoffDelay(++instance.misses, FAULT_BACKOFF));
    } else if (this.#context.executor.downSince === undefined) {
      this.#pause(instance, 'doubted', patienceMs + VERDICT_MS);
    }
    this.#context.executor.send({
      type: 'doubt',
      functionUid: this.#functionUid,
      instanceId: instance.address.id,
      patienceMs,
    });
  }

  #pause(instance: Instance, why: NonNullable<Instance['paused']>, ms: number): void {
    instance.cancelPause?.();
    instance.paused = why;
    instance.cancelPause = this.#context.clock.after(ms, () => {
      this.#unpause(instance);
      this.#onFree();
    });
  }

  #unpause(instance: Instance): void {
    instance.cancelPause?.();
    instance.cancelPause = undefined;
    instance.paused = undefined;
  }

  #letGo(instance: Instance): void {
    const instanceId = instance.address.id;
    this.#known.delete(instanceId);
    this.#unpause(instance);
    instance.connections.clear();
    if (instance.awaitsRelease) this.#context.executor.send({ type: 'released', instanceId });
  }

  #reportSpent({ address }: Instance): void {
    this.#context.executor.send({ type: 'spent', functionUid: this.#functionUid, instanceId: address.id });
  }
}
