import { functionSettings, objectKey } from '@isomer/api';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import type { ExecutorMessage, LoadReport } from '@isomer/protocol/link';
import { MultiMap } from '@isomer/service';
import type { FleetContext } from './fleet/context.ts';
import { Fleet } from './fleet/fleet.ts';
import type { FleetBase } from './fleet/fleet-base.ts';
import type { Member } from './fleet/member.ts';
import { WorkloadFleet } from './fleet/workload-fleet.ts';
import { isProblem } from './problem.ts';
import type { Provision } from './provisioning/provisioner.ts';
import type { Resolution } from './revisions/resolver.ts';
import type { LinkHandler } from './router-links.ts';
import { fleetKeyOf, splitFleetKey } from './versions/fleet-key.ts';

/** A router with waiting calls reports several times in this, so an older report is of calls that have gone. */
const EARLY_REPORT_MS = 100;

const SHOWN_AS = { standby: 'starting', serving: 'serving', draining: 'draining', stopping: 'draining' } as const;

function summarize({ fn, load }: FleetBase, { instance, revision, state, startedAt }: Member): InstanceSummary {
  return {
    name: instance.id,
    state: SHOWN_AS[state],
    environment: revision.environmentName,
    function: fn.metadata.name,
    version: fn.version?.name,
    executorType: revision.executorType,
    address: `${instance.host}:${instance.port}`,
    pid: instance.pid,
    memoryLimitBytes: revision.memoryLimitBytes,
    runningCalls: load.runningOn(instance.id),
    startedAt: new Date(startedAt).toISOString(),
  };
}

/** The fleet of every function and of every version in use, and the way from a router's message to the one that it concerns. */
export class Fleets implements LinkHandler {
  readonly #context: FleetContext;
  readonly #byKey = new Map<string, FleetBase>();
  /** The keys of a function's own fleet and of its versions'. */
  readonly #keysByFunction = new MultiMap<string>();
  /** Includes deleted functions, until their instances have ended. */
  readonly #byUid = new Map<string, FleetBase>();
  /** Each router's last report on a function that was still being resolved. It spares a first call the wait for the next. */
  readonly #early = new Map<object, { report: LoadReport; at: number }>();

  constructor(context: FleetContext) {
    this.#context = context;
  }

  get(key: string): FleetBase | undefined {
    return this.#byKey.get(key);
  }

  ofFunction(functionKey: string): FleetBase[] {
    return [...this.#keysByFunction.get(functionKey)].flatMap((key) => this.#byKey.get(key) ?? []);
  }

  values(): MapIterator<FleetBase> {
    return this.#byKey.values();
  }

  apply(resolution: Resolution, prewarm: boolean, provision?: Provision): void {
    const key = fleetKeyOf(resolution.fn);
    const fleet = this.#fleetFor(resolution, this.#byKey.get(key));
    this.#byKey.set(key, fleet);
    this.#keysByFunction.add(objectKey(resolution.fn), key);
    this.#byUid.set(resolution.fn.metadata.uid, fleet);
    fleet.update(resolution, prewarm, provision);
    for (const [router, { report, at }] of this.#early) {
      if (report.functionUid !== resolution.fn.metadata.uid) continue;
      this.#early.delete(router);
      if (this.#context.clock.now() - at < EARLY_REPORT_MS) fleet.onLoad(router, report);
    }
  }

  disband(key: string, atOnce = false): void {
    const fleet = this.#byKey.get(key);
    this.#byKey.delete(key);
    this.#keysByFunction.delete(splitFleetKey(key).functionKey, key);
    fleet?.disband(atOnce);
  }

  /** Ends what is left of the namespace's deleted functions, whose calls would otherwise be allowed to finish. */
  cutShortDeleted(namespace: string): void {
    for (const fleet of [...this.#byUid.values()])
      if (fleet.namespace === namespace && this.get(fleetKeyOf(fleet.fn)) !== fleet) fleet.disband(true);
  }

  forget(uid: string): void {
    this.#byUid.delete(uid);
  }

  stop(graceMs: number): void {
    for (const fleet of this.#byUid.values()) fleet.stop(graceMs);
  }

  instances(namespace: string): InstanceSummary[] {
    return [...this.#byUid.values()]
      .filter(({ fn }) => fn.metadata.namespace === namespace)
      .flatMap((fleet) => fleet.roster.members().map((member) => summarize(fleet, member)));
  }

  async collectOutput(key: string): Promise<void> {
    const members = this.ofFunction(key).flatMap(({ roster }) => roster.members());
    await Promise.all(members.map(({ instance }) => instance.collectOutput?.()));
  }

  *announcements(): Iterable<ExecutorMessage> {
    for (const { roster } of this.#byUid.values()) if (!roster.isEmpty) yield roster.announcement();
  }

  onMessage(router: object, message: Parameters<LinkHandler['onMessage']>[1]): void {
    const fleet = this.#byUid.get(message.functionUid);
    if (message.type === 'load') {
      if (fleet) return fleet.onLoad(router, message);
      this.#early.set(router, { report: message, at: this.#context.clock.now() });
      return this.#context.observer.onStrayCalls?.(message.functionUid);
    }
    const member = fleet?.roster.get(message.instanceId);
    if (fleet && message.type === 'failed') this.#context.observer.onFailedCall?.(fleet.fn, member?.instance, message);
    if (!fleet || !member) return;
    if (message.type === 'spent') fleet.onSpent(member);
    else if (message.type === 'doubt') fleet.onDoubt(member, message.patienceMs);
  }

  onRouterGone(router: object): void {
    this.#early.delete(router);
    for (const { load } of this.#byUid.values()) load.forget(router);
  }

  #fleetFor(resolution: Resolution, existing: FleetBase | undefined): FleetBase {
    const { fn, outcome } = resolution;
    if (existing && (isProblem(outcome) || existing.runs(outcome))) return existing;
    const { workloads } = this.#context.driver;
    // A namespace may be served again while its last instances are still ending.
    const predecessor = existing ?? this.#byUid.get(fn.metadata.uid);
    return workloads && functionSettings(fn).executorType !== 'poolmgr'
      ? new WorkloadFleet(resolution, this.#context, workloads, predecessor)
      : new Fleet(resolution, this.#context, predecessor);
  }
}
