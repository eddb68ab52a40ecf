import { functionSettings } from '@isomer/api';
import type { ExecutorMessage } from '@isomer/protocol/link';
import type { Runnable } from '@isomer/protocol/versions';
import { errorCode } from '@isomer/service';
import type { Instance, Output } from '../drivers/driver.ts';
import { asProblem, Problem, withoutSecrets } from '../problem.ts';
import type { Revision, Terms } from '../revisions/revision.ts';
import type { Occupant } from './capacity.ts';
import type { FleetContext } from './context.ts';
import type { Load } from './load.ts';
import { Member, type MemberState, type RetireCause } from './member.ts';
import { StartTimer } from './start-timer.ts';
import { followStart } from './start-trace.ts';

/** A runtime ends its background work at the timeout by itself; this is for it to do so first. */
const STOP_MARGIN_MS = 2000;

export interface RosterOwner extends Occupant {
  readonly fn: Runnable;
  readonly load: Load;
  /** An instance has gone, or no longer counts towards the function's concurrency. */
  onVacancy(): void;
  /** An instance has ended without being told to. `onVacancy` follows. */
  onCrash(member: Member, cause: string): void;
}

/** One function's instances, each from its start to its end. It does what the fleet decides, and tells the routers. */
export class Roster implements Occupant {
  #owner: RosterOwner;
  readonly #context: FleetContext;
  readonly #members = new Map<string, Member>();
  readonly #starting = new Map<AbortController, Revision>();

  constructor(owner: RosterOwner, context: FleetContext) {
    this.#owner = owner;
    this.#context = context;
  }

  get namespace(): string {
    return this.#owner.namespace;
  }

  /** Whether an instance serves, or is about to. */
  get hasProspects(): boolean {
    return this.#starting.size > 0 || this.members('standby', 'serving').length > 0;
  }

  get isEmpty(): boolean {
    return this.#members.size === 0 && this.#starting.size === 0;
  }

  /** The function has another executor type now. */
  handTo(owner: RosterOwner): void {
    this.cancelStarts(() => false);
    this.#owner = owner;
  }

  idleSince(): number | undefined {
    return this.#owner.idleSince();
  }

  giveUpIdleInstance(): void {
    this.#owner.giveUpIdleInstance();
  }

  get(instanceId: string): Member | undefined {
    return this.#members.get(instanceId);
  }

  has({ instance }: Member): boolean {
    return this.#members.has(instance.id);
  }

  canServe(member: Member): boolean {
    return this.has(member) && member.state !== 'stopping' && !member.isLeaving;
  }

