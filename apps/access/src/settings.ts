import type { PlatformEndpoints } from '@isomer/protocol/discovery';
import { setting } from '@isomer/service';
import { z } from 'zod';

const serviceUrl = () => z.url({ protocol: /^http$/, error: 'expected a URL such as http://router.fission' });

export const accessSettings = z.object({
  ACCESS_ROUTER_URL: serviceUrl(),
  ACCESS_ROUTER_INTERNAL_URL: serviceUrl(),
  ACCESS_EXECUTOR_URL: serviceUrl(),
  ACCESS_STORAGE_URL: serviceUrl(),
  ACCESS_STATE_URL: serviceUrl().optional(),
  ACCESS_TENANTS_URL: serviceUrl().optional(),
  ACCESS_BILLING_URL: serviceUrl().optional(),
  ACCESS_BUILDER_URL: serviceUrl().optional(),
  ACCESS_WORKFLOW_URL: serviceUrl().optional(),
  /** A port-forward arrives on the pod's loopback, where no other pod can reach. */
  ACCESS_HOST: setting.text('127.0.0.1'),
  /** For each service, so that many followers of logs do not keep uploads out. A namespace gets half of what is free. */
  ACCESS_MAX_CONNECTIONS: setting.integer(1000, 1),
  /** A call is silent for as long as its function runs. */
  ACCESS_IDLE_SECONDS: setting.integer(3600, 1, 86_400),
  /** For a caller's first bytes, and for a service to accept the connection. */
  ACCESS_START_SECONDS: setting.integer(10, 1, 600),
  ACCESS_DRAIN_SECONDS: setting.integer(20, 0, 3600),
});

export type AccessSettings = z.output<typeof accessSettings>;

export function servicesIn(settings: AccessSettings): [keyof PlatformEndpoints, string | undefined][] {
  return [
    ['routerUrl', settings.ACCESS_ROUTER_URL],
    ['routerInternalUrl', settings.ACCESS_ROUTER_INTERNAL_URL],
    ['executorUrl', settings.ACCESS_EXECUTOR_URL],
    ['storageUrl', settings.ACCESS_STORAGE_URL],
    ['stateUrl', settings.ACCESS_STATE_URL],
    ['tenantsUrl', settings.ACCESS_TENANTS_URL],
    ['billingUrl', settings.ACCESS_BILLING_URL],
    ['builderUrl', settings.ACCESS_BUILDER_URL],
    ['workflowUrl', settings.ACCESS_WORKFLOW_URL],
  ];
}
