import {
  bareHost,
  clusterEndpoints,
  type Endpoint,
  endpointsAt,
  Lookups,
  localAddresses,
  permittedAddresses,
  type Refusal,
} from '@isomer/address-policy';
import type { KubeClient } from '@isomer/controller';
import { type Clock, describeError, PlatformError } from '@isomer/service';
import type { Connection } from '../brokers/driver.ts';
import type { MqTriggerSettings } from '../settings.ts';

/** How long the list of the platform's addresses is good, however often brokers are dialled. */
const FRESH_MS = 10_000;

const REFUSALS: Record<Refusal, string> = {
  never: 'a link-local, metadata or multicast address',
  platform: "one of the platform's own services",
  loopback: 'a loopback address, which only MQ_BROKER_ALLOW_LOOPBACK permits',
  denied: 'an address that MQ_BROKER_DENY names',
  private: 'a private address, which an operator can add to MQ_BROKER_ALLOW',
  closed: 'an address that TENANT_EGRESS_DENY closes to tenants, and that an operator can add to MQ_BROKER_ALLOW',
};

export interface AddressOptions {
  client: KubeClient;
  settings: MqTriggerSettings;
  clock: Clock;
  /** In a cluster: the namespace whose Services and pods are the platform's. */
  platformNamespace?: string | undefined;
  /** Outside one: where its services listen. */
  platformUrls?: (() => readonly string[]) | undefined;
}

/** Where the shared consumer may connect for a trigger. It stands inside the platform's network, and tenants do not. */
export class BrokerAddresses {
  readonly #options: AddressOptions;
  readonly #lookups: Lookups;
  #cluster: { endpoints: Promise<Endpoint[]>; askedAt: number } | undefined;

  constructor(options: AddressOptions) {
    this.#options = options;
    this.#lookups = new Lookups(options.settings.UV_THREADPOOL_SIZE, options.clock);
  }

  /** A trusted namespace may use any private address, and a broker that runs beside the platform. */
  resolverFor(namespace: string, isTrusted: boolean): Connection['resolve'] {
    const { client, settings, platformUrls } = this.#options;
    return async (host, port) => {
      const platform = await Promise.all([
        endpointsAt([client.server, ...(platformUrls?.() ?? [])]),
        isTrusted ? [] : this.#clusterEndpoints(),
      ]).catch((error) => {
        throw new Error(
          `The platform's own addresses cannot be listed, so none can be judged: ${describeError(error)}`,
        );
      });
      const addresses = await permittedAddresses(
        { host: bareHost(host), port },
        {
          allow: isTrusted ? ['*'] : settings.MQ_BROKER_ALLOW,
          deny: settings.MQ_BROKER_DENY,
          closed: settings.TENANT_EGRESS_DENY,
          allowLoopback: settings.MQ_BROKER_ALLOW_LOOPBACK,
          clusterDomain: settings.CLUSTER_DOMAIN,
          platform: platform.flat(),
          local: localAddresses(),
        },
        this.#lookups.resolverFor(namespace),
      );
      if (typeof addresses !== 'string') return addresses;
      throw new PlatformError(
        'ADDRESS_FORBIDDEN',
        `A trigger may not connect to ${host}: it leads to ${REFUSALS[addresses]}.`,
      );
    };
  }

  async #clusterEndpoints(): Promise<Endpoint[]> {
    const { client, clock, platformNamespace } = this.#options;
    if (!platformNamespace) return [];
    if (!this.#cluster || clock.now() - this.#cluster.askedAt >= FRESH_MS) {
      const endpoints = clusterEndpoints(client, platformNamespace, AbortSignal.timeout(FRESH_MS));
      this.#cluster = { endpoints, askedAt: clock.now() };
    }
    return this.#cluster.endpoints;
  }
}
