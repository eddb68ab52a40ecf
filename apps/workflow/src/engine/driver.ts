import { aborted, describeError, errorCode } from '@isomer/service';
import { type Circumstances, decide } from '../core/decide.ts';
import type { Change, RunEvent } from '../core/events.ts';
import { statusOf } from '../core/projection.ts';
import {
  type Claim,
  claimsOf,
  hasEnded,
  positionsOf,
  positionWithTicket,
  type RunState,
  wakeAtOf,
} from '../core/state.ts';
import { worstWeightOf } from '../core/values.ts';
import { type RunId, streamOf } from '../identity.ts';
import { traceEnd } from '../tracing.ts';
import { Call, type CallOwner } from './call.ts';
import { type EngineContext, limitsOf, type Standing, type Trouble } from './context.ts';
import { requestFor } from './exchange.ts';
import { Journal } from './journal.ts';
import { SLOT_BYTES } from './slots.ts';

/** A call is not made on older knowledge of the log: the process may have been paused, and the step recorded since. */
const FRESH_MS = 1000;
/** A run that waits for a slot, or for less than this long, keeps so small a state in memory. */
const KEPT = { ms: 2000, bytes: 16 * 1024 };

/** Moves one run on, for one replica. While the run only waits, this holds a timer and no document. */
export class Driver implements CallOwner {
  readonly namespace: string;
  readonly run: RunId;
  /** Of other replicas, as last read. */
  foreignClaims: Claim[] = [];
  bytesPerCall = 0;
  readonly #context: EngineContext;
  readonly #stream: string;
  readonly #journal: Journal;
  readonly #schedule: () => void;
  readonly #calls = new Map<number, Call>();
  #isStale = true;
  /** Of the state when it was last in memory. */
  #stateWeight: number | undefined;
  /** Heard during an append, which itself causes one. */
  #hints = 0;
  #writtenHead: number | undefined;
  #isAppending = false;
  #isClosed = false;
  #nextPass: PromiseWithResolvers<void> | undefined;
  #cancelTimer: (() => void) | undefined;
  #reported: { seq: number; reason: string | undefined } | undefined;

  /** `schedule` asks for a `pass`. Passes must not overlap. */
  constructor(context: EngineContext, run: RunId, schedule: () => void) {
    this.namespace = run.namespace;
    this.run = run;
    this.#context = context;
    this.#stream = streamOf(run);
    this.#schedule = schedule;
    this.#journal = new Journal(context.events, this.#stream, context.clock, (event) => this.#noteAnswer(event));
  }

  get head(): number {
    return this.#journal.head;
  }

  /** About how much the next pass will hold. */
  get weight(): number {
    return this.#calls.values().reduce((sum, call) => sum + call.replyWeight, this.#stateWeight ?? 0);
  }

  get hasCalls(): boolean {
    return this.#calls.size > 0;
  }

  /** Whether it has been told of something that no pass has yet looked at. */
  get hasNews(): boolean {
    return this.#isStale;
  }

  /** The writer of the last event sees to what follows from it, since the run's home may not have heard. */
  get isLastWriter(): boolean {
    return this.#writtenHead === this.head;
  }

  /** Whether stopping now would lose a function's work. */
  get isBusy(): boolean {
    return this.#calls.values().some((call) => call.isInFlight || call.outcome !== undefined);
  }

  /** Has the next pass read the log. */
  refresh(): void {
    this.#isStale = true;
    this.#schedule();
  }

