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
import type { Broker } from '../brokers/broker.ts';
import type { DeliveryDeps } from '../delivery/deliver.ts';
import { publishSubscriptions } from '../metrics.ts';
import { bindingOf } from './binding.ts';
import type { Pauses } from './pauses.ts';
import { Subscription } from './subscription.ts';

/** A trigger that meets an obstacle at every other message must not write its status as often. */
const STATUS_DELAY_MS = 2000;

export interface ControllerOptions extends Omit<DeliveryDeps, 'broker'> {
  client: KubeClient;
  /** Already started. */
  triggers: WatchCache<MessageQueueTrigger>;
  brokers: readonly Broker[];
  pauses: Pauses;
  registry: Registry;
  drainMs: number;
}

/** Keeps a subscription for each trigger that a broker serves, and every trigger's conditions. */
export class TriggerController {
  readonly #options: ControllerOptions;
  readonly #brokerTypes: string[];
  readonly #statuses: WorkQueue;
  readonly #current = new Map<string, Subscription>();
  /** Those that are finishing their calls, each with the end of that. */
  readonly #ending = new Map<Subscription, Promise<void>>();
  #isStopped = false;

  constructor(options: ControllerOptions) {
    const { triggers, brokers, log, clock, registry } = options;
    this.#options = options;
    this.#brokerTypes = brokers.map(({ type }) => type);
    this.#statuses = new WorkQueue((key) => this.#writeStatus(key), { name: 'mq-triggers', log, clock, registry });
    publishSubscriptions(registry, () => [...this.#current.values()]);
    triggers.onChange((key, trigger) => this.#converge(key, trigger));
    options.pauses.onChange((namespace) => {
      for (const trigger of triggers.values()) {
        if (trigger.metadata.namespace === namespace) this.#converge(objectKey(trigger.metadata), trigger);
      }
    });
    for (const trigger of triggers.values()) this.#converge(objectKey(trigger.metadata), trigger);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    const all = [...this.#current.values(), ...this.#ending.keys()];
    const stops = all.map((subscription) => subscription.stop(this.#options.drainMs));
    await Promise.all([...stops, ...this.#ending.values(), this.#statuses.stop()]);
    this.#current.clear();
  }

  #converge(key: string, trigger: Stored<MessageQueueTrigger> | undefined): void {
    if (this.#isStopped) return;
    const before = this.#current.get(key);
    const pause = trigger && this.#options.pauses.of(trigger.metadata.namespace);
    if (before && trigger && !pause && before.binding.generation === trigger.metadata.generation) {
      // Only the reader puts a status right that another changed, or two replicas could go on undoing each other.
      if (before.state.isReading && !before.state.obstacle) this.#statuses.addAfter(key, STATUS_DELAY_MS);
      return;
    }
    this.#current.delete(key);
    if (before) this.#end(before, !trigger);
    if (!trigger) return;
    const binding = bindingOf(trigger, this.#brokerTypes);
    const broker = this.#options.brokers.find(({ type }) => type === trigger.spec.messageQueueType);
    if ('reason' in binding || !broker || pause) return this.#statuses.add(key);
    const onChange = (isFirst: boolean) =>
      this.#statuses.addAfter(key, isFirst ? CLUSTER_STATUS_DELAY_MS : STATUS_DELAY_MS);
    this.#current.set(key, new Subscription(binding, { ...this.#options, broker, after: before?.ended, onChange }));
  }

  /** An edit waits for the call in hand however long it takes, so that it does not run twice. */
  #end(subscription: Subscription, isDeleted: boolean): void {
    const { drainMs, log } = this.#options;
    const { broker, binding } = subscription;
    const ending = subscription
      .stop(isDeleted ? drainMs : undefined)
      .then(() => (isDeleted ? broker.forget(binding) : undefined))
      .catch((error) => log.warn({ cause: describeError(error) }, "a deleted trigger's position is left for later"))
      .finally(() => this.#ending.delete(subscription));
    this.#ending.set(subscription, ending);
  }

  async #writeStatus(key: string): Promise<void> {
    const { client, triggers } = this.#options;
    const trigger = triggers.get(key);
    if (trigger) await writeConditions(client, messageQueueTriggers, trigger, this.#conditionsOf(key, trigger));
  }

  #conditionsOf(key: string, trigger: Stored<MessageQueueTrigger>): ConditionUpdate[] {
    const binding = bindingOf(trigger, this.#brokerTypes);
    if ('reason' in binding) return ['BindingReady', 'Ready'].map((type) => ({ type, status: 'False', ...binding }));
    const pause = this.#options.pauses.of(binding.namespace);
    if (pause) return ['BindingReady', 'Ready'].map((type) => ({ type, status: 'False', ...pause }));
    return this.#current.get(key)?.conditions ?? [];
  }
}
