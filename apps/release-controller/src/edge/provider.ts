import type { HttpTrigger, KubeObject, Resource } from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import { PlatformError } from '@isomer/service';

export const ROUTER_SERVICE = { name: 'router', port: 80 } as const;

export type TriggerSpec = HttpTrigger['spec'];
export type ProviderName = NonNullable<TriggerSpec['routeConfig']>['provider'];
export type Verdict = Omit<ConditionUpdate, 'type'>;

/** An Ingress or an HTTPRoute. */
export interface EdgeObject extends KubeObject {
  spec?: object;
}

/** What an object asks of the edge. */
export interface Reach {
  /** "" stands for every host. */
  hosts: string[];
  paths: string[];
  /** Those with certificates. */
  secrets: string[];
  /** As `namespace/name`. */
  gateways: string[];
}

/** All that differs between the kinds of edge object. */
export interface Provider<T extends EdgeObject = EdgeObject> {
  readonly name: ProviderName;
  readonly resource: Resource<T>;
  /** With the server's defaults spelled out, so that an object in order compares equal. Throws `Refusal`. */
  specFor(trigger: TriggerSpec, existing: T | undefined): NonNullable<T['spec']>;
  /** Also of an object that someone else wrote. */
  reachOf(object: T): Reach;
  /** What to tell the trigger's author once the object is stored. */
  verdictOn(object: T): Verdict;
}

/** Why a trigger cannot have its object. */
export class Refusal extends PlatformError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super('EDGE_REFUSED', message);
    this.reason = reason;
  }
}

export function providerOf({ routeConfig, createingress }: TriggerSpec): ProviderName | undefined {
  return routeConfig?.provider ?? (createingress ? 'ingress' : undefined);
}

export function annotationsOf({ routeConfig, ingressconfig }: TriggerSpec): Record<string, string> {
  return (routeConfig ?? ingressconfig)?.annotations ?? {};
}

/** Host names as Kubernetes wants them, where "" stands for every host. */
export function normalHosts(hosts: readonly (string | undefined)[]): string[] {
  return [...new Set(hosts.map((host = '') => (host === '*' ? '' : host.toLowerCase())))];
}

export function describeAddresses(hosts: readonly (string | undefined)[], path: string): string {
  return `${path} on ${hosts.map((host) => host || 'every host').join(', ') || 'every host'}`;
}
