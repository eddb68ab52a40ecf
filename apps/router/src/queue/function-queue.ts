import { Distribution } from '@isomer/service';
import { type Failure, failures } from '../failures.ts';
import type { Instance } from './instance.ts';
import { Slots, type SlotsContext } from './slots.ts';
import { type Waiter, WaitingLine, type WaitingRoom } from './waiting-line.ts';

export interface QueueContext extends SlotsContext {
  room: WaitingRoom;
  maxWaitingPerFunction: number;
  /** How long a call with no instance waits for an executor that is away. */
  executorPatienceMs: number;
}

const REPORT_WHILE_WAITING_MS = 25;
const REPORT_WHILE_RUNNING_MS = 250;
const WAIT_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120];

/** One function's waiting calls, of which it keeps the executor informed. A call takes whichever slot frees first. */
export class FunctionQueue {
  /** How long a call may wait for a slot. */
  maxWaitMs = 0;
  /** Of the calls that have had to wait, whether or not they then got a slot. */
  waits: Distribution | undefined;
  /** Whether calls should bring a key. Only then are they counted by whether they do. */
  isSticky = false;
  keyedCalls = 0;
  unkeyedCalls = 0;
  readonly slots: Slots;
  readonly #functionUid: string;
  readonly #context: QueueContext;
  readonly #line: WaitingLine;
  #dispatching = false;
  #closedWith: Failure | undefined;
  #report: { inMs: number; cancel(): void } | undefined;

  constructor(functionUid: string, context: QueueContext) {
    this.#functionUid = functionUid;
    this.#context = context;
    this.slots = new Slots(functionUid, context, () => this.#dispatch());
    this.#line = new WaitingLine(context.room);
  }

  get waiting(): number {
    return this.#line.length;
  }

  admit(waiter: Waiter): void {
    this.#count(waiter);
    const instance = this.#line.length === 0 ? this.slots.take(waiter.affinity) : undefined;
    if (instance) return this.#seat(waiter, instance);
    if (this.#closedWith) return waiter.onNoSlot(this.#closedWith);

    const { clock, room, maxWaitingPerFunction } = this.#context;
    // A tenant may have no more places than it leaves free.
    const isFull = room.free <= (waiter.share?.waiting ?? 0);
    // The first call of each function always gets in, so that floods on some cannot shut out the rest.
    if (this.#line.length >= maxWaitingPerFunction || (isFull && this.#line.length > 0)) {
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
    this.#takeOut(waiter);
  }

  /** Running calls go on. Those that are waiting fail, as do any that are still on their way here. */
  close(failure: Failure): void {
    this.#closedWith = failure;
    this.slots.set([]);
    this.failWaiting(failure);
  }

  /** Fails the waiting calls, unless there is an instance that they can go on waiting for. */
  failWaiting(failure: Failure): void {
    if (this.slots.hasProspects) return;
    for (let waiter = this.#line.first; waiter; waiter = this.#line.first) this.#turnAway(waiter, failure);
  }

  #count({ affinity }: Waiter): void {
    const { totals } = this.#context;
    if (totals && this.slots.instanceCount > 0) totals.hits++;
    else if (totals) totals.misses++;
    if (this.isSticky) this[affinity === undefined ? 'unkeyedCalls' : 'keyedCalls']++;
  }

  #takeOut(waiter: Waiter): void {
    const before = this.#line.length;
    this.#line.remove(waiter);
    if (this.#line.length === before) return;
    const now = this.#context.clock.now();
    this.waits ??= new Distribution(WAIT_SECONDS);
    this.waits.observe(Math.max(0, now - (waiter.waitingSince ?? now)) / 1000);
  }

  #seat(waiter: Waiter, instance: Instance): void {
    if (!this.#report) this.#reportIn(REPORT_WHILE_RUNNING_MS);
    waiter.onSlot(instance);
  }

  #turnAway(waiter: Waiter, failure: Failure): void {
    this.#takeOut(waiter);
    waiter.onNoSlot(failure);
  }

  #dispatch(): void {
    // A seated call may give its slot straight back; the loop below then carries on instead of a deeper one.
    if (this.#dispatching) return;
    this.#dispatching = true;
    try {
      for (let waiter = this.#line.first; waiter; waiter = this.#line.first) {
        const instance = this.slots.take(waiter.affinity);
        if (!instance) return;
        this.#takeOut(waiter);
        this.#seat(waiter, instance);
      }
    } finally {
      this.#dispatching = false;
    }
  }

  #askForInstances(): void {
    if (this.#line.length === 1 && !this.slots.hasProspects) this.#sendReport();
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
      else if (this.slots.running > 0) this.#reportIn(REPORT_WHILE_RUNNING_MS);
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
    if (this.slots.instanceCount > 0) {
      return failures.capacityExceeded(`No slot came free ${within}. Raise concurrency or requestsPerPod.`);
    }
    return this.#context.executor.downSince === undefined
      ? failures.specializationFailed(`No instance became ready ${within}.`)
      : failures.executorUnavailable(`The executor could not be reached ${within}.`);
  }

  #sendReport(): void {
    const now = this.#context.clock.now();
    this.#context.executor.send({
      type: 'load',
      functionUid: this.#functionUid,
      waiting: this.#line.length,
      longestWaitMs: Math.max(0, now - (this.#line.first?.waitingSince ?? now)),
      trace: this.#line.trace,
      ...this.slots.takeUsage(),
    });
  }
}
