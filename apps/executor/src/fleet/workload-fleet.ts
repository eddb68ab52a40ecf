import { functionSettings } from '@isomer/api';
import type { Workloads } from '../drivers/driver.ts';
import type { Problem } from '../problem.ts';
import type { Resolution } from '../revisions/resolver.ts';
import { type ContainerRevision, hasCode, type Revision, type Terms } from '../revisions/revision.ts';
import type { FleetContext } from './context.ts';
import { FleetBase } from './fleet-base.ts';
import { Member } from './member.ts';
import { idleMembers } from './sizing.ts';
import { FALLBACK_NOTE, type Verdict, verdictOn } from './verdict.ts';

/**
 * A newdeploy or container function on a cluster. Its Deployment makes the pods and its autoscaler says how many. This
 * gives them their code, puts them into service, and does what an autoscaler cannot: go to zero, and come back.
 */
export class WorkloadFleet extends FleetBase {
  readonly #workloads: Workloads;
  #applied: { resolution: Resolution; revision: Terms; ceiling: number | undefined } | undefined;
  /** Takeovers by new code that the routers have yet to confirm. */
  #switching = 0;
  #isIdle = false;
  #stuckSince: number | undefined;
  /** The replicas that count against its tenant's instances. */
  #reserved = 0;
  /** How far its tenant's instances let the autoscaler go. */
  #ceiling: number | undefined;
  /** It has no Deployment yet, because a new one starts with a pod, and the tenant has no room for that. */
  #isWithheld = false;

  constructor(resolution: Resolution, context: FleetContext, workloads: Workloads, predecessor?: FleetBase) {
    super(resolution, context, predecessor);
    this.#workloads = workloads;
  }

  get verdict(): Verdict | undefined {
    const { revisions } = this;
    const isServing = this.roster.members('serving').length > 0;
    const blocked = revisions.isProven && isServing ? undefined : this.#blockage();
    if (blocked && !revisions.problem)
      return { ready: false, reason: blocked.code, message: blocked.message + (isServing ? FALLBACK_NOTE : '') };
    const isComing = revisions.candidate !== undefined && this.#replicas() !== 0 && !this.#isWithheld;
    const shortage = this.bounds.min > 0 && this.size === 0 ? this.context.capacity.tenantShortage(this) : undefined;
    return verdictOn({
      revisions,
      isServing,
      isChanging: isComing || this.#switching > 0 || this.#outdated().length > 0,
      obstacle: shortage ?? (revisions.isProven ? this.crashLoop.problem(this.context.clock.now()) : undefined),
    });
  }

  runs(revision: Terms): revision is Revision | ContainerRevision {
    return revision.executorType !== 'poolmgr';
  }

  get size(): number {
    return this.#isIdle ? 0 : this.#reserved;
  }

  get autoscalesTo(): number | undefined {
    return this.size > 0 ? this.bounds.max : undefined;
  }

