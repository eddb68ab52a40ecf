import { type CallRecord, DEFAULT_MEMORY_MB } from '@isomer/protocol/usage';
import { type Clock, Counter, type Registry } from '@isomer/service';
import type { Spool } from '@isomer/spool';
import { CLIENT_DISCONNECT, type Failure, failures } from '../failures.ts';
import type { Instance } from '../queue/instance.ts';
import type { ExecutorChannel } from '../queue/slots.ts';
import type { Target } from '../routes/function-table.ts';
import { Follower } from './follower.ts';
import { MAX_FREE_MS, type Origin, Usage } from './usage.ts';

/** How often the calls that are still running are recorded. */
export const SWEEP_MS = 10_000;
/** A younger call will most likely be over in a moment, and one record is cheaper than two. */
const LONG_CALL_MS = 1000;
/** Calls that are open at once, beyond which none is followed past its answer. */
const MAX_OPEN = 200_000;
const MAX_MESSAGE_LENGTH = 1000;
/** A timer may fire this much before its time. */
const TIMER_SLACK_MS = 5;

/** `left`: the caller hung up. `broke`: the instance did. `cut`: the platform ended it. */
export type Ending = 'answered' | 'failed' | 'broke' | 'left' | 'cut';

export type CallError = Pick<Failure, 'reason' | 'message'>;

const STOPPED = failures.interrupted('The router stopped before the call had ended.');

export interface MeterDeps {
  spool: Pick<Spool, 'call' | 'isFull'>;
  whenFull: 'refuse' | 'serve';
  executor: ExecutorChannel;
  clock: Clock;
  registry: Registry;
}

