import type { KubeClient } from '@isomer/controller';
import type { Tunnel } from '@isomer/controller/port-forward';
import type { PlatformEndpoints } from '@isomer/protocol/discovery';

export type Endpoint = keyof PlatformEndpoints;

export interface Address {
  /** The base URL, with no slash at its end. */
  url: string;
  /** Present when only the cluster can dial `url`. */
  tunnel?(signal?: AbortSignal): Promise<Tunnel>;
}

/** A platform as one user reaches it, and the namespace that they are working in. */
export interface Platform {
  kind: 'standalone' | 'cluster';
  /** Has the user's credentials. */
  client: KubeClient;
  namespace: string;
  /** Where the platform's own objects are. */
  platformNamespace: string;
  addressOf(endpoint: Endpoint): Promise<Address>;
}