  limitAutoscaler(replicas: number): void {
    if (replicas === this.#ceiling) return;
    this.#ceiling = replicas;
    this.settle();
  }

  /** It makes way only at its tenant's limit: the platform's does not hold Deployments back. */
  idleSince(): number | undefined {
    if (this.size <= this.bounds.min || this.context.capacity.freeIn(this.namespace) > 0) return undefined;
    return this.#allIdle(0)?.at(-1)?.lastUsedAt;
  }

  giveUpIdleInstance(): void {
    this.shed();
  }

  shed(): void {
    if (this.#applied && this.size > 1) {
      this.#ceiling = this.size - 1;
      this.#scaleTo(this.#ceiling);
    } else this.#goToZero();
    this.settle();
  }

  protected override withdraw(): void {
    super.withdraw();
    this.#applied = undefined;
    this.#reserved = 0;
  }

  protected override get isAwake(): boolean {
    return super.isAwake || Boolean(this.#replicas());
  }

  protected retireIdle(): void {
    const idleMs = functionSettings(this.fn).idleSeconds * 1000;
    this.#giveUpIfStuck(idleMs);
    if (!this.#allIdle(idleMs)) return;
    const { min } = this.bounds;
    if (min === 0) this.#goToZero();
    else if ((this.#replicas() ?? 0) > min) this.#scaleTo(min);
  }

  protected converge(): void {
    const adopted = this.roster.adopt();
    for (const member of adopted) if (this.isBarred(member.revision)) this.roster.discard(member);
    this.#serve(adopted.filter(({ state }) => state === 'standby'));
    this.#apply();
    this.#reserve();
    this.#scale();
    for (const revision of new Set(this.revisions.current())) if (hasCode(revision)) this.#load(revision);
    const starting = this.revisions.current().some((revision) => this.roster.startingCount(revision) > 0);
    if (!starting) this.failWaitingCalls(this.#reasonToFail());
  }

  /** The serving instances, longest idle first, if none of them has had a call for so long. */
  #allIdle(forMs: number): Member[] | undefined {
    const serving = this.roster.members('serving');
    const idle = idleMembers(serving, this.load, { ...this.bounds, keep: 0 }, forMs, this.context.clock.now());
    if (serving.length === 0 || idle.length < serving.length) return undefined;
    const isLoading = this.revisions.candidate !== undefined && !this.revisions.problem && !this.#blockage();
    return isLoading ? undefined : idle;
  }

  #goToZero(): void {
    this.#isIdle = true;
    this.roster.exchange([], this.roster.members('serving'), 'idle');
  }

  #apply(): void {
    const { resolution, revisions } = this;
    const { capacity } = this.context;
    const blockage = revisions.hasFallback && !revisions.problem ? this.#blockage() : undefined;
    if (blockage && revisions.target && this.roster.members('serving').length === 0)
      this.noteFailure(revisions.target, blockage);
    const revision = this.#fallback() ?? revisions.target;
    if (!revision && this.#applied && this.isBarred(this.#applied.revision)) this.withdraw();
    if (!revision) return;
    const replicas = this.#workloads.stateOf(this.fn, revision).replicas;
    const hasRoom = () => (this.isNeeded ? this.#makeRoom() : capacity.freeIn(this.namespace) > 0);
    this.#isWithheld = !this.#applied && replicas === undefined && !hasRoom();
    if (this.#isWithheld) return;
    const free = capacity.freeIn(this.namespace);
    if (this.#ceiling === undefined || free === Number.POSITIVE_INFINITY) this.#ceiling = (replicas ?? 0) + free;
    const ceiling = this.#ceiling < this.bounds.max ? Math.max(1, this.#ceiling) : undefined;
    const applied = this.#applied;
    if (applied?.resolution === resolution && applied.revision === revision && applied.ceiling === ceiling) return;
    this.#applied = { resolution, revision, ceiling };
    this.#workloads.apply(this.fn, revision, () => this.settle(), ceiling);
  }

  /** A function that changes its executor type overlaps with itself, as in any update. */
  #makeRoom(): boolean {
    const { capacity } = this.context;
    const isUpdate = this.size === 0 && this.roster.members('serving').length > 0;
    return isUpdate ? capacity.mayOverlap(this.roster) : capacity.makeRoomInTenant(this.roster);
  }

  #reserve(): void {
    const isKept = this.#applied !== undefined || this.roster.members('serving').length > 0;
    this.#reserved = isKept ? (this.#replicas() ?? (this.#applied ? 1 : 0)) : 0;
    this.context.capacity.reserve(this.roster, this.#reserved);
  }

  #scaleTo(replicas: number): void {
    this.#workloads.scale(this.fn, replicas);
    this.#reserve();
  }

  /** A Deployment keeps old pods while new ones fail. With none left, it must be told to make the old kind again. */
  #fallback(): Revision | ContainerRevision | undefined {
    const { problem, hasFallback, proven } = this.revisions;
    return problem && hasFallback && this.roster.members('serving').length === 0 ? proven : undefined;
  }

  /** Pods that cannot start, and that no call is waiting for, are idle too. */
  #giveUpIfStuck(idleMs: number): void {
    const { target, problem } = this.revisions;
    const now = this.context.clock.now();
    const blockage = this.#blockage();
    const isStuck = (blockage ?? problem) && !this.isNeeded && this.#replicas();
    this.#stuckSince = isStuck ? (this.#stuckSince ?? now) : undefined;
    if (this.#stuckSince === undefined || now - this.#stuckSince < idleMs) return;
    // The status must go on saying why, with no pod left to show it.
    if (target && blockage) this.noteFailure(target, blockage);
    this.#isIdle = true;
  }

  #replicas(): number | undefined {
    const [revision] = [...this.revisions.current(), ...this.roster.revisions()];
    return revision && this.#workloads.stateOf(this.fn, revision).replicas;
  }

  #blockage(): Problem | undefined {
    const { target } = this.revisions;
    return target && this.#workloads.stateOf(this.fn, target).problem;
  }

  /** Code that failed to load is tried again, and calls wait for that try once it is due. */
  #reasonToFail(): Problem | undefined {
    const { revisions } = this;
    const revision = this.#fallback() ?? revisions.target;
    if (!revision) return revisions.problem;
    const failure = revisions.mayStart(revision, this.context.clock.now()) ? undefined : revisions.failureOf(revision);
    return this.#workloads.stateOf(this.fn, revision).problem ?? failure;
  }

  /** The serving instances that the code which has loaded is to replace. */
  #outdated(): Member[] {
    const { isProven, proven } = this.revisions;
    return isProven ? this.roster.members('serving').filter(({ revision }) => revision.id !== proven?.id) : [];
  }

