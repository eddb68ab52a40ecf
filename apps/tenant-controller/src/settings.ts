import { parseQuantity } from '@isomer/api';
import type { NetworkPeer, NetworkPolicy } from '@isomer/controller/cluster-kinds';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { TENANTS_PORT } from '@isomer/protocol/tenant-api';
import { setting } from '@isomer/service';
import { z } from 'zod';

const bytes = (fallback: string) =>
  z
    .string()
    .transform((text) => parseQuantity(text))
    .pipe(z.number('expected an amount such as 256Mi').positive('expected an amount such as 256Mi'))
    .prefault(fallback);

export const tenantControllerSettings = namespaceSettings.extend({
  TENANTS_HOST: setting.text('0.0.0.0'),
  TENANTS_PORT: setting.port(TENANTS_PORT),
  /** Of billing-ingest, which a purge must reach too. */
  BILLING_URL: setting.optionalText(),
  /** How long a deleted tenant's finalizer waits for its instances to end. */
  TENANT_LEAVE_SECONDS: setting.integer(120),
  /** How often the bytes of a tenant with `quotas.storedBytes` are counted. */
  TENANT_COUNT_SECONDS: setting.integer(10, 1),
  /** The code that a tenant which is not trusted may keep inside its Packages, and so in the executor's memory. */
  TENANT_MAX_INLINE_BYTES: bytes('32Mi'),
});

export type TenantControllerSettings = z.output<typeof tenantControllerSettings>;

const cidr = z.union([z.cidrv4(), z.cidrv6()], 'expected ranges such as 203.0.113.0/24 or 2001:db8::/32');
const selector = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z
    .array(z.strictObject({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
    .optional(),
});
const peers = z
  .array(
    z.strictObject({
      namespaceSelector: selector.optional(),
      podSelector: selector.optional(),
      ipBlock: z.strictObject({ cidr, except: z.array(cidr).optional() }).optional(),
    }),
  )
  // To Kubernetes, no peers means every address.
  .min(1, 'expected at least one peer');
const port = z.strictObject({
  protocol: z.enum(['TCP', 'UDP', 'SCTP']).default('TCP'),
  port: z.union([z.int(), z.string()]).optional(),
  endPort: z.int().optional(),
});

function json<Value>(shape: z.ZodType, fallback: NoInfer<Value>) {
  const parsed = z.string().transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue('expected JSON');
      return z.NEVER;
    }
  });
  return parsed.pipe(shape).prefault(JSON.stringify(fallback)) as z.ZodType<Value, string | undefined>;
}

const CLUSTER_DNS = {
  namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } },
  podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } },
};

/** What the chart tells the controller, for the objects that only a cluster has. */
export const clusterSettings = z.object({
  /** Each has the ServiceAccount `isomer-<service>` and the ClusterRole `isomer-<service>-functions`. */
  TENANT_BOUND_SERVICES: setting.list(['router', 'executor', 'release-controller', 'mqtrigger-statestore']),
  TENANT_MAX_OBJECTS: setting.integer(1000, 1),
  TENANT_FETCHER_MEMORY: bytes('256Mi'),
  TENANT_NETWORK_POLICIES: setting.flag(true),
  TENANT_ROUTER_PORT: setting.port(8888),
  TENANT_FUNCTIONS_PORT: setting.port(8890),
  TENANT_STATE_PORT: setting.port(8893),
  TENANT_DNS_PEERS: json<NetworkPeer[]>(peers, [CLUSTER_DNS]),
  TENANT_EGRESS_ALLOW: json<NonNullable<NetworkPolicy['spec']['egress']>>(
    z.array(z.strictObject({ to: peers, ports: z.array(port).optional() })),
    [],
  ),
  TENANT_EGRESS_DENY: setting.list([]).pipe(z.array(cidr)),
});

export type ClusterSettings = z.output<typeof clusterSettings>;
