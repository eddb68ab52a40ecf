import { type MessageQueueTrigger, messageQueueTriggers, objectKey, type Stored } from '@isomer/api';
import {
  CLUSTER_STATUS_DELAY_MS,
  type ConditionUpdate,
  type KubeClient,
  type WatchCache,
  WorkQueue,
  writeConditions,
} from '@isomer/controller';
import { describeError, type Registry } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import { BROKER_TYPES } from '../brokers/drivers.ts';
import type { Brokers } from '../connections/brokers.ts';
import type { DeferredBroker } from '../connections/deferred-broker.ts';
import type { Budgets } from '../delivery/budget.ts';
import type { DeliveryDeps } from '../delivery/deliver.ts';
import { publishSubscriptions } from '../metrics.ts';
import { type Binding, bindingOf } from './binding.ts';
import type { Connectors } from './connectors.ts';
import type { Pauses } from './pauses.ts';
import { placementConditions, placementOf } from './placement.ts';
import { both } from './readiness.ts';
import { Subscription } from './subscription.ts';

/** A trigger that meets an obstacle at every other message must not write its status as often. */
const STATUS_DELAY_MS = 2000;
/** Beyond its time to drain: for Kubernetes to tell a deleted trigger's connector, and for that to exit. */
const CONNECTOR_EXIT_MS = 15_000;

export interface ControllerOptions extends Omit<DeliveryDeps, 'broker'> {
  client: KubeClient;
  /** Already started. */
  triggers: WatchCache<MessageQueueTrigger>;
  brokers: Brokers;
  connectors?: Connectors | undefined;
  pauses: Pauses;
  budgets: Budgets;
  registry: Registry;
  drainMs: number;
}

/** A trigger as this replica has taken it on. */
interface Served {
  /** All that it was made from but its Secret. */
  terms: string;
  binding: Binding;
  broker: DeferredBroker;
  /** None where a connector reads. The broker is then only for redriven dead letters. */
  subscription: Subscription | undefined;
}

/** Keeps a subscription for each trigger that the shared consumer serves, and every trigger's conditions. */
export class TriggerController {
  readonly #options: ControllerOptions;
  readonly #statuses: WorkQueue;
  readonly #current = new Map<string, Served>();
  /** Those that are finishing their calls, each with the end of that. */
  readonly #ending = new Map<Served, Promise<void>>();
  readonly #stopping = new AbortController();

