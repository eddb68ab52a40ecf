import { type MessageQueueTrigger, objectKey } from '@isomer/api';
import type { Tenancy } from '@isomer/controller';
import { type Clock, type Logger, MultiMap } from '@isomer/service';
import type { Broker, Header, Obstacle } from '../brokers/broker.ts';
import { connectionOf } from '../brokers/connection.ts';
import type { Connection, OpenBroker } from '../brokers/driver.ts';
import type { MqTriggerSettings } from '../settings.ts';
import type { Binding } from '../triggers/binding.ts';
import type { BrokerAddresses } from './addresses.ts';
import { DeferredBroker } from './deferred-broker.ts';
import type { TriggerSecrets } from './secrets.ts';
import { forbiddenTopic, NO_KAFKA, namesServers, sharedKafka } from './shared-kafka.ts';

export interface BrokersOptions {
  builtIn: Broker;
  loadDriver(type: string): Promise<OpenBroker>;
  secrets: TriggerSecrets;
  addresses: BrokerAddresses;
  tenancy: Pick<Tenancy, 'tenantOf'>;
  settings: MqTriggerSettings;
  log: Logger;
  clock: Clock;
}

/** One trigger's use of an outside broker. */
interface Use {
  binding: Binding;
  spec: MessageQueueTrigger['spec'];
  secretVersion?: string | undefined;
  onStale(): void;
}

/** Gives each trigger its way to a broker, on the terms of its namespace. */
export class Brokers {
  readonly #options: BrokersOptions;
  readonly #bySecret = new MultiMap<Use>();
  /** By namespace: those that count against MQ_MAX_BROKER_TRIGGERS. */
  readonly #admitted = new MultiMap<Use>();
  readonly #sharedKafka: DeferredBroker;

  constructor(options: BrokersOptions) {
    const { secrets, settings, log, clock } = options;
    this.#options = options;
    secrets.onChange((key, version) => {
      for (const use of [...this.#bySecret.get(key)]) if (use.secretVersion !== version) use.onStale();
    });
    const open = async () => this.#openWith('kafka', await sharedKafka(settings), log);
    this.#sharedKafka = new DeferredBroker('kafka', { open, close: (broker) => broker?.close() }, clock);
  }

  /** A namespace without a tenant is the operator's own. */
  isTrusted(namespace: string): boolean {
    return this.#options.tenancy.tenantOf(namespace)?.isTrusted !== false;
  }

  /** `onStale` is called when the trigger's Secret is no longer the one that was read. */
  forTrigger(binding: Binding, spec: MessageQueueTrigger['spec'], onStale: () => void): DeferredBroker {
    const { builtIn, clock } = this.#options;
    const { brokerType, namespace } = binding;
    if (brokerType === builtIn.type)
      return new DeferredBroker(brokerType, { open: async () => builtIn, close() {} }, clock);
    const use: Use = { binding, spec, onStale };
    const close = async (broker: Broker | undefined) => {
      if (spec.secret) this.#bySecret.delete(objectKey({ namespace, name: spec.secret }), use);
      this.#admitted.delete(namespace, use);
      await broker?.close();
    };
    return new DeferredBroker(brokerType, { open: () => this.#open(use), close }, clock);
  }

  /** Where async destinations of a type go. */
  outletFor(type: string): Pick<Broker, 'publish'> | undefined {
    if (type !== 'kafka') return type === this.#options.builtIn.type ? this.#options.builtIn : undefined;
    return {
      publish: async (namespace, topic, message) => {
        if (!this.#options.settings.MESSAGE_QUEUE_URL) return NO_KAFKA;
        const refusal = this.isTrusted(namespace) ? undefined : forbiddenTopic(namespace, [topic]);
        const headers: Header[] = [['fission-namespace', Buffer.from(namespace)]];
        return refusal ?? this.#sharedKafka.publish(namespace, topic, { ...message, headers });
      },
    };
  }

  /** Those of triggers are their holders' to close. */
  async close(): Promise<void> {
    await Promise.all([this.#options.builtIn.close(), this.#sharedKafka.close()]);
  }

  async #open(use: Use): Promise<Broker | Obstacle> {
    const { addresses, settings, log } = this.#options;
    const { namespace, name, brokerType, topic, respTopic, errorTopic } = use.binding;
    const isTrusted = this.isTrusted(namespace);
    const secret = (!isTrusted && this.#refusalOf(use)) || (await this.#secretOf(use));
    if ('reason' in secret) return secret;
    const own = connectionOf([use.spec.metadata ?? {}, secret.values], addresses.resolverFor(namespace, isTrusted));
    const ownLog = log.child({ trigger: `${namespace}/${name}` });
    if (brokerType !== 'kafka' || namesServers(own)) return this.#openWith(brokerType, own, ownLog);
    const shared = await sharedKafka(settings, isTrusted ? own : undefined);
    const refusal = !isTrusted && !('reason' in shared) && forbiddenTopic(namespace, [topic, respTopic, errorTopic]);
    return this.#openWith(brokerType, refusal || shared, ownLog);
  }

  async #openWith(type: string, connection: Connection | Obstacle, log: Logger): Promise<Broker | Obstacle> {
    const { loadDriver, clock } = this.#options;
    return 'reason' in connection ? connection : (await loadDriver(type))(connection, { log, clock });
  }

  /** A trigger keeps its place while it is broken too, since each try at it costs requests. */
  #refusalOf(use: Use): Obstacle | undefined {
    const { namespace } = use.binding;
    const max = this.#options.settings.MQ_MAX_BROKER_TRIGGERS;
    const others = [...this.#admitted.get(namespace)].filter((other) => other !== use);
    if (others.length >= max) {
      return {
        reason: 'TooManyTriggers',
        message: `Namespace "${namespace}" may have ${max} triggers on outside brokers. Delete one, or have MQ_MAX_BROKER_TRIGGERS raised.`,
      };
    }
    this.#admitted.add(namespace, use);
    return undefined;
  }

  async #secretOf(use: Use): Promise<{ values: Record<string, string> } | Obstacle> {
    const { secret: name } = use.spec;
    if (!name) return { values: {} };
    const ref = { namespace: use.binding.namespace, name };
    this.#bySecret.add(objectKey(ref), use);
    const { version, outcome } = await this.#options.secrets.read(ref);
    use.secretVersion = version;
    return outcome;
  }
}
