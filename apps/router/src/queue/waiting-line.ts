import { isSampled, type TraceContext } from '@isomer/service/tracing';
import type { Failure } from '../failures.ts';
import type { Instance } from './instance.ts';

/** A call as its function's queue sees it. */
export abstract class Waiter {
  /** When it first asked for a slot. A call that is turned away by an instance keeps its time and its deadline. */
  waitingSince: number | undefined;
  /** Calls that agree in this prefer the same instance. */
  affinity: number | undefined;
  /** Counts the waiting calls of its tenant, if that may have only a part of the room. */
  share: { waiting: number } | undefined;
  ahead: Waiter | undefined;
  behind: Waiter | undefined;
  /** The span of its wait. Only a traced call has the field at all. */
  declare trace?: TraceContext;

  /** It is joining the line. */
  onWait(): void {}
  /** It holds a slot, and must give it back with `Slots.release`. */
  abstract onSlot(instance: Instance): void;
  abstract onNoSlot(failure: Failure): void;
}

/** The bound on waiting calls that all functions share. */
export interface WaitingRoom {
  free: number;
}

/** How far back in a line a call is looked for that is in the sample of traces. */
const TRACE_SEARCH = 32;

/** Oldest first, and a call that hangs up leaves in constant time. */
export class WaitingLine {
  first: Waiter | undefined;
  length = 0;
  #last: Waiter | undefined;
  readonly #room: WaitingRoom;

  constructor(room: WaitingRoom) {
    this.#room = room;
  }

  /** The wait that a cold start is to be shown under. */
  get trace(): TraceContext | undefined {
    let waiter = this.first;
    for (let left = TRACE_SEARCH; waiter?.trace && left > 0; left--, waiter = waiter.behind)
      if (isSampled(waiter.trace)) return waiter.trace;
    return this.first?.trace;
  }

  append(waiter: Waiter): void {
    this.#insert(waiter, this.#last, undefined);
  }

  /** Puts a call back among those that it arrived with. */
  restore(waiter: Waiter): void {
    let behind = this.first;
    while (behind && (behind.waitingSince ?? 0) < (waiter.waitingSince ?? 0)) behind = behind.behind;
    this.#insert(waiter, behind ? behind.ahead : this.#last, behind);
  }

  /** Does nothing if the call is not waiting. */
  remove(waiter: Waiter): void {
    const { ahead, behind } = waiter;
    if (!ahead && this.first !== waiter) return;
    if (ahead) ahead.behind = behind;
    else this.first = behind;
    if (behind) behind.ahead = ahead;
    else this.#last = ahead;
    waiter.ahead = undefined;
    waiter.behind = undefined;
    this.length--;
    this.#room.free++;
    if (waiter.share) waiter.share.waiting--;
  }

  #insert(waiter: Waiter, ahead: Waiter | undefined, behind: Waiter | undefined): void {
    waiter.onWait();
    waiter.ahead = ahead;
    waiter.behind = behind;
    if (ahead) ahead.behind = waiter;
    else this.first = waiter;
    if (behind) behind.ahead = waiter;
    else this.#last = waiter;
    this.length++;
    this.#room.free--;
    if (waiter.share) waiter.share.waiting++;
  }
}
