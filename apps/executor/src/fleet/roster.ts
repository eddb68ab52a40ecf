import { type FissionFunction, functionSettings, type Stored } from '@isomer/api';
import type { ExecutorMessage } from '@isomer/protocol/link';
import { asProblem, Problem } from '../problem.ts';
import { drainSeconds, type Revision } from '../revisions/revision.ts';
import type { Occupant } from './capacity.ts';
import type { FleetContext } from './context.ts';
import { Member, type MemberState, type RetireCause } from './member.ts';

/** A runtime ends its background work at the timeout by itself; this is for it to do so first. */
const STOP_MARGIN_MS = 2000;

export interface RosterOwner extends Occupant {
  readonly fn: Stored<FissionFunction>;
  /** An instance has gone, or no longer counts towards the function's concurrency. */
  onVacancy(): void;
  /** An instance has ended without being told to. `onVacancy` follows. */
  onCrash(member: Member, cause: string): void;
}

/** One function's instances, each from its start to its end. It does what the fleet decides, and tells the routers. */
export class Roster {
  readonly #owner: RosterOwner;
  readonly #context: FleetContext;
  readonly #members = new Map<string, Member>();
  readonly #starting = new Map<AbortController, Revision>();

  constructor(owner: RosterOwner, context: FleetContext) {
    this.#owner = owner;
    this.#context = context;
  }

  get isEmpty(): boolean {
    return this.#members.size === 0 && this.#starting.size === 0;
  }

  get(instanceId: string): Member | undefined {
    return this.#members.get(instanceId);
  }

  has({ instance }: Member): boolean {
    return this.#members.has(instance.id);
  }

  members(...states: MemberState[]): Member[] {
    return [...this.#members.values()].filter(({ state }) => states.length === 0 || states.includes(state));
  }

  startingCount(revision: Revision): number {
    return [...this.#starting.values()].filter(({ id }) => id === revision.id).length;
  }

  revisions(): Revision[] {
    return [...this.#starting.values(), ...this.members().map(({ revision }) => revision)];
  }

  /** Resolves to the instance on standby, to why it failed, or to nothing if the start was cancelled. */
  async start(revision: Revision): Promise<Member | Problem | undefined> {
    const { driver, capacity, observer, clock } = this.#context;
    const { fn } = this.#owner;
    const { specializationSeconds } = functionSettings(fn);
    const cancel = new AbortController();
    const tooSlow = new Problem('LoadFailed', `The code did not finish loading within ${specializationSeconds} s.`);
    const cancelTimer = clock.after(specializationSeconds * 1000, () => cancel.abort(tooSlow));
    this.#starting.set(cancel, revision);
    capacity.take(this.#owner);
    try {
      const instance = await driver.start(revision, (...line) => observer.onOutput(fn, ...line), cancel.signal);
      const member = new Member(instance, revision, clock.now());
      this.#members.set(instance.id, member);
      void instance.ended.then((cause) => this.#onEnded(member, cause));
      observer.onColdStart(fn, true);
      return member;
    } catch (error) {
      capacity.give(this.#owner);
      if (cancel.signal.aborted && cancel.signal.reason !== tooSlow) return undefined;
      observer.onColdStart(fn, false);
      return cancel.signal.aborted ? tooSlow : asProblem(error, 'RuntimeUnavailable');
    } finally {
      cancelTimer();
      this.#starting.delete(cancel);
    }
  }

  cancelStarts(keep: (revision: Revision) => boolean): void {
    for (const [cancel, revision] of this.#starting) if (!keep(revision)) cancel.abort();
  }

  /** Puts some instances into service and takes others out, in one message, so that no call finds neither. */
  exchange(incoming: readonly Member[], outgoing: readonly Member[] = [], cause: RetireCause = 'replaced'): void {
    for (const member of incoming.filter((member) => this.has(member))) {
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

  /** Ends every instance without waiting for routers. */
  stopAll(graceMs: number): void {
    if (this.isEmpty) return;
    this.cancelStarts(() => false);
    for (const member of this.#members.values()) {
      member.cancelDrain?.();
      member.state = 'stopping';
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

  #announce(): void {
    const message = this.announcement();
    this.#context.routers.broadcast(message);
    this.#context.observer.onServing(this.#owner.fn, message.serving);
  }

  #drain(member: Member): void {
    const { routers, clock } = this.#context;
    const stop = (graceMs: number) => {
      member.cancelDrain?.();
      member.state = 'stopping';
      member.instance.stop(member.retiredFor === 'unresponsive' ? 0 : graceMs);
      this.#owner.onVacancy();
    };
    const deadlineMs = drainSeconds(this.#owner.fn, member.revision.template) * 1000 + STOP_MARGIN_MS;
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
    capacity.give(this.#owner);
    observer.onInstanceEnded(fn, (member.lastUsedAt - member.startedAt) / 1000);
    if (!wasStopping) {
      observer.onOutput(fn, id, 'platform', `The instance ${cause}.`);
      this.#announce();
      this.#owner.onCrash(member, cause);
    } else if (member.retiredFor === 'unresponsive') {
      const ending = cause === 'was stopped' ? 'stopped answering, as in an endless loop, and was replaced' : cause;
      observer.onOutput(fn, id, 'platform', `The instance ${ending}.`);
    }
    this.#owner.onVacancy();
  }
}