  members(...states: MemberState[]): Member[] {
    return [...this.#members.values()].filter(({ state }) => states.length === 0 || states.includes(state));
  }

  startingCount(revision: Terms): number {
    return [...this.#starting.values()].filter(({ id }) => id === revision.id).length;
  }

  revisions(): Terms[] {
    return [...this.#starting.values(), ...this.members().map(({ revision }) => revision)];
  }

  /** Resolves to the instance on standby, to why it failed, or to nothing if the start was cancelled. */
  async start(revision: Revision): Promise<Member | Problem | undefined> {
    const { driver, capacity, observer, tracer, clock } = this.#context;
    const { fn, load } = this.#owner;
    const { specializationSeconds } = functionSettings(fn);
    const cancel = new AbortController();
    const tooSlow = new Problem('LoadFailed', `The code did not finish loading within ${specializationSeconds} s.`);
    const cancelTimer = clock.after(specializationSeconds * 1000, () => cancel.abort(tooSlow));
    this.#starting.set(cancel, revision);
    capacity.take(this);
    const timer = new StartTimer();
    const trace = tracer && followStart(tracer, fn, load, timer);
    try {
      const instance = await driver.start(revision, this.#output, cancel.signal, timer.enter);
      if (!instance) return void capacity.give(this);
      observer.onColdStart(fn, timer.finish());
      trace?.({ instanceId: instance.id });
      return this.#enrol(instance, revision);
    } catch (error) {
      capacity.give(this);
      if (cancel.signal.aborted && cancel.signal.reason !== tooSlow) return undefined;
      observer.onColdStart(fn, undefined);
      trace?.({ problem: errorCode(cancel.signal.reason ?? error) ?? 'RuntimeUnavailable' });
      const neverRan = errorCode(error) === 'RuntimeUnavailable';
      return cancel.signal.aborted && !neverRan
        ? tooSlow
        : withoutSecrets(asProblem(error, 'RuntimeUnavailable'), revision);
    } finally {
      cancelTimer();
      this.#starting.delete(cancel);
    }
  }

  /** Returns, on standby, the function's instances that were running without this roster. */
  adopt(): Member[] {
    const { driver, capacity } = this.#context;
    return driver.adopt(this.#owner.fn.metadata, this.#output).map(({ instance, terms }) => {
      capacity.take(this);
      return this.#enrol(instance, terms);
    });
  }

  cancelStarts(keep: (revision: Revision) => boolean): void {
    for (const [cancel, revision] of this.#starting) if (!keep(revision)) cancel.abort();
  }

  /** Puts some instances into service and takes others out, in one message, so that no call finds neither. */
  exchange(incoming: readonly Member[], outgoing: readonly Member[] = [], cause: RetireCause = 'replaced'): void {
    for (const member of incoming.filter((member) => this.canServe(member))) {
      member.cancelDrain?.();
      member.state = 'serving';
      member.retiredFor = undefined;
      member.lastUsedAt = this.#context.clock.now();
    }
    const leaving = outgoing.filter(({ state }) => state === 'serving');
    for (const member of leaving) member.state = 'draining';
    for (const member of outgoing) member.retiredFor = cause;
    this.#announce();
    for (const member of leaving) this.#drain(member);
  }

  /** For an instance that no router has heard of. */
  discard(member: Member): void {
    member.state = 'stopping';
    member.instance.stop(0);
  }

  /** The executor is stopping. Instances that cannot outlive it are ended, without waiting for routers. */
  close(graceMs: number): void {
    if (this.isEmpty) return;
    this.cancelStarts(() => false);
    if (!this.#context.driver.outlivesExecutor) this.endAll(graceMs);
    else for (const member of this.#members.values()) member.cancelDrain?.();
  }

  /** Ends every instance within `graceMs`, without waiting for routers. */
  endAll(graceMs: number): void {
    const members = this.members().filter(({ isCutShort }) => !isCutShort);
    if (members.length === 0) return;
    for (const member of members) {
      member.cancelDrain?.();
      member.state = 'stopping';
      member.isCutShort = true;
      member.instance.stop(graceMs);
    }
    this.#announce();
  }

  announcement(): Extract<ExecutorMessage, { type: 'instances' }> {
    return {
      type: 'instances',
      functionUid: this.#owner.fn.metadata.uid,
      serving: this.members('serving').map(({ address }) => address),
      draining: this.members('draining').map(({ instance }) => instance.id),
    };
  }

  readonly #output: Output = (...output) => this.#context.observer.onOutput(this.#owner.fn, ...output);

  #enrol(instance: Instance, revision: Terms): Member {
    const member = new Member(instance, revision, this.#context.clock.now());
    this.#members.set(instance.id, member);
    void instance.ended.then((cause) => this.#onEnded(member, cause));
    void instance.leaving?.then(() => this.#onLeaving(member));
    return member;
  }

  #onLeaving(member: Member): void {
    member.isLeaving = true;
    if (!this.has(member)) return;
    // A Deployment's pods go in every update, so that is no news.
    if (member.state === 'serving' && member.revision.executorType === 'poolmgr') {
      const line = 'The instance takes no more calls, because its pod was deleted or evicted.';
      this.#context.observer.onOutput(this.#owner.fn, member.instance.id, 'platform', line);
    }
    if (member.state === 'standby') this.discard(member);
    else if (member.state === 'serving') this.exchange([], [member]);
    this.#owner.onVacancy();
  }

  #announce(): void {
    this.#context.routers.broadcast(this.announcement());
    this.#context.observer.onServing(this.#owner.fn, this.members('serving'));
  }

  #drain(member: Member): void {
    const { routers, clock } = this.#context;
    const stop = (graceMs: number) => {
      member.cancelDrain?.();
      member.state = 'stopping';
      member.instance.stop(member.retiredFor === 'unresponsive' ? 0 : graceMs);
      this.#owner.onVacancy();
    };
    const deadlineMs =
      Math.max(member.revision.drainSeconds, functionSettings(this.#owner.fn).timeoutSeconds) * 1000 + STOP_MARGIN_MS;
    const cancelDeadline = clock.after(deadlineMs, () => stop(STOP_MARGIN_MS));
    const cancelWait = routers.awaitRelease(member.instance.id, () =>
      stop(member.revision.timeoutSeconds * 1000 + STOP_MARGIN_MS),
    );
    member.cancelDrain = () => {
      cancelDeadline();
      cancelWait();
    };
  }

  #onEnded(member: Member, cause: string): void {
    const { capacity, observer } = this.#context;
    const { id } = member.instance;
    const { fn } = this.#owner;
    const wasStopping = member.state === 'stopping';
    member.cancelDrain?.();
    this.#members.delete(id);
    capacity.give(this);
    observer.onInstanceEnded(fn, (member.lastUsedAt - member.startedAt) / 1000, member.instance);
    if (!wasStopping) {
      this.#announce();
      if (!member.isLeaving) {
        observer.onOutput(fn, id, 'platform', `The instance ${cause}.`);
        this.#owner.onCrash(member, cause);
      }
    } else if (member.retiredFor === 'unresponsive') {
      const ending = cause === 'was stopped' ? 'stopped answering, as in an endless loop, and was replaced' : cause;
      observer.onOutput(fn, id, 'platform', `The instance ${ending}.`);
    }
    this.#owner.onVacancy();
  }
}
