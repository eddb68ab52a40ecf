import type { InstanceAddress, RouterMessage } from '@isomer/protocol/link';
import { backoffDelay } from '@isomer/retry-transport';
import type { Clock } from '@isomer/service';
import { type Failure, failures } from '../failures.ts';
import { Instance, leastLoaded } from './instance.ts';
import { type Waiter, WaitingLine, type WaitingRoom } from './waiting-line.ts';

export interface ExecutorChannel {
  /** When the link went down; undefined while it is up. */
  readonly downSince: number | undefined;
  /** Dropped while the link is down. */
  send(message: RouterMessage): void;
}

export interface QueueContext {
  clock: Clock;
  executor: ExecutorChannel;
  room: WaitingRoom;
  maxWaitingPerFunction: number;
  /** How long a call with no instance waits for an executor that is away. */
  executorPatienceMs: number;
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

const REPORT_WHILE_WAITING_MS = 25;
const REPORT_WHILE_RUNNING_MS = 250;
/** Time for the executor to probe a doubted instance and answer. Without an answer the instance is used again. */
const VERDICT_MS = 3000;
const BUSY_BACKOFF = { baseMs: 4, capMs: 100 };
const FAULT_BACKOFF = { baseMs: 100, capMs: 10_000 };

/** One function's waiting calls and its instances' slots. A call takes whichever slot frees first. */
export class FunctionQueue {
  /** How long a call may wait for a slot. */
  maxWaitMs = 0;
  readonly #functionUid: string;
  readonly #context: QueueContext;
  readonly #line: WaitingLine;
  #serving: Instance[] = [];
  /** The serving instances, and those that still run a call of ours. */
  readonly #known = new Map<string, Instance>();
  #finished = 0;
  #finishedMs = 0;
  #dispatching = false;
  #closedWith: Failure | undefined;
  #report: { inMs: number; cancel(): void } | undefined;

  constructor(functionUid: string, context: QueueContext) {
    this.#functionUid = functionUid;
    this.#context = context;
    this.#line = new WaitingLine(context.room);
  }

  get waiting(): number {
    return this.#line.length;
  }

  get running(): number {
    return this.#known.values().reduce((sum, instance) => sum + instance.running, 0);
  }

  get instanceCount(): number {
    return this.#serving.length;
  }

