import { functionSettings } from '@isomer/api';
import { Problem } from '../problem.ts';
import { hasCode, type Revision, type Terms } from '../revisions/revision.ts';
import { CrashLoop } from './crash-loop.ts';
import { FleetBase } from './fleet-base.ts';
import { Growth } from './growth.ts';
import { Member } from './member.ts';
import { idleMembers, instancesToAdd, successorCount, surplusMembers } from './sizing.ts';
import { type Verdict, verdictOn } from './verdict.ts';

/** How long new code waits for room on a full platform before the status says so. */
const ROOM_PATIENCE_MS = 10_000;

/** Decides which instances one function has: it grows with waiting calls, shrinks when idle, and rolls out changes. */
export class Fleet extends FleetBase<Revision> {
  readonly #growth = new Growth();
  /** The revision being rolled out, until the routers have switched to it. */
  #rollout: Revision | undefined;
  #awaitsRoomSince: number | undefined;

  get verdict(): Verdict | undefined {
    return verdictOn({
      revisions: this.revisions,
      isServing: this.roster.members('serving').length > 0,
      isChanging: this.#rollout !== undefined || (this.revisions.candidate !== undefined && this.isNeeded),
      obstacle: this.#obstacle(),
    });
  }

  get size(): number {
    return this.roster.members('serving').length;
  }

  shed(): void {
    const bounds = { ...this.bounds, max: this.size - 1 };
    this.roster.exchange([], surplusMembers(this.roster.members('serving'), this.load, bounds));
  }

  runs(revision: Terms): revision is Revision {
    return hasCode(revision) && (revision.executorType === 'poolmgr' || !this.context.driver.workloads);
  }

  idleSince(): number | undefined {
    return this.#idle(0)[0]?.lastUsedAt;
  }

  giveUpIdleInstance(): void {
    this.roster.exchange([], this.#idle(0).slice(0, 1), 'idle');
  }

  protected retireIdle(): void {
    const idle = this.#idle(functionSettings(this.fn).idleSeconds * 1000);
    if (idle.length > 0) this.roster.exchange([], idle, 'idle');
  }

  protected converge(hasNewReport: boolean): void {
    const { clock, capacity } = this.context;
    const { candidate, problem, hasFallback } = this.revisions;
    const serving = this.roster.members('serving');
    const surplus = surplusMembers(serving, this.load, this.bounds);
    if (surplus.length > 0) this.roster.exchange([], surplus);

    const isDue = candidate && !this.#rollout && this.isNeeded && this.revisions.mayStart(candidate, clock.now());
    // An update may go one instance past the bound, or a full platform could never be updated.
    const lacksRoom =
      isDue && !(serving.length > 0 ? capacity.mayOverlap(this.roster) : capacity.makeRoom(this.roster));
    this.#awaitsRoomSince = lacksRoom ? (this.#awaitsRoomSince ?? clock.now()) : undefined;
    // With no instance, calls wait for the new code, unless it has failed before and the old can take them.
    const callsAwaitRollout = serving.length === 0 && (this.#rollout || isDue) && !(problem && hasFallback);
    if (isDue && !lacksRoom) void this.#rollOut(candidate);
    else if (!callsAwaitRollout) this.#grow(hasNewReport);
    // A report changes no instance's standing, and reports are many.
    if (!hasNewReport) this.#markProvisioned();
  }

  /** The oldest, so that the marks stay put while instances come and go with load. */
  #markProvisioned(): void {
    const count = this.provision?.instances ?? 0;
    for (const [index, { instance }] of this.roster.members('serving').entries())
      instance.setProvisioned?.(index < count);
    for (const { instance } of this.roster.members('draining')) instance.setProvisioned?.(false);
  }

  /** How many instances to have without any call, at this moment. */
  #minimum(): number {
    if (!this.crashLoop.mayRestart(this.context.clock.now())) return 0;
    return this.provision ? Math.min(this.bounds.min, this.size + this.provision.atOnce) : this.bounds.min;
  }

