import { BlockList, isIPv6 } from 'node:net';
import { LABELS, type TenantSettings } from '@isomer/api';
import type { NetworkPeer, NetworkPolicy } from '@isomer/controller/cluster-kinds';
import { BUILD_PORT, BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { CONNECTOR_API_PORT } from '@isomer/protocol/connector';
import { FETCHER_PORT, RUNTIME_PORT } from '@isomer/protocol/fetcher';
import type { ClusterSettings } from '../settings.ts';

const STORAGE_PORT = 8000;
const DNS_PORT = 53;

/** In IPv6 the private, link-local, mapped and translated ranges all lie outside the global one. */
const PUBLIC_RANGES = ['0.0.0.0/0', '2000::/3'];
const NOT_PUBLIC = [
  ...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'],
  // Carrier-grade NAT, the benchmark range and class E serve as pod networks. The first has Alibaba's metadata.
  ...['100.64.0.0/10', '198.18.0.0/15', '240.0.0.0/4'],
  // Link-local, with most clouds' metadata; Oracle's; and Azure's host agent.
  ...['169.254.0.0/16', '192.0.0.0/24', '168.63.129.16/32'],
  ...['0.0.0.0/8', '127.0.0.0/8', '224.0.0.0/4'],
  // Teredo and 6to4 carry IPv4 addresses.
  ...['2001::/32', '2002::/16'],
];

function parseRange(cidr: string) {
  const [address = '', bits] = cidr.split('/');
  return { address, bits: Number(bits), family: isIPv6(address) ? ('ipv6' as const) : ('ipv4' as const) };
}

function covers(outerRange: string, innerRange: string): boolean {
  const [outer, inner] = [parseRange(outerRange), parseRange(innerRange)];
  if (outer.family !== inner.family || outer.bits > inner.bits) return false;
  const list = new BlockList();
  list.addSubnet(outer.address, outer.bits, outer.family);
  return list.check(inner.address, inner.family);
}

/** Kubernetes refuses an exception that is not strictly inside its block. */
function publicInternet(alsoDenied: readonly string[]): NetworkPeer[] {
  const denied = [...new Set([...NOT_PUBLIC, ...alsoDenied])];
  return PUBLIC_RANGES.filter((cidr) => !denied.some((range) => covers(range, cidr))).map((cidr) => ({
    ipBlock: { cidr, except: denied.filter((range) => covers(cidr, range)) },
  }));
}

const tcp = (...ports: number[]) => ports.map((port) => ({ protocol: 'TCP', port }));

const service = (home: string, svc: string): NetworkPeer => ({
  namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': home } },
  podSelector: { matchLabels: { svc } },
});

function ingressPolicies(namespace: string, home: string): NetworkPolicy[] {
  const [router, executor] = [service(home, 'router'), service(home, 'executor')];
  const withFetcher = { key: LABELS.executorType, operator: 'In', values: ['poolmgr', 'newdeploy'] };
  return [
    {
      metadata: { namespace, name: 'isomer-tenant-functions' },
      spec: {
        podSelector: { matchExpressions: [withFetcher] },
        policyTypes: ['Ingress'],
        ingress: [
          { from: [router], ports: tcp(RUNTIME_PORT) },
          { from: [executor], ports: tcp(FETCHER_PORT, RUNTIME_PORT) },
        ],
      },
    },
    {
      metadata: { namespace, name: 'isomer-tenant-container-functions' },
      spec: {
        podSelector: { matchLabels: { [LABELS.executorType]: 'container' } },
        policyTypes: ['Ingress'],
        // These choose their own port.
        ingress: [{ from: [router, executor] }],
      },
    },
    {
      metadata: { namespace, name: 'isomer-tenant-builders' },
      spec: {
        podSelector: { matchExpressions: [{ key: BUILDER_LABEL, operator: 'Exists' }] },
        policyTypes: ['Ingress'],
        ingress: [{ from: [service(home, 'buildermgr')], ports: tcp(FETCHER_PORT, BUILD_PORT) }],
      },
    },
  ];
}

/** It selects every pod, so that no label is a way out. */
function egressPolicy(namespace: string, home: string, cluster: ClusterSettings): NetworkPolicy {
  const internet = publicInternet(cluster.TENANT_EGRESS_DENY);
  const egress = [
    { to: cluster.TENANT_DNS_PEERS, ports: [{ protocol: 'UDP', port: DNS_PORT }, ...tcp(DNS_PORT)] },
    { to: [service(home, 'storagesvc')], ports: tcp(STORAGE_PORT) },
    { to: [service(home, 'statesvc')], ports: tcp(cluster.TENANT_STATE_PORT) },
    { to: [service(home, 'router')], ports: tcp(cluster.TENANT_ROUTER_PORT, cluster.TENANT_FUNCTIONS_PORT) },
    { to: [service(home, 'mqtrigger-statestore')], ports: tcp(CONNECTOR_API_PORT) },
    // Such as a database that the operator runs for it.
    { to: [{ podSelector: {} }] },
    // A rule without peers would allow everything.
    ...(internet.length > 0 ? [{ to: internet }] : []),
    ...cluster.TENANT_EGRESS_ALLOW,
  ];
  return {
    metadata: { namespace, name: 'isomer-tenant-egress' },
    spec: { podSelector: {}, policyTypes: ['Egress'], egress },
  };
}

export function networkPoliciesFor(
  { namespace, isTrusted }: Pick<TenantSettings, 'namespace' | 'isTrusted'>,
  home: string,
  cluster: ClusterSettings,
): NetworkPolicy[] {
  if (!cluster.TENANT_NETWORK_POLICIES) return [];
  return [...ingressPolicies(namespace, home), ...(isTrusted ? [] : [egressPolicy(namespace, home, cluster)])];
}
