import { type FissionFunction, functionSettings, type Stored } from '@isomer/api';
import type { LoadReport } from '@isomer/protocol/link';
import { isProblem } from '../problem.ts';
import type { Resolution } from '../revisions/resolver.ts';
import type { Revision } from '../revisions/revision.ts';
import type { FleetContext } from './context.ts';
import { Growth } from './growth.ts';
import { Load } from './load.ts';
import { Member } from './member.ts';
import { RevisionState } from './revision-state.ts';
import { Roster, type RosterOwner } from './roster.ts';
import { type Bounds, boundsOf, idleMembers, instancesToAdd } from './sizing.ts';

/** How often a function with instances is looked at when no report prompts it. */
const TICK_MS = 500;
/** An instance that was used this recently gets a successor before an update takes over. */
const RECENT_USE_MS = 5000;

export interface Verdict {
  ready: boolean;
  reason: string;
  message: string;
}

/** Decides which instances one function has: it grows with waiting calls, shrinks when idle, and rolls out changes. */
export class Fleet implements RosterOwner {
  readonly roster: Roster;
  readonly load = new Load();
  #resolution: Resolution;
  #bounds: Bounds;
  readonly #context: FleetContext;
  readonly #revisions = new RevisionState();
  readonly #growth = new Growth();
  /** The revision being rolled out, until the routers have switched to it. */
  #rollout: Revision | undefined;
  #prewarm = false;
  #deleted = false;
  #cancelTick: (() => void) | undefined;

  constructor(resolution: Resolution, context: FleetContext) {
    this.#resolution = resolution;
    this.#bounds = boundsOf(resolution.fn);
    this.#context = context;
    this.roster = new Roster(this, context);
  }

  get fn(): Stored<FissionFunction> {
    return this.#resolution.fn;
  }

  get resolution(): Resolution {
    return this.#resolution;
  }

