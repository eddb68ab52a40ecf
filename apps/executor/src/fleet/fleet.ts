import { type FissionFunction, functionSettings, type Stored } from '@isomer/api';
import type { LoadReport } from '@isomer/protocol/link';
import { Problem } from '../problem.ts';
import type { Resolution } from '../revisions/resolver.ts';
import type { Revision } from '../revisions/revision.ts';
import type { FleetContext } from './context.ts';
import { CrashLoop } from './crash-loop.ts';
import { Growth } from './growth.ts';
import { Load } from './load.ts';
import { Member } from './member.ts';
import { RevisionState } from './revision-state.ts';
import { Roster, type RosterOwner } from './roster.ts';
import { type Bounds, boundsOf, idleMembers, instancesToAdd, successorCount, surplusMembers } from './sizing.ts';
import { type Verdict, verdictOn } from './verdict.ts';

/** How often a function with instances is looked at when no report prompts it. */
const TICK_MS = 500;
/** How long new code waits for room on a full platform before the status says so. */
const ROOM_PATIENCE_MS = 10_000;

/** Decides which instances one function has: it grows with waiting calls, shrinks when idle, and rolls out changes. */
export class Fleet implements RosterOwner {
  readonly roster: Roster;
  readonly load = new Load();
  #resolution: Resolution;
  #bounds: Bounds;
  readonly #context: FleetContext;
  readonly #revisions: RevisionState;
  readonly #growth = new Growth();
  #crashLoop = new CrashLoop();
  /** The revision being rolled out, until the routers have switched to it. */
  #rollout: Revision | undefined;
  #awaitsRoomSince: number | undefined;
  #reportedReason: string | undefined;
  #prewarm = false;
  #deleted = false;
  #cancelTick: (() => void) | undefined;

  constructor(resolution: Resolution, context: FleetContext) {
    this.#resolution = resolution;
    this.#bounds = boundsOf(resolution.fn);
    this.#context = context;
    this.#revisions = new RevisionState(context.inputExists);
    this.roster = new Roster(this, context);
  }

  get fn(): Stored<FissionFunction> {
    return this.#resolution.fn;
  }

  get resolution(): Resolution {
    return this.#resolution;
  }

