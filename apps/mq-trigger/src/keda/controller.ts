import { type MessageQueueTrigger, objectKey, type Stored } from '@isomer/api';
import { type Election, electLeader, type KubeClient, WorkQueue } from '@isomer/controller';
import { connectorKeys } from '@isomer/protocol/connector';
import { describeError, errorCode, PlatformError, type ServiceContext } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import type { Report } from '../connector/wire.ts';
import type { ConnectorsContext, Placement } from '../triggers/connectors.ts';
import { both } from '../triggers/readiness.ts';
import { ConnectorCluster } from './cluster.ts';
import { conditionsOf, revisionOf } from './conditions.ts';
import { hasDriver, type Plan, planFor, type Site } from './plan.ts';
import type { Reports } from './reports.ts';
import { termsOf } from './terms.ts';

type Trigger = Stored<MessageQueueTrigger>;

const LEASE = 'isomer-mq-connectors';
/** Nothing tells us when an object that is not ours goes. */
const CLASH_MS = 30_000;
/** How soon a report that another replica took is seen here. */
const READ_REPORTS_MS = 5000;
const NO_KEDA: Obstacle = { reason: 'KedaNotInstalled', message: 'KEDA is not installed in this cluster.' };
const NOT_SERVED: Obstacle = { reason: 'NamespaceNotServed', message: 'The platform does not serve this namespace.' };

export interface KedaControllerOptions extends ServiceContext, Omit<ConnectorsContext, 'deadLetters'> {
  client: KubeClient;
  site: Site;
  reports: Reports;
  /** Of the Lease. */
  namespace: string;
}

/** What became of one generation of a trigger. */
interface Decision {
  uid: string;
  generation: number | undefined;
  /** Why it has no connector. */
  refusal?: Obstacle | undefined;
  /** The one that its pods should have. */
  revision?: string | undefined;
  /** Why its objects could not be written. */
  failure?: string | undefined;
  report?: Report | undefined;
}

const wantsConnector = (trigger: Trigger | undefined): trigger is Trigger => trigger?.spec.mqtkind === 'keda';

/**
 * Every replica decides who reads for each trigger, and comes to the same answer. Only the leader writes, or two with
 * different images or masters would undo each other's work during a rollout.
 */
export class KedaController {
  readonly #options: KedaControllerOptions;
  readonly #cluster: ConnectorCluster;
  readonly #queue: WorkQueue;
  readonly #election: Election;
  readonly #stopping = new AbortController();
  readonly #loops: Promise<unknown>;
  readonly #decisions = new Map<string, Decision>();
  /** The keys of the triggers of `mqtkind: keda`. */
  readonly #byUid = new Map<string, string>();
  readonly #listeners: ((key: string) => void)[] = [];