  #scale(): void {
    const { capacity } = this.context;
    // While the tenant has too many, the room of a function that is going to zero is another's.
    if (this.isNeeded && !(this.#isIdle && capacity.isOverfull(this.namespace))) this.#wake();
    else if (this.#isIdle && this.roster.members('draining').length === 0) {
      // Only now, because a container's own shutdown might cut a call short.
      this.#isIdle = false;
      this.#scaleTo(0);
    }
  }

  #wake(): void {
    const { capacity } = this.context;
    const least = Math.max(1, this.bounds.min);
    const replicas = this.#replicas();
    this.#isIdle = false;
    if (!this.#applied || replicas === undefined || replicas >= least) return;
    const free = capacity.freeIn(this.namespace);
    const added = free > 0 ? Math.min(free, least - replicas) : Number(this.#makeRoom());
    if (added > 0) this.#scaleTo(replicas + added);
  }

  #load(revision: Revision): void {
    const now = this.context.clock.now();
    const mayUse = revision === this.revisions.target || this.revisions.hasFallback;
    const mayRestart = this.load.waiting > 0 || revision !== this.revisions.proven || this.crashLoop.mayRestart(now);
    if (!mayUse || !mayRestart || !this.revisions.mayStart(revision, now)) return;
    for (let left = this.#workloads.stateOf(this.fn, revision).unloaded; left > 0; left--) void this.#start(revision);
  }

  async #start(revision: Revision): Promise<void> {
    const outcome = await this.roster.start(revision);
    if (!(outcome instanceof Member)) {
      if (outcome) this.noteFailure(revision, outcome);
    } else if (this.isRunning) this.#serve([outcome]);
    else this.roster.discard(outcome);
    this.settle();
  }

  /** New pods take calls beside the old until there are enough of them, as behind a Service. */
  #serve(incoming: readonly Member[]): void {
    const { target } = this.revisions;
    const isCurrent = ({ revision }: Member) => revision.id === target?.id;
    if (target && incoming.some(isCurrent)) this.revisions.loaded(target);
    const all = [...this.roster.members('serving'), ...incoming];
    const hasEnough = all.filter(isCurrent).length >= Math.max(1, this.#replicas() ?? 1);
    const outgoing = hasEnough ? all.filter((member) => !isCurrent(member)) : [];
    if (incoming.length === 0 && outgoing.length === 0) return;
    this.roster.exchange(incoming, outgoing);
    this.#switching++;
    void this.context.routers.caughtUp().then(() => {
      this.#switching--;
      this.settle();
    });
  }
}