  onHint(): void {
    if (this.#isAppending) this.#hints++;
    else this.refresh();
  }

  onChange(): void {
    this.#schedule();
  }

  async requestFor(ticket: number, signal: AbortSignal) {
    const { clock, replicas } = this.#context;
    const oldest = clock.now() - FRESH_MS;
    for (let abortion: Promise<void> | undefined; ; ) {
      signal.throwIfAborted();
      const { state, confirmedAt } = this.#journal;
      const position = state && !this.#isStale && confirmedAt >= oldest && positionWithTicket(state, ticket);
      // Without a heartbeat, others may have taken the call over. The next one has every run read again.
      if (position && state.execution && replicas.mayClaim) return requestFor(this.run, state.execution, position);
      if (!position) this.refresh();
      this.#nextPass ??= Promise.withResolvers();
      abortion ??= aborted(signal);
      await Promise.race([this.#nextPass.promise, abortion]);
    }
  }

  /** For the wait between two passes. */
  unloadIfLarge(): void {
    if (this.#journal.heldBytes > KEPT.bytes) this.#unload();
  }

  #unload(): void {
    this.#journal.unload();
    this.#context.memory.drop(this);
  }

  close(): void {
    this.#isClosed = true;
    this.#context.memory.drop(this);
    this.#cancelTimer?.();
    for (const call of this.#calls.values()) call.abort();
    this.#calls.clear();
  }

  /** Does all that can be done now. Resolves to whether the run needs this driver any longer. */
  async pass(): Promise<boolean> {
    try {
      return await this.#pass();
    } catch (error) {
      this.#isStale = true;
      if (errorCode(error) !== 'HISTORY_CORRUPT') throw error;
      this.#context.runs.report(this.run, {
        status: {},
        trouble: { reason: 'EngineError', message: describeError(error) },
      });
      return false;
    }
  }

  async #pass(): Promise<boolean> {
    const { runs, metrics, events, pacer, memory } = this.#context;
    memory.drop(this);
    // A run that this replica has not seen may be too large for the one slot that this pass has.
    if (this.#stateWeight === undefined && runs.standingOf(this.run)?.seq) {
      this.#stateWeight = worstWeightOf((await events.info(this.#stream)).bytes);
      if (this.#stateWeight >= SLOT_BYTES) {
        this.refresh();
        return true;
      }
    }
    let state = this.#journal.state;
    if (!state || this.#isStale) {
      this.#isStale = false;
      state = await this.#journal.read();
    }
    const standing = runs.standingOf(this.run);
    // A status that has ended outranks a log that is shorter, as after a restore from an older copy of the database.
    if (!standing || (hasEnded(standing.phase) && state.seq < Math.max(standing.seq, 1))) {
      return standing !== undefined && this.#doubt(state);
    }
    const began = this.#context.clock.now();
    const opening = state.seq === 0 ? await runs.open(this.run) : undefined;
    if (opening && 'reason' in opening) return this.#holdUp(opening);
    if (this.#isClosed || (state.seq === 0 && !opening)) return false;

    const appended = await pacer.run(this.namespace, () => (this.#isClosed ? [] : this.#append(standing, opening)));
    const after = this.#journal.state;
    if (appended === 'conflict' || !after) {
      metrics.conflicts.inc();
      this.refresh();
      return true;
    }
    // Had this process slept while the run was finished and deleted, it would just have begun its log again.
    if (opening && this.#context.clock.now() - began > FRESH_MS && !(await runs.exists(this.run))) {
      await this.#context.events.remove(this.#stream);
      return false;
    }
    if (this.#isClosed) return false;
    if (appended.length > 0) this.#writtenHead = after.seq;
    this.#count(state, appended, after);
    this.#follow(after, appended.length > 0);
    if (this.#journal.wasCutShort) this.#schedule();
    return after.phase === 'Running' || this.hasCalls;
  }

  /** The status may only be newer than this view of the log, so the store is asked. */
  async #doubt(state: RunState): Promise<boolean> {
    const isBehind = (await this.#context.events.info(this.#stream)).head > state.seq;
    if (isBehind) this.refresh();
    return isBehind;
  }

  #circumstances({ isCancelled }: Standing): Circumstances {
    const { replicas, runs, settings, random } = this.#context;
    return {
      ...limitsOf(settings),
      caller: replicas.mayClaim ? replicas.self : undefined,
      isAbandoned: (claim) => replicas.isAbandoned(claim) && replicas.isHomeOf(this.#stream),
      outcomeOf: (ticket) => this.#calls.get(ticket)?.outcome,
      isCancelled,
      shortage: runs.shortageOf(this.namespace),
      random,
    };
  }

  async #append(standing: Standing, opening: Change | undefined): Promise<RunEvent[] | 'conflict'> {
    const given = this.#circumstances(standing);
    const now = this.#context.clock.now();
    this.#isAppending = true;
    this.#hints = 0;
    try {
      const appended = await this.#journal.append((state) => (state.seq === 0 ? opening : decide(state, now, given)));
      if (this.#hints > (Array.isArray(appended) && appended.length > 0 ? 1 : 0)) this.refresh();
      return appended;
    } finally {
      this.#isAppending = false;
    }
  }

  #count(before: RunState, appended: RunEvent[], after: RunState): void {
    if (appended.length === 0) return;
    const { metrics, runs, tracer, clock } = this.#context;
    runs.onAppended(this.namespace, after.bytes - before.bytes);
    if (after.ending) metrics.runEnded(this.namespace, after.execution?.workflow ?? '', after.phase);
    if (after.ending && tracer) traceEnd(tracer, this.run, after, clock.now());
    for (const { lane } of positionsOf(before)) {
      if (lane.is !== 'calling') continue;
      const first = appended.find((event) => 'step' in event && event.step === lane.step);
      const call = this.#calls.get(lane.claim.ticket);
      if (first?.type === 'StepScheduled') metrics.takeOvers.inc();
      else if (first && call) metrics.transitions.observe((performance.now() - call.endedAt) / 1000);
    }
  }

  /** Makes the calls, the timer and the status agree with the log. */
  #follow(state: RunState, hasAppended: boolean): void {
    const { replicas, clock, runs } = this.#context;
    const claims = claimsOf(state);
    this.foreignClaims = claims.filter(({ by }) => by !== replicas.self);
    this.#stateWeight = this.#journal.weight;
    this.bytesPerCall = this.#journal.heldBytes / Math.max(claims.length, 1);
    this.#matchCalls(state);
    const wakeAt = wakeAtOf(state);
    // What is due and was not decided needs a claim, and the heartbeat that allows one brings a pass.
    this.#wakeAt(wakeAt !== undefined && wakeAt <= clock.now() && !replicas.mayClaim ? undefined : wakeAt);

    const calls = [...this.#calls.values()];
    const trouble = calls.find((call) => call.trouble)?.trouble;
    const isShown = !hasAppended && runs.standingOf(this.run)?.seq === state.seq;
    if (trouble?.reason !== this.#reported?.reason || (!isShown && state.seq !== this.#reported?.seq)) {
      runs.report(this.run, { status: statusOf(state, this.#journal.recent), trouble });
      this.#reported = { seq: state.seq, reason: trouble?.reason };
    }

    const waiting = this.#nextPass;
    this.#nextPass = undefined;
    waiting?.resolve();
    const isNeededSoon = calls.length > 0 || (wakeAt ?? 0) - clock.now() < KEPT.ms;
    if (isNeededSoon && this.#journal.heldBytes <= KEPT.bytes) return;
    // By the next turn, each call that has a slot has taken its request from the state.
    this.#unloadSoon(state);
  }

  #unloadSoon(state: RunState): void {
    setImmediate(() => {
      if (this.#journal.state !== state || this.#isAppending || this.#isStale || this.#isClosed) return;
      const isKept = this.isBusy && this.#context.memory.keep(this, this.#journal.weight);
      if (!isKept) this.#unload();
    });
  }

  #matchCalls(state: RunState): void {
    const wanted = new Map<number, string>();
    for (const { lane } of positionsOf(state)) {
      if (lane.is === 'calling' && lane.claim.by === this.#context.replicas.self)
        wanted.set(lane.claim.ticket, lane.step);
    }
    const isStopped = state.phase === 'Cancelled' || state.phase === 'TimedOut';
    for (const [ticket, call] of this.#calls) {
      if (wanted.has(ticket) || (call.isAnswered && call.isInFlight && !isStopped)) continue;
      call.abort();
      this.#calls.delete(ticket);
    }
    for (const [ticket, step] of wanted) {
      if (!this.#calls.has(ticket)) this.#calls.set(ticket, new Call(this.#context, this, ticket, step));
    }
  }

  #noteAnswer(event: RunEvent): void {
    if (!('isAnswer' in event && event.isAnswer)) return;
    for (const call of this.#calls.values()) if (call.step === event.step) call.isAnswered = true;
  }

  #holdUp({ reason, message, retryAt }: Trouble & { retryAt?: number }): boolean {
    this.#context.runs.report(this.run, { status: { phase: 'Pending' }, trouble: { reason, message } });
    this.#wakeAt(retryAt);
    return true;
  }

  #wakeAt(time: number | undefined): void {
    const { clock } = this.#context;
    this.#cancelTimer?.();
    const isWanted = time !== undefined && !this.#isClosed;
    this.#cancelTimer = isWanted ? clock.after(Math.max(1, time - clock.now()), () => this.refresh()) : undefined;
  }
}