  constructor(options: ControllerOptions) {
    const { triggers, log, clock, registry } = options;
    this.#options = options;
    this.#statuses = new WorkQueue((key) => this.#writeStatus(key), { name: 'mq-triggers', log, clock, registry });
    publishSubscriptions(registry, () => [...this.#current.values()].flatMap(({ subscription }) => subscription ?? []));
    triggers.onChange((key) => this.#converge(key));
    options.connectors?.onChange((key) => {
      this.#converge(key);
      this.#statuses.addAfter(key, CLUSTER_STATUS_DELAY_MS);
    });
    options.pauses.onChange((namespace) => {
      for (const { metadata } of triggers.valuesIn(namespace)) this.#converge(objectKey(metadata));
    });
    for (const { metadata } of triggers.values()) this.#converge(objectKey(metadata));
  }

  /** How to give a trigger one of its dead letters. Undefined if there is no such trigger. */
  redeliveryFor(key: string): Pick<Served, 'binding' | 'broker'> | Obstacle | 'later' | undefined {
    const trigger = this.#options.triggers.get(key);
    const binding = trigger && bindingOf(trigger, BROKER_TYPES);
    return !binding || 'reason' in binding ? binding : (this.#current.get(key) ?? 'later');
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const served of this.#current.values()) this.#end(served, false);
    const stops = [...this.#ending.keys()].map(({ subscription }) => subscription?.stop(this.#options.drainMs));
    await Promise.all([...stops, ...this.#ending.values(), this.#statuses.stop()]);
    this.#current.clear();
  }

  #converge(key: string, isStale = false): void {
    if (this.#stopping.signal.aborted) return;
    const { triggers, pauses, brokers, connectors } = this.#options;
    const [trigger, before] = [triggers.get(key), this.#current.get(key)];
    const isShared = trigger && placementOf(trigger, connectors)?.by === 'shared';
    const { uid, generation, namespace = '' } = trigger?.metadata ?? {};
    const pause = trigger && pauses.of(namespace);
    const terms = JSON.stringify([uid, generation, isShared, brokers.isTrusted(namespace)]);
    if (before?.terms === terms && !pause && !isStale) {
      // Only the reader puts a status right that another changed, or two replicas could go on undoing each other.
      const state = before.subscription?.state;
      if (state?.isReading && !state.obstacle) this.#statuses.addAfter(key, STATUS_DELAY_MS);
      return;
    }
    this.#current.delete(key);
    if (before) this.#end(before, before.binding.uid !== uid);
    if (!trigger) return;
    const binding = bindingOf(trigger, BROKER_TYPES);
    if ('reason' in binding || pause) return this.#statuses.add(key);

    const broker = brokers.forTrigger(binding, trigger.spec, () => {
      if (this.#current.get(key)?.broker === broker) this.#converge(key, true);
    });
    const onChange = (isFirst: boolean) =>
      this.#statuses.addAfter(key, isFirst ? CLUSTER_STATUS_DELAY_MS : STATUS_DELAY_MS);
    const earlier = [...this.#ending].flatMap(([old, ending]) => (old.binding.uid === uid ? [ending] : []));
    const after = Promise.all(earlier).then(() => {});
    const subscription = isShared
      ? new Subscription(binding, { ...this.#options, broker, after, onChange })
      : undefined;
    this.#current.set(key, { terms, binding, broker, subscription });
    if (!subscription) this.#statuses.add(key);
  }

  /** An edit waits for the call in hand however long it takes, so that it does not run twice. */
  #end(served: Served, isDeleted: boolean): void {
    const { drainMs, log } = this.#options;
    const { broker, binding, subscription } = served;
    const warn = (message: string) => (error: unknown) =>
      log.warn({ trigger: `${binding.namespace}/${binding.name}`, cause: describeError(error) }, message);
    const ending = Promise.resolve(subscription?.stop(isDeleted ? drainMs : undefined))
      .then(() => (isDeleted ? this.#forget(served) : undefined))
      .catch(warn("a deleted trigger's position may be left behind"))
      .then(() => broker.close())
      .catch(warn('a connection to a broker did not close cleanly'))
      .finally(() => this.#ending.delete(served));
    this.#ending.set(served, ending);
  }

  async #forget({ broker, binding, subscription }: Served): Promise<void> {
    const { clock, drainMs } = this.#options;
    if (!subscription) {
      // At once, while its Secret is still there. And again later: until a connector ends, it may make its group anew.
      await broker.forget(binding).catch(() => {});
      await clock.sleep(drainMs + CONNECTOR_EXIT_MS, this.#stopping.signal).catch(() => {});
    }
    await broker.forget(binding);
  }

  async #writeStatus(key: string): Promise<void> {
    const { client, triggers } = this.#options;
    const trigger = triggers.get(key);
    if (trigger) await writeConditions(client, messageQueueTriggers, trigger, this.#conditionsOf(key, trigger));
  }

  #conditionsOf(key: string, trigger: Stored<MessageQueueTrigger>): readonly ConditionUpdate[] {
    const { pauses, connectors } = this.#options;
    const pause = pauses.of(trigger.metadata.namespace);
    if (pause) return both('False', pause);
    const placement = placementOf(trigger, connectors);
    if (!placement) return [];
    const where = placementConditions(trigger, placement);
    if (placement.by === 'connector') return [...where, ...placement.conditions];
    const binding = bindingOf(trigger, BROKER_TYPES);
    if (!('reason' in binding)) {
      const own = this.#current.get(key)?.subscription?.conditions ?? [];
      return own.length > 0 ? [...own, ...where] : [];
    }
    const isForeign = binding.reason === 'NotOwned';
    return both('False', isForeign ? { ...binding, message: `${binding.message} ${placement.why}` } : binding);
  }
}
