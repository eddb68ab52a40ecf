import type { KubeClient } from '@isomer/controller';
import type { Tunnel } from '@isomer/controller/port-forward';
import type { PlatformEndpoints, PublishedImage } from '@isomer/protocol/discovery';
import type { Terminal } from '../output/terminal.ts';

export type Endpoint = keyof PlatformEndpoints;

export interface Address {
  /** The base URL, with no slash at its end. */
  url: string;
  /** Present when only the cluster can dial `url`. */
  tunnel?(signal?: AbortSignal): Promise<Tunnel>;
}

/** The platform that a command works on. */
export interface Target {
  kind: 'standalone' | 'cluster';
  description: string;
  client: KubeClient;
  namespace: string;
  terminal: Terminal;
  /** Where the platform's own objects are. */
  platformNamespace: string;
  addressOf(endpoint: Endpoint): Promise<Address>;
  /** The image of the Node.js runtime that was installed with the platform, if it has one. */
  nodeRuntimeImage(): Promise<string | undefined>;
  /** The same for its other images. Standalone has none. */
  publishedImage?(key: PublishedImage): Promise<string | undefined>;
}