  get verdict(): Verdict | undefined {
    return verdictOn({
      revisions: this.#revisions,
      isServing: this.roster.members('serving').length > 0,
      isChanging: this.#rollout !== undefined || (this.#revisions.candidate !== undefined && this.#isNeeded()),
      obstacle: this.#obstacle(),
    });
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
      if (!this.roster.has(member)) return;
      this.roster.exchange([], [member], 'unresponsive');
      if (member.state === 'stopping') member.instance.stop(0);
      this.#settle();
    });
  }

  onVacancy(): void {
    this.#settle();
  }

  onCrash({ revision, startedAt }: Member, cause: string): void {
    if (revision.id === this.#revisions.proven?.id) this.#crashLoop.record(cause, startedAt, this.#context.clock.now());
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
    const { candidate, problem } = this.#revisions;
    const isBusy = this.load.waiting > 0 || this.roster.members('serving').length > 0;
    return isBusy || this.#bounds.min > 0 || (this.#prewarm && candidate !== undefined && !problem);
  }

  #obstacle(): Problem | undefined {
    const { clock, capacity } = this.#context;
    if (clock.now() - (this.#awaitsRoomSince ?? Number.POSITIVE_INFINITY) >= ROOM_PATIENCE_MS) return capacity.shortage;
    return this.#revisions.isProven && this.#bounds.min > 0 ? this.#crashLoop.problem(clock.now()) : undefined;
  }

  /** After anything that may change the verdict, or which code is in use. */
  #settle(): void {
    const { driver, observer } = this.#context;
    this.#converge(false);
    const wanted = this.#deleted ? [] : this.#revisions.current();
    driver.retain(this.fn.metadata.uid, [...wanted, ...this.roster.revisions()]);
    this.#reportedReason = this.verdict?.reason;
    if (!this.#deleted) observer.onStatus(this.fn);
    else if (this.roster.isEmpty) observer.onDisbanded(this.fn);
  }

  #converge(hasNewReport: boolean): void {
    if (this.#deleted) return this.#cancelTick?.();
    const { clock, capacity } = this.#context;
    const { candidate, problem, hasFallback } = this.#revisions;
    const serving = this.roster.members('serving');
    const surplus = surplusMembers(serving, this.load, this.#bounds);
    if (surplus.length > 0) this.roster.exchange([], surplus);

    const isDue = candidate && !this.#rollout && this.#isNeeded() && this.#revisions.mayStart(candidate, clock.now());
    // An update may go one instance past the bound, or a full platform could never be updated.
    const lacksRoom = isDue && serving.length === 0 && !capacity.makeRoom(this);
    this.#awaitsRoomSince = lacksRoom ? (this.#awaitsRoomSince ?? clock.now()) : undefined;
    // With no instance, calls wait for the new code, unless it has failed before and the old can take them.
    const callsAwaitRollout = serving.length === 0 && (this.#rollout || isDue) && !(problem && hasFallback);
    if (isDue && !lacksRoom) void this.#rollOut(candidate);
    else if (!callsAwaitRollout) this.#grow(hasNewReport);

    if (!this.roster.isEmpty || this.#isNeeded()) this.#cancelTick ??= clock.after(TICK_MS, () => this.#tick());
  }

  #tick(): void {
    this.#cancelTick = undefined;
    const idle = this.#idle(functionSettings(this.fn).idleSeconds * 1000);
    if (idle.length > 0) this.roster.exchange([], idle, 'idle');
    this.#converge(false);
    // Time and load can change the verdict too.
    if (this.verdict?.reason !== this.#reportedReason) this.#settle();
  }

  #grow(hasNewReport: boolean): void {
    const { clock, capacity, driver } = this.#context;
    const { proven, isProven, hasFallback } = this.#revisions;
    const starting = proven ? this.roster.startingCount(proven) : 0;
    if (!proven || !(isProven || hasFallback) || !this.#revisions.mayStart(proven, clock.now())) {
      if (starting === 0) this.#failWaitingCalls();
      return;
    }
    const bounds = this.#crashLoop.mayRestart(clock.now()) ? this.#bounds : { ...this.#bounds, min: 0 };
    const members = this.roster.members('serving', 'draining').filter(({ revision }) => revision.id === proven.id);
    const census = { members, starting, revision: proven, load: this.load, bounds };
    const count = instancesToAdd(census, hasNewReport ? this.#growth : undefined, clock.now());
    const serving = count > 0 ? this.roster.members('serving').map(({ instance }) => instance) : [];
    if (serving.length >= bounds.min && driver.isSaturatedBy(serving)) return;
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
    this.#failed(revision, outcome);
    return undefined;
  }

  #failed(revision: Revision, problem: Problem): void {
    this.#revisions.failed(revision, problem, this.#context.clock.now());
    this.#context.observer.onOutput(this.fn, '', 'platform', `The function could not be started: ${problem.message}`);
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
      const wanted = successorCount(this.roster.members('serving'), this.#bounds, clock.now());
      while (starts.length < wanted && isStillWanted() && capacity.makeRoom(this)) starts.push(this.#start(revision));
    }
    const loaded = (await Promise.all(starts)).flatMap((member) => member ?? []);
    const ready = loaded.filter((member) => this.roster.has(member));
    if (loaded.length > 0 && ready.length === 0)
      this.#failed(revision, new Problem('LoadFailed', 'The instance ended just after loading the code. See its log.'));
    if (ready.length > 0 && isStillWanted()) {
      this.#revisions.loaded(revision);
      this.#crashLoop = new CrashLoop();
      this.roster.exchange(ready, this.roster.members('serving'));
      await routers.caughtUp();
    } else {
      for (const member of ready) this.roster.discard(member);
    }
    this.#rollout = undefined;
    this.#settle();
  }
}
