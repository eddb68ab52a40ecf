import type { LoadReport } from '@isomer/protocol/link';
import type { Runnable } from '@isomer/protocol/versions';
import { isProblem, type Problem } from '../problem.ts';
import type { Provision } from '../provisioning/provisioner.ts';
import type { Provisioned } from '../provisioning/status.ts';
import type { HeldArchive } from '../revisions/package-code.ts';
import type { Resolution } from '../revisions/resolver.ts';
import { type ContainerRevision, hasCode, type Revision, type Terms } from '../revisions/revision.ts';
import type { Claimant } from '../tenants/allotment.ts';
import type { FleetContext } from './context.ts';
import { CrashLoop } from './crash-loop.ts';
import { Load } from './load.ts';
import type { Member } from './member.ts';
import { RevisionState } from './revision-state.ts';
import { Roster, type RosterOwner } from './roster.ts';
import { type Bounds, boundsOf } from './sizing.ts';
import type { Verdict } from './verdict.ts';

/** How often a function with instances is looked at when no report prompts it. */
const TICK_MS = 500;

/** One function's instances and revisions, whoever decides how many instances there are. */
export abstract class FleetBase<R extends Revision | ContainerRevision = Revision | ContainerRevision>
  implements RosterOwner, Claimant
{
  readonly roster: Roster;
  readonly load: Load;
  resolution: Resolution;
  protected readonly context: FleetContext;
  protected readonly revisions: RevisionState<R>;
  protected bounds: Bounds;
  protected provision: Provision | undefined;
  protected crashLoop = new CrashLoop();
  #prewarm = false;
  #phase: 'new' | 'running' | 'deleted' | 'ended' = 'new';
  #reportedReason: string | undefined;
  #cancelTick: (() => void) | undefined;

  /** A `predecessor`, of another executor type, hands over its instances, which serve until they are replaced. */
  constructor(resolution: Resolution, context: FleetContext, predecessor?: FleetBase) {
    this.resolution = resolution;
    this.context = context;
    this.bounds = boundsOf(resolution.fn);
    this.revisions = new RevisionState(context.inputExists);
    if (predecessor) predecessor.#end();
    this.load = predecessor?.load ?? new Load();
    this.roster = predecessor?.roster ?? new Roster(this, context);
    this.roster.handTo(this);
  }

  get fn(): Runnable {
    return this.resolution.fn;
  }

  get namespace(): string {
    return this.fn.metadata.namespace;
  }

  /** How many instances its settings keep, with or without calls. */
  get keeps(): number {
    return this.bounds.keep;
  }

  /** Whether it has instances, or a Deployment that is to make some. */
  get isOccupied(): boolean {
    return !this.roster.isEmpty || this.size > 0;
  }

  get provisioned(): Provisioned | undefined {
    if (!this.provision) return undefined;
    const obstacle = this.revisions.problem ?? this.context.capacity.tenantShortage(this.roster);
    return { ...this.provision, ready: Math.min(this.size, this.provision.target), obstacle };
  }

  abstract get size(): number;
  abstract shed(): void;
  abstract get verdict(): Verdict | undefined;
  abstract idleSince(): number | undefined;
  abstract giveUpIdleInstance(): void;
  /** Whether this kind of fleet can run the revision. */
  abstract runs(revision: Revision | ContainerRevision): revision is R;
  /** Does whatever is due. `hasNewReport` if a router has just told of its calls. */
  protected abstract converge(hasNewReport: boolean): void;
  protected abstract retireIdle(): void;

  /** The archives from which an instance may yet be started. */
  heldArchives(): HeldArchive[] {
    const { namespace } = this.fn.metadata;
    return this.revisions.current().flatMap((revision) => {
      const source = hasCode(revision) ? revision.code.source : undefined;
      return source && 'archiveId' in source ? { namespace, id: source.archiveId } : [];
    });
  }

  /** With `prewarm`, a new revision is loaded even if no call asks for it. */
  update(resolution: Resolution, prewarm: boolean, provision?: Provision): void {
    const { outcome } = resolution;
    if (!isProblem(outcome) && !this.runs(outcome)) throw new TypeError('The revision needs another kind of fleet.');
    this.resolution = resolution;
    this.provision = provision;
    this.bounds = boundsOf(resolution.fn, provision?.instances);
    this.#prewarm = prewarm;
    this.revisions.want(outcome);
    this.roster.cancelStarts(({ id }) => this.revisions.isCurrent(id));
    if (this.#phase === 'new') this.#adoptSurvivors();
    this.settle();
  }

  /** A window of its provisioned concurrency has opened or closed, or is about to. */
  provide(provision: Provision): void {
    this.provision = provision;
    this.bounds = boundsOf(this.fn, provision.instances);
    this.settle();
  }

  /** The function was deleted, and its running calls finish. Or its namespace is no longer served, and they do not. */
  disband(atOnce = false): void {
    this.#phase = 'deleted';
    this.withdraw();
    this.roster.cancelStarts(() => false);
    if (atOnce) this.roster.endAll(0);
    this.roster.exchange([], this.roster.members('serving'));
    this.settle();
  }

  /** The executor is stopping. */
  stop(graceMs: number): void {
    this.#end();
    this.roster.close(graceMs);
  }

  onLoad(router: object, report: LoadReport): void {
    this.load.record(router, report);
    this.context.observer.onCalls(this.fn);
    for (const [instanceId, running] of Object.entries(report.running)) {
      const member = this.roster.get(instanceId);
      if (!member) continue;
      member.lastUsedAt = this.context.clock.now();
      member.fresh = false;
      member.usedBy.add(router);
      // It took a call just as it was found idle, and that call may outlast any drain.
      const isWanted = this.isRunning && member.revision.id === this.revisions.proven?.id;
      if (running > 0 && isWanted && member.state === 'draining' && member.retiredFor === 'idle')
        this.roster.exchange([member]);
    }
    this.#step(true);
  }

  onSpent(member: Member): void {
    this.roster.exchange([], [member], 'spent');
  }

  onDoubt(member: Member, patienceMs: number): void {
    const { clock, routers } = this.context;
    const which = { functionUid: this.fn.metadata.uid, instanceId: member.instance.id };
    routers.broadcast({ type: 'doubted', ...which, patienceMs });
    member.examine(patienceMs, clock, (responsive) => {
      if (responsive) return routers.broadcast({ type: 'vouch', ...which });
      if (!this.roster.has(member)) return;
      // One that we are ending, as for a suspension, is not to blame for its silence.
      if (!member.isCutShort) this.roster.exchange([], [member], 'unresponsive');
      if (member.state === 'stopping') member.instance.stop(0);
      this.settle();
    });
  }

  onVacancy(): void {
    this.settle();
  }

  onCrash({ revision, startedAt }: Member, cause: string): void {
    if (revision.id === this.revisions.proven?.id) this.crashLoop.record(cause, startedAt, this.context.clock.now());
  }

  protected get isRunning(): boolean {
    return this.#phase === 'running';
  }

  /** Whether the function should have an instance. */
  protected get isNeeded(): boolean {
    const { candidate, problem } = this.revisions;
    const isBusy = this.load.waiting > 0 || this.roster.members('serving').length > 0;
    return isBusy || this.bounds.min > 0 || (this.#prewarm && candidate !== undefined && !problem);
  }

  /** Whether the passing of time alone can make something due. */
  protected get isAwake(): boolean {
    return !this.roster.isEmpty || this.isNeeded;
  }

  /** After anything that may change the verdict, or which code is in use. */
  protected settle(): void {
    if (this.#phase === 'ended') return;
    const { driver, observer } = this.context;
    this.#step(false);
    const wanted = this.isRunning ? this.revisions.current() : [];
    driver.retain(this.fn.metadata.uid, [...wanted, ...this.roster.revisions()]);
    // A Deployment would replace an instance that is stopping, so it goes as soon as no router needs its pods.
    const inUse = this.roster.members('standby', 'serving', 'draining').map(({ revision }) => revision);
    driver.workloads?.retain(this.fn.metadata.uid, [...wanted, ...inUse]);
    this.#reportedReason = this.verdict?.reason;
    if (this.isRunning) observer.onStatus(this.fn);
    else if (this.roster.isEmpty) observer.onDisbanded(this.fn);
  }

  protected noteFailure(revision: R, problem: Problem): void {
    this.revisions.failed(revision, problem, this.context.clock.now());
    this.context.observer.onOutput(this.fn, '', 'platform', `The function could not be started: ${problem.message}`);
  }

  protected failWaitingCalls(problem: Problem | undefined): void {
    if (!problem || this.load.waiting === 0 || this.roster.members('serving').length > 0) return;
    this.load.clearWaiting();
    const { message, quota } = problem;
    if (quota === 'instances' || problem.code === 'AtCapacity') this.context.observer.onStartRejected?.(this.fn);
    this.context.routers.broadcast({ type: 'failure', functionUid: this.fn.metadata.uid, message, quota });
  }

  /** Lets go of the function's Deployment, if it has one. That is removed once none of its pods is in use. */
  protected withdraw(): void {
    this.context.driver.workloads?.abandon(this.fn.metadata.uid);
    this.context.capacity.reserve(this.roster, 0);
  }

  /** Whether the tenant's terms forbid older code that would otherwise serve while the wanted code cannot. */
  protected isBarred(revision: Terms): boolean {
    const { problem } = this.revisions;
    if (!problem) return false;
    return problem.stopsFunction || this.context.limits?.allows(this.namespace, revision) === false;
  }

  #retireBarred(): void {
    const { revisions, roster } = this;
    if (!revisions.problem) return;
    if (revisions.proven && this.isBarred(revisions.proven)) revisions.proven = undefined;
    roster.cancelStarts((revision) => !this.isBarred(revision));
    if (revisions.problem.code === 'TenantSuspended') roster.endAll(0);
    const barred = roster.members('serving').filter(({ revision }) => this.isBarred(revision));
    if (barred.length > 0) roster.exchange([], barred);
  }

  /** Instances of older code serve on until the wanted code has replaced them, as in any update. */
  #adoptSurvivors(): void {
    this.#phase = 'running';
    const survivors = this.roster.adopt();
    const { candidate } = this.revisions;
    const current = survivors.filter(({ revision }) => revision.id === candidate?.id);
    if (candidate && current.length > 0) this.revisions.loaded(candidate);
    // Nothing tells whether an instance that takes one call has had it.
    const outgoing = survivors.filter((one) => one.revision.onceOnly || (current.length > 0 && !current.includes(one)));
    if (survivors.length > 0) this.roster.exchange(survivors, outgoing);
    else this.context.observer.onServing(this.fn, this.roster.members('serving'));
  }

  #end(): void {
    this.#phase = 'ended';
    this.withdraw();
    this.#cancelTick?.();
  }

  #step(hasNewReport: boolean): void {
    if (!this.isRunning) return this.#cancelTick?.();
    this.#retireBarred();
    this.converge(hasNewReport);
    if (this.load.waiting > 0 && this.size === 0 && !this.roster.hasProspects)
      this.failWaitingCalls(this.context.capacity.refusalAfter(this.roster, this.load.longestWaitMs));
    if (this.isAwake && !this.revisions.problem?.stopsFunction)
      this.#cancelTick ??= this.context.clock.after(TICK_MS, () => this.#tick());
  }

  #tick(): void {
    this.#cancelTick = undefined;
    this.retireIdle();
    this.#step(false);
    // Time and load can change the verdict too.
    if (this.verdict?.reason !== this.#reportedReason) this.settle();
  }
}