  #idle(forMs: number): Member[] {
    return idleMembers(this.roster.members('serving'), this.load, this.bounds, forMs, this.context.clock.now());
  }

  #obstacle(): Problem | undefined {
    const { clock, capacity } = this.context;
    if (clock.now() - (this.#awaitsRoomSince ?? Number.POSITIVE_INFINITY) >= ROOM_PATIENCE_MS)
      return capacity.shortageFor(this.roster);
    if (!this.revisions.isProven || this.bounds.min === 0) return undefined;
    return (
      this.crashLoop.problem(clock.now()) ?? (this.roster.isEmpty ? capacity.tenantShortage(this.roster) : undefined)
    );
  }

  #grow(hasNewReport: boolean): void {
    const { clock, capacity, driver } = this.context;
    const { proven, isProven, hasFallback, problem } = this.revisions;
    const starting = proven ? this.roster.startingCount(proven) : 0;
    if (!proven || !(isProven || hasFallback) || !this.revisions.mayStart(proven, clock.now())) {
      if (starting === 0) this.failWaitingCalls(problem ?? this.revisions.failureOf(proven));
      return;
    }
    const bounds = { ...this.bounds, min: this.#minimum() };
    const members = this.roster.members('serving', 'draining').filter(({ revision }) => revision.id === proven.id);
    const census = { members, starting, revision: proven, load: this.load, bounds };
    const count = instancesToAdd(census, hasNewReport ? this.#growth : undefined, clock.now());
    const serving = count > 0 ? this.roster.members('serving').map(({ instance }) => instance) : [];
    if (serving.length >= bounds.min && driver.isSaturatedBy(serving)) return;
    for (let added = 0; added < count && capacity.makeRoom(this.roster); added++) void this.#add(proven);
  }

  async #start(revision: Revision): Promise<Member | undefined> {
    const isProvisioned = this.size < (this.provision?.instances ?? 0) && this.load.waiting === 0;
    const outcome = await this.roster.start(revision);
    if (outcome && isProvisioned) this.context.observer.onProvisionedStart?.(this.fn, outcome instanceof Member);
    if (!outcome || outcome instanceof Member) return outcome;
    this.noteFailure(revision, outcome);
    return undefined;
  }

  async #add(revision: Revision): Promise<void> {
    const member = await this.#start(revision);
    if (member && (!this.isRunning || revision.id !== this.revisions.proven?.id)) this.roster.discard(member);
    else if (member) {
      this.revisions.loaded(revision);
      this.roster.exchange([member]);
    }
    this.settle();
  }

  /** Make before break: the new code takes calls only once it has as many instances as the old was using. */
  async #rollOut(revision: Revision): Promise<void> {
    const { clock, capacity, routers } = this.context;
    const isStillWanted = () => this.isRunning && this.revisions.candidate?.id === revision.id;
    this.#rollout = revision;
    const starts = [this.#start(revision)];
    if (await starts[0]) {
      const wanted = successorCount(this.roster.members('serving'), this.bounds, clock.now());
      while (starts.length < wanted && isStillWanted() && capacity.makeRoom(this.roster))
        starts.push(this.#start(revision));
    }
    const loaded = (await Promise.all(starts)).flatMap((member) => member ?? []);
    const ready = loaded.filter((member) => this.roster.canServe(member));
    if (loaded.length > 0 && ready.length === 0) {
      const message = 'The instance ended just after loading the code. See its log.';
      this.noteFailure(revision, new Problem('LoadFailed', message));
    }
    if (ready.length > 0 && isStillWanted()) {
      this.revisions.loaded(revision);
      this.crashLoop = new CrashLoop();
      this.roster.exchange(ready, this.roster.members('serving'));
      await routers.caughtUp();
    } else {
      for (const member of ready) this.roster.discard(member);
    }
    this.#rollout = undefined;
    this.settle();
  }
}