  /** Undefined until the last change has been rolled out or has failed. */
  get verdict(): Verdict | undefined {
    const { problem, candidate, proven, isRevoked } = this.#revisions;
    const isServing = this.roster.members('serving').length > 0;
    const isProven = !candidate && !isProblem(this.#revisions.wanted);
    if (problem && !(isProven && isServing)) {
      const fallsBack = !isProven && proven && (isServing || !isRevoked);
      const message = fallsBack ? `${problem.message}\nThe previous code keeps serving.` : problem.message;
      return { ready: false, reason: problem.code, message };
    }
    if (this.#rollout || (candidate && this.#isNeeded())) return undefined;
    if (candidate)
      return { ready: true, reason: 'PackageReady', message: 'The code will be loaded by the first call.' };
    return { ready: true, reason: 'Available', message: 'The code has loaded.' };
  }

  /** With `prewarm`, a new revision is loaded even if no call asks for it. */
  update(resolution: Resolution, prewarm: boolean): void {
    this.#resolution = resolution;
    this.#bounds = boundsOf(resolution.fn);
    this.#prewarm = prewarm;
    this.#revisions.want(resolution.outcome);
    this.roster.cancelStarts(({ id }) => this.#revisions.isCurrent(id));
    this.#settle();
  }

  /** The function was deleted. Its running calls finish. */
  disband(): void {
    this.#deleted = true;
    this.roster.cancelStarts(() => false);
    this.roster.exchange([], this.roster.members('serving'));
    this.#settle();
  }

  /** The executor is stopping. */
  stop(graceMs: number): void {
    this.#deleted = true;
    this.#cancelTick?.();
    this.roster.stopAll(graceMs);
  }

  onLoad(router: unknown, report: LoadReport): void {
    this.load.record(router, report);
    for (const [instanceId, running] of Object.entries(report.running)) {
      const member = this.roster.get(instanceId);
      if (!member) continue;
      member.lastUsedAt = this.#context.clock.now();
      member.fresh = false;
      // It took a call just as it was found idle, and that call may outlast any drain.
      const isWanted = !this.#deleted && member.revision.id === this.#revisions.proven?.id;
      if (running > 0 && isWanted && member.state === 'draining' && member.retiredFor === 'idle')
        this.roster.exchange([member]);
    }
    this.#converge(true);
  }

  onSpent(member: Member): void {
    this.roster.exchange([], [member], 'spent');
  }

  onDoubt(member: Member, patienceMs: number): void {
    const { clock, routers } = this.#context;
    member.examine(patienceMs, clock, (responsive) => {
      const instanceId = member.instance.id;
      if (responsive) return routers.broadcast({ type: 'vouch', functionUid: this.fn.metadata.uid, instanceId });
      if (!this.roster.get(instanceId)) return;
      this.roster.exchange([], [member], 'unresponsive');
      if (member.state === 'stopping') member.instance.stop(0);
      this.#settle();
    });
  }

  onVacancy(): void {
    this.#settle();
  }

  idleSince(): number | undefined {
    return this.#idle(0)[0]?.lastUsedAt;
  }

  giveUpIdleInstance(): void {
    this.roster.exchange([], this.#idle(0).slice(0, 1), 'idle');
  }

  #idle(forMs: number): Member[] {
    return idleMembers(this.roster.members('serving'), this.load, this.#bounds, forMs, this.#context.clock.now());
  }

  #isNeeded(): boolean {
    const isBusy = this.load.waiting > 0 || this.roster.members('serving').length > 0;
    return isBusy || this.#bounds.min > 0 || (this.#prewarm && !this.#revisions.problem);
  }

  /** After anything that may change the verdict, or which code is in use. */
  #settle(): void {
    const { driver, observer } = this.#context;
    this.#converge(false);
    const wanted = this.#deleted ? [] : this.#revisions.current();
    driver.retain(this.fn.metadata.uid, [...wanted, ...this.roster.revisions()]);
    if (!this.#deleted) observer.onStatus(this.fn);
    else if (this.roster.isEmpty) observer.onDisbanded(this.fn);
  }

  #converge(hasNewReport: boolean): void {
    if (this.#deleted) return this.#cancelTick?.();
    const { clock, capacity } = this.#context;
    const { candidate } = this.#revisions;
    const isServing = this.roster.members('serving').length > 0;
    const isDue = candidate && !this.#rollout && this.#isNeeded() && this.#revisions.mayStart(candidate, clock.now());
    // An update may go one instance past the bound, or a full platform could never be updated.
    if (isDue && (isServing || capacity.makeRoom(this))) void this.#rollOut(candidate);
    else if (isServing || (!this.#rollout && !isDue)) this.#grow(hasNewReport);

    if (this.#cancelTick || (this.roster.isEmpty && !this.#isNeeded())) return;
    this.#cancelTick = clock.after(TICK_MS, () => {
      this.#cancelTick = undefined;
      const idle = this.#idle(functionSettings(this.fn).idleSeconds * 1000);
      if (idle.length > 0) this.roster.exchange([], idle, 'idle');
      this.#converge(false);
    });
  }

  #grow(hasNewReport: boolean): void {
    const { clock, capacity, driver } = this.#context;
    const { proven, isRevoked } = this.#revisions;
    const starting = proven ? this.roster.startingCount(proven) : 0;
    if (!proven || isRevoked || !this.#revisions.mayStart(proven, clock.now())) {
      if (starting === 0) this.#failWaitingCalls();
      return;
    }
    const members = this.roster.members('serving', 'draining').filter(({ revision }) => revision.id === proven.id);
    const census = { members, starting, revision: proven, load: this.load, bounds: this.#bounds };
    const count = instancesToAdd(census, hasNewReport ? this.#growth : undefined, clock.now());
    const serving = count > 0 ? this.roster.members('serving').map(({ instance }) => instance) : [];
    if (serving.length >= this.#bounds.min && driver.isSaturatedBy(serving)) return;
    for (let added = 0; added < count && capacity.makeRoom(this); added++) void this.#add(proven);
  }

  #failWaitingCalls(): void {
    const problem = this.#revisions.problem ?? this.#revisions.failureOf(this.#revisions.proven);
    if (!problem || this.load.waiting === 0 || this.roster.members('serving').length > 0) return;
    this.load.clearWaiting();
    this.#context.routers.broadcast({ type: 'failure', functionUid: this.fn.metadata.uid, message: problem.message });
  }

  async #start(revision: Revision): Promise<Member | undefined> {
    const outcome = await this.roster.start(revision);
    if (!outcome || outcome instanceof Member) return outcome;
    this.#revisions.failed(revision, outcome, this.#context.clock.now());
    this.#context.observer.onOutput(this.fn, '', 'platform', `The function could not be started: ${outcome.message}`);
    return undefined;
  }

  async #add(revision: Revision): Promise<void> {
    const member = await this.#start(revision);
    if (member && (this.#deleted || revision.id !== this.#revisions.proven?.id)) this.roster.discard(member);
    else if (member) {
      this.#revisions.loaded(revision);
      this.roster.exchange([member]);
    }
    this.#settle();
  }

  /** Make before break: the new code takes calls only once it has as many instances as the old was using. */
  async #rollOut(revision: Revision): Promise<void> {
    const { clock, capacity, routers } = this.#context;
    const isStillWanted = () => !this.#deleted && this.#revisions.candidate?.id === revision.id;
    this.#rollout = revision;
    const starts = [this.#start(revision)];
    if (await starts[0]) {
      const serving = this.roster.members('serving');
      const inUse = serving.filter(({ lastUsedAt }) => clock.now() - lastUsedAt < RECENT_USE_MS).length;
      const wanted = Math.min(this.#bounds.max, Math.max(inUse, Math.min(this.#bounds.keep, serving.length)));
      while (starts.length < wanted && isStillWanted() && capacity.makeRoom(this)) starts.push(this.#start(revision));
    }
    const ready = (await Promise.all(starts)).flatMap((member) => member ?? []);
    if (ready.length > 0 && isStillWanted()) {
      this.#revisions.loaded(revision);
      this.#prewarm = false;
      this.roster.exchange(ready, this.roster.members('serving'));
      await routers.caughtUp();
    } else {
      for (const member of ready) this.roster.discard(member);
    }
    this.#rollout = undefined;
    this.#settle();
  }
}