/** Decides what each call is billed, and writes its records. */
export class Meter {
  readonly #deps: MeterDeps;
  readonly #unrecorded: Counter<'cause'>;
  /** Not a Set, for the reason that `Deadline` gives. */
  readonly #open: Usage[] = [];
  readonly #followers = new Map<Instance, Follower>();
  readonly #record: CallRecord = {
    ...{ id: '', waitMs: 0, runMs: 0, earlierMs: undefined, memoryMb: DEFAULT_MEMORY_MB, status: 0 },
    ...{ isCold: false, isBilled: false, isRunning: false, bytesIn: 0, bytesOut: 0, detail: undefined },
  };
  #cancelSweep: (() => void) | undefined;
  #cutsAt = Number.POSITIVE_INFINITY;
  #onIdle: (() => void) | undefined;

  constructor(deps: MeterDeps) {
    this.#deps = deps;
    this.#unrecorded = new Counter({
      name: 'isomer_router_unrecorded_calls_total',
      help: 'Calls that have no usage record',
      labelNames: ['cause'],
      registers: [deps.registry],
    });
  }

  /** No call may start, because it could not be recorded. */
  get isRefusing(): boolean {
    return this.#deps.spool.isFull && this.#deps.whenFull === 'refuse';
  }

  /** Undefined while the spool is full. Otherwise `end` must follow. */
  begin(id: string, target: Target, origin: Origin, beganAt: number, arrivedAt: number): Usage | undefined {
    if (this.#deps.spool.isFull) {
      this.#unrecorded.inc({ cause: this.isRefusing ? 'spool_full' : 'served_unbilled' });
      return undefined;
    }
    const usage = new Usage(id, target, origin, beganAt, arrivedAt);
    usage.index = this.#open.push(usage) - 1;
    this.#cancelSweep ??= this.#sweepLater();
    return usage;
  }

  /** The caller's part is over. The function's may not be. */
  end(usage: Usage, ending: Ending, now: number, error?: CallError): void {
    if (usage.index < 0) return;
    if (ending === 'left' && now >= this.#cutsAt) return this.end(usage, 'cut', now, STOPPED);
    const { instance } = usage;
    if (ending === 'cut' && (usage.status === 0 || usage.status === CLIENT_DISCONNECT)) usage.status = STOPPED.status;
    if (error || usage.status >= 500) this.#noteFailure(usage, error);
    if (!instance) return this.#endUnstarted(usage, now);
    if (ending === 'cut') return this.#settle(usage, now, false);
    // The executor ends an instance that has drained for too long. A tenant can make it do so, hence the limit.
    if (ending === 'broke' && instance.awaitsRelease) return this.#settle(usage, now, usage.runMsAt(now) > MAX_FREE_MS);
    const mayGoOn = usage.mayLinger || (ending === 'left' && usage.status !== 101);
    if (!mayGoOn || !this.#follow(usage, instance, now)) this.#settle(usage, now, true);
  }

  /** Has the executor keep what a failed call printed. It must hear this before the instance is let go. */
  reportFailure({ id: callId, instance, target }: Usage, elapsedMs: number, isUnanswered: boolean): void {
    if (!instance || !target.failureReports.take(this.#deps.clock.now())) return;
    const instanceId = instance.address.id;
    this.#deps.executor.send({ type: 'failed', functionUid: target.uid, instanceId, callId, elapsedMs, isUnanswered });
  }

  /** An answer of the router's own, for which no call was made. */
  recordOwnAnswer(usage: Usage, refusal: CallError | undefined): void {
    if (this.#deps.spool.isFull) return this.#unrecorded.inc({ cause: 'spool_full' });
    // Calls that are stored for later have the store's bounds.
    if (refusal && !this.#mayRecordRefusal(usage)) return;
    if (refusal) this.#noteFailure(usage, refusal);
    this.#write(usage, performance.now(), false, false);
  }

  /** From then on, it is the router that closes connections, and not their callers. */
  cutsIn(ms: number): void {
    this.#cutsAt = Math.min(this.#cutsAt, performance.now() + ms - TIMER_SLACK_MS);
  }

  /** Waits for the work that has outlasted its answer, and then records what has accrued. */
  async close(patienceMs: number): Promise<void> {
    if (this.#open.length > 0) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, patienceMs);
      this.#onIdle = resolve;
      await promise;
      clearTimeout(timer);
    }
    for (const usage of [...this.#open]) {
      if (usage.answeredAt === undefined) this.end(usage, 'cut', performance.now(), STOPPED);
      else this.#endFollowed(usage, true);
    }
    for (const follower of this.#followers.values()) follower.close();
    this.#cancelSweep?.();
  }

  #noteFailure(usage: Usage, error: CallError | undefined): void {
    usage.detail = {
      ...usage.detail,
      error: error && { reason: error.reason, message: error.message.slice(0, MAX_MESSAGE_LENGTH) },
      instance: usage.instance?.address.id,
    };
  }

  #endUnstarted(usage: Usage, now: number): void {
    if (usage.hasRecord || this.#mayRecordRefusal(usage)) this.#settle(usage, now, false);
    else this.#remove(usage);
  }

  #mayRecordRefusal({ target }: Usage): boolean {
    const mayRecord = target.refusalRecords.take(this.#deps.clock.now());
    if (!mayRecord) this.#unrecorded.inc({ cause: 'too_many_refusals' });
    return mayRecord;
  }

  /** Returns whether the runtime will say when the call is over. */
  #follow(usage: Usage, instance: Instance, now: number): boolean {
    if (!instance.address.refuses || now >= usage.timeoutAt || this.#open.length > MAX_OPEN) return false;
    let follower = this.#followers.get(instance);
    if (!follower?.isOpen) {
      follower = new Follower(instance, (over, isKnown) => this.#endFollowed(over, isKnown));
      this.#followers.set(instance, follower);
    }
    usage.answeredAt = now;
    return follower.follow(usage);
  }

  #endFollowed(usage: Usage, ranUntilNow: boolean): void {
    if (usage.index < 0) return;
    const answeredAt = usage.answeredAt ?? 0;
    const endedAt = ranUntilNow ? Math.max(answeredAt, Math.min(performance.now(), usage.timeoutAt)) : answeredAt;
    this.#settle(usage, endedAt, true);
  }

  #settle(usage: Usage, now: number, isBilled: boolean): void {
    this.#remove(usage);
    this.#write(usage, now, isBilled, false);
  }

  #write(usage: Usage, now: number, isBilled: boolean, isRunning: boolean): void {
    const record = this.#record;
    usage.writeTo(record, now);
    record.isBilled = isBilled;
    record.isRunning = isRunning;
    this.#deps.spool.call(usage.source, record);
  }

  #remove(usage: Usage): void {
    const last = this.#open.pop();
    if (last && last !== usage) {
      this.#open[usage.index] = last;
      last.index = usage.index;
    }
    usage.index = -1;
    if (this.#open.length === 0) this.#onIdle?.();
  }

  #sweepLater(): () => void {
    return this.#deps.clock.after(SWEEP_MS, () => this.#sweep());
  }

  #sweep(): void {
    const [now, longSince] = [performance.now(), this.#deps.clock.now() - LONG_CALL_MS];
    for (const usage of [...this.#open]) {
      if (!usage.instance) continue;
      if (usage.answeredAt !== undefined && now >= usage.timeoutAt) {
        this.#followers.get(usage.instance)?.forget(usage);
        this.#endFollowed(usage, true);
      } else if (usage.beganAt <= longSince) this.#write(usage, now, true, true);
    }
    for (const [instance, follower] of this.#followers) {
      if (!follower.isIdle) continue;
      follower.close();
      this.#followers.delete(instance);
    }
    this.#cancelSweep = this.#open.length > 0 ? this.#sweepLater() : undefined;
  }
}
