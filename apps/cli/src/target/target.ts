import type { KubeClient } from '@isomer/controller';
import type { PlatformEndpoints } from '@isomer/protocol/discovery';
import type { Terminal } from '../output/terminal.ts';

export type Endpoint = keyof PlatformEndpoints;

/** The platform that a command works on. */
export interface Target {
  kind: 'standalone' | 'cluster';
  description: string;
  client: KubeClient;
  namespace: string;
  terminal: Terminal;
  /** The base URL of a service, with no slash at its end. */
  urlOf(endpoint: Endpoint): Promise<string>;
}