  constructor(options: KedaControllerOptions) {
    const { client, triggers, tenancy, secrets, site, namespace, log, clock, registry } = options;
    this.#options = options;
    this.#queue = new WorkQueue((key, signal) => this.#reconcile(key, signal), {
      name: 'connectors',
      log,
      clock,
      registry,
    });
    const reviewAll = () => {
      for (const { metadata } of triggers.values()) this.#queue.add(objectKey(metadata));
    };
    this.#cluster = new ConnectorCluster({
      ...{ client, log, clock, discoveryMs: site.settings.KEDA_DISCOVERY_SECONDS * 1000, onKeda: reviewAll },
      onChange: (key, isEdit) => {
        if (isEdit) this.#queue.add(key);
        this.#announce(key);
      },
    });
    triggers.onChange((key, current, previous) => this.#onTrigger(key, current, previous));
    for (const trigger of triggers.values()) this.#onTrigger(objectKey(trigger.metadata), trigger, undefined);
    tenancy.onChange((changed) => this.#review(changed));
    secrets.onChange((key) => {
      const [owner = '', name] = key.split('/');
      this.#review(owner, ({ spec }) => spec.secret === name);
    });
    this.#election = electLeader(client, { namespace, name: LEASE, log, clock }, reviewAll);
    this.#loops = Promise.all([this.#cluster.follow(this.#stopping.signal), this.#readReports(this.#stopping.signal)]);
  }

  placementOf(trigger: Trigger): Placement | undefined {
    const decision = this.#decisions.get(objectKey(trigger.metadata));
    if (decision?.uid !== trigger.metadata.uid || decision.generation !== trigger.metadata.generation) return undefined;
    const { refusal, failure, revision, report } = decision;
    const canReport = hasDriver(trigger);
    if (refusal && canReport) return { by: 'shared', why: refusal.message };
    const trouble =
      refusal ?? (failure && { reason: 'ApplyFailed', message: `The connector cannot be set up: ${failure}` });
    if (trouble) return { by: 'connector', conditions: both('False', trouble) };
    const { deployment, scaledObject } = this.#cluster.observe(trigger);
    // Until the objects are there, only the leader could say anything.
    if (!deployment || !scaledObject || revisionOf(deployment) !== revision) return { by: 'connector', conditions: [] };
    return { by: 'connector', conditions: conditionsOf({ deployment, scaledObject, report, canReport }) };
  }

  onChange(listener: (key: string) => void): void {
    this.#listeners.push(listener);
  }

  holderOf(triggerUid: string): { trigger: Trigger; keys: Uint8Array[] } | undefined {
    const { triggers, tenancy, site } = this.#options;
    const trigger = triggers.get(this.#byUid.get(triggerUid) ?? '');
    if (!trigger || !tenancy.serves(trigger.metadata.namespace)) return undefined;
    const keyGeneration = tenancy.keyGenerationOf(trigger.metadata.namespace);
    return { trigger, keys: connectorKeys(site.masters, { triggerUid, keyGeneration }) };
  }

  async onReport({ metadata }: Trigger, report: Report): Promise<void> {
    const key = objectKey(metadata);
    this.#note(key, await this.#options.reports.take(metadata.uid, report, this.#decisions.get(key)?.revision));
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#queue.stop();
    await Promise.all([this.#election.stop(), this.#loops]);
  }

  #onTrigger(key: string, current: Trigger | undefined, previous: Trigger | undefined): void {
    if (current && previous && current.metadata.generation === previous.metadata.generation) return;
    const { namespace = '', uid = '' } = (current ?? previous)?.metadata ?? {};
    if (wantsConnector(current)) this.#byUid.set(uid, key);
    else this.#byUid.delete(uid);
    this.#queue.add(key);
    // The others' shares of the tenant's pods change.
    if (wantsConnector(current) !== wantsConnector(previous) && this.#options.tenancy.tenantOf(namespace))
      this.#review(namespace);
  }

  #triggersOf(namespace: string): Trigger[] {
    return this.#options.triggers.valuesIn(namespace).filter(wantsConnector);
  }

  #review(namespace: string, isConcerned = (_: Trigger) => true): void {
    for (const { metadata } of this.#triggersOf(namespace).filter(isConcerned)) this.#queue.add(objectKey(metadata));
  }

  async #valuesOf({
    metadata: { namespace },
    spec: { secret: name },
  }: Trigger): Promise<{ values: Record<string, string> } | Obstacle> {
    if (!name) return { values: {} };
    const { outcome } = await this.#options.secrets.read({ namespace, name });
    // An API server that is away is no reason to take a connector down.
    if ('reason' in outcome && outcome.reason === 'SecretUnreadable')
      throw new PlatformError(outcome.reason, outcome.message);
    return outcome;
  }

  async #plan(trigger: Trigger, signal: AbortSignal): Promise<Plan | Obstacle> {
    const { tenancy, site } = this.#options;
    const { namespace } = trigger.metadata;
    if (!tenancy.serves(namespace)) return NOT_SERVED;
    if (!this.#cluster.hasKeda) return NO_KEDA;
    const secret = await this.#valuesOf(trigger);
    if ('reason' in secret) return secret;
    const limits = {
      keyGeneration: tenancy.keyGenerationOf(namespace),
      maxTenantPods: site.settings.CONNECTOR_MAX_PODS,
    };
    const terms = termsOf(trigger, this.#triggersOf(namespace), tenancy.tenantOf(namespace), limits);
    const plan = planFor(trigger, secret.values, terms, site);
    return ('reason' in plan ? undefined : await this.#cluster.clash(trigger, plan, signal)) ?? plan;
  }

  async #reconcile(key: string, signal: AbortSignal): Promise<{ againInMs: number } | undefined> {
    const trigger = this.#options.triggers.get(key);
    if (!wantsConnector(trigger)) this.#decisions.delete(key);
    // Owner references remove what a deleted trigger had.
    if (!trigger || trigger.metadata.deletionTimestamp || this.#cluster.hasKeda === undefined) return undefined;
    if (!wantsConnector(trigger as Trigger | undefined)) {
      if (this.#election.isLeader) await this.#cluster.remove(trigger, signal, { alsoFissions: false });
      return undefined;
    }
    const { uid, generation } = trigger.metadata;
    const decide = (outcome: Omit<Decision, 'uid' | 'generation'>) => {
      this.#decisions.set(key, { uid, generation, report: this.#decisions.get(key)?.report, ...outcome });
      this.#announce(key);
    };
    const plan = await this.#plan(trigger, signal);
    if ('reason' in plan) {
      decide({ refusal: plan });
      // Fission's connector cannot sign, so it would take messages and lose them.
      if (this.#election.isLeader) await this.#cluster.remove(trigger, signal, { alsoFissions: plan !== NOT_SERVED });
      return plan.reason === 'NameTaken' ? { againInMs: CLASH_MS } : undefined;
    }
    const revision = revisionOf(plan.deployment);
    try {
      if (this.#election.isLeader) await this.#cluster.apply(trigger, plan, signal);
    } catch (error) {
      decide({ revision, failure: errorCode(error) === 'CONFLICT' ? undefined : describeError(error) });
      throw error;
    }
    decide({ revision });
    return undefined;
  }

  async #readReports(signal: AbortSignal): Promise<void> {
    const { triggers, reports, clock, log } = this.#options;
    while (!signal.aborted) {
      try {
        await clock.sleep(READ_REPORTS_MS, signal);
        for (const [key, { uid, refusal }] of this.#decisions) {
          const trigger = triggers.get(key);
          if (refusal || !trigger || !hasDriver(trigger) || signal.aborted) continue;
          const isRunning = this.#cluster.observe(trigger).deployment?.spec?.replicas;
          this.#note(key, isRunning ? await reports.read(uid) : undefined);
        }
      } catch (error) {
        if (!signal.aborted) log.debug({ cause: describeError(error) }, "cannot read connectors' reports for now");
      }
    }
  }

  #note(key: string, report: Report | undefined): void {
    const decision = this.#decisions.get(key);
    if (!decision) return;
    const summary = (of: Report | undefined) => JSON.stringify([of?.revision, of?.conditions]);
    const hasChanged = summary(report) !== summary(decision.report);
    decision.report = report;
    if (hasChanged) this.#announce(key);
  }

  #announce(key: string): void {
    for (const listener of this.#listeners) listener(key);
  }
}