  admit(waiter: Waiter): void {
    const instance = this.#line.length === 0 ? leastLoaded(this.#serving) : undefined;
    if (instance) return this.#seat(waiter, instance);
    if (this.#closedWith) return waiter.onNoSlot(this.#closedWith);

    const { clock, room, maxWaitingPerFunction } = this.#context;
    // The first call of each function always gets in, so that floods on some cannot shut out the rest.
    if (this.#line.length >= maxWaitingPerFunction || (room.free <= 0 && this.#line.length > 0)) {
      return waiter.onNoSlot(failures.capacityExceeded(`${this.#line.length} calls are already waiting.`));
    }
    waiter.waitingSince = clock.now();
    this.#line.append(waiter);
    this.#askForInstances();
  }

  /** Queues a call again that an instance did not start. */
  readmit(waiter: Waiter): void {
    if (this.#closedWith) return waiter.onNoSlot(this.#closedWith);
    waiter.waitingSince ??= this.#context.clock.now();
    this.#line.restore(waiter);
    this.#dispatch();
    this.#askForInstances();
  }

  withdraw(waiter: Waiter): void {
    this.#line.remove(waiter);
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
    this.#dispatch();
  }

  setInstances(serving: readonly InstanceAddress[], draining: readonly string[] = []): void {
    this.#serving = serving.map((address) => this.#known.get(address.id) ?? new Instance(address));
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
    this.#dispatch();
  }

  vouch(instanceId: string): void {
    const instance = this.#known.get(instanceId);
    if (instance?.paused !== 'doubted') return;
    this.#unpause(instance);
    this.#dispatch();
  }

  /** The verdicts that were asked for will not come, and warm calls must not wait for them. */
  onLinkDown(): void {
    for (const instance of this.#serving) this.vouch(instance.address.id);
  }

  /** Repeats what the executor may have missed: it would count a spent instance as free, and start no other. */
  onLinkUp(): void {
    for (const instance of this.#serving) if (instance.spent && instance.running === 0) this.#reportSpent(instance);
  }

  /** Running calls go on. Those that are waiting fail, as do any that are still on their way here. */
  close(failure: Failure): void {
    this.#closedWith = failure;
    this.setInstances([]);
    this.failWaiting(failure);
  }

  /** Fails the waiting calls, unless there is an instance that they can go on waiting for. */
  failWaiting(failure: Failure): void {
    if (this.#serving.some((instance) => !instance.spent)) return;
    for (let waiter = this.#line.first; waiter; waiter = this.#line.first) this.#turnAway(waiter, failure);
  }

  #seat(waiter: Waiter, instance: Instance): void {
    instance.running++;
    instance.spent = instance.address.onceOnly;
    if (!this.#report) this.#reportIn(REPORT_WHILE_RUNNING_MS);
    waiter.onSlot(instance);
  }

  #turnAway(waiter: Waiter, failure: Failure): void {
    this.#line.remove(waiter);
    waiter.onNoSlot(failure);
  }

  #dispatch(): void {
    // A seated call may give its slot straight back; the loop below then carries on instead of a deeper one.
    if (this.#dispatching) return;
    this.#dispatching = true;
    try {
      for (let waiter = this.#line.first; waiter; waiter = this.#line.first) {
        const instance = leastLoaded(this.#serving);
        if (!instance) return;
        this.#line.remove(waiter);
        this.#seat(waiter, instance);
      }
    } finally {
      this.#dispatching = false;
    }
  }

  #setAside(instance: Instance, outcome: Exclude<SlotOutcome, 'answered'>): void {
    if (outcome === 'busy') {
      if (!instance.paused) this.#pause(instance, 'busy', backoffDelay(++instance.misses, BUSY_BACKOFF));
      return;
    }
    const patienceMs = outcome === 'faulty' ? 0 : outcome.unansweredWithMs;
    if (outcome === 'faulty') {
      // If the instance has died, its other connections are dead too, though we may not have heard yet.
      instance.connections.clear();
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
      this.#dispatch();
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

  #askForInstances(): void {
    if (this.#line.length === 1 && this.#serving.every((instance) => instance.spent)) this.#sendReport();
    if (this.#line.length > 0) this.#reportIn(REPORT_WHILE_WAITING_MS);
  }

  #reportIn(inMs: number): void {
    if (this.#report && this.#report.inMs <= inMs) return;
    this.#report?.cancel();
    const cancel = this.#context.clock.after(inMs, () => {
      this.#report = undefined;
      this.#expire();
      this.#sendReport();
      if (this.#line.length > 0) this.#reportIn(REPORT_WHILE_WAITING_MS);
      else if (this.running > 0) this.#reportIn(REPORT_WHILE_RUNNING_MS);
    });
    this.#report = { inMs, cancel };
  }

  #expire(): void {
    const { clock, executor, executorPatienceMs } = this.#context;
    const now = clock.now();
    if (executor.downSince !== undefined && now - executor.downSince >= executorPatienceMs) {
      this.failWaiting(failures.executorUnavailable('The function has no instance, and the executor is not running.'));
    }
    for (let waiter = this.#line.first; waiter; waiter = this.#line.first) {
      if (now - (waiter.waitingSince ?? now) < this.maxWaitMs) return;
      this.#turnAway(waiter, this.#waitedTooLong());
    }
  }

  #waitedTooLong(): Failure {
    const within = `within ${this.maxWaitMs / 1000} s`;
    if (this.#serving.length > 0) {
      return failures.capacityExceeded(`No slot came free ${within}. Raise concurrency or requestsPerPod.`);
    }
    return this.#context.executor.downSince === undefined
      ? failures.specializationFailed(`No instance became ready ${within}.`)
      : failures.executorUnavailable(`The executor could not be reached ${within}.`);
  }

  #sendReport(): void {
    const running: Record<string, number> = {};
    for (const instance of this.#known.values()) {
      if (instance.used || instance.running > 0) running[instance.address.id] = instance.running;
      instance.used = false;
    }
    const now = this.#context.clock.now();
    this.#context.executor.send({
      type: 'load',
      functionUid: this.#functionUid,
      waiting: this.#line.length,
      longestWaitMs: Math.max(0, now - (this.#line.first?.waitingSince ?? now)),
      finished: this.#finished,
      finishedMs: this.#finishedMs,
      running,
    });
    this.#finished = 0;
    this.#finishedMs = 0;
  }
}
