import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { endpointSlices } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { services } from '@isomer/controller/cluster-kinds';
import type { Endpoint } from './addresses.ts';

export type Resolve = (host: string) => Promise<LookupAddress[]>;

export const resolveBySystem: Resolve = (host) => lookup(host, { all: true });

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };

export const portOf = (url: { protocol: string; port: string }) => Number(url.port) || DEFAULT_PORTS[url.protocol] || 0;
export const bareHost = (hostname: string) => hostname.replace(/^\[|\]$/g, '');

export async function endpointsAt(urls: readonly string[]): Promise<Endpoint[]> {
  const endpoints: Endpoint[] = [];
  for (const url of urls.map((text) => new URL(text))) {
    for (const { address } of await resolveBySystem(bareHost(url.hostname))) {
      endpoints.push({ address, port: portOf(url) });
    }
  }
  return endpoints;
}

function atPorts(addresses: readonly string[] = [], ports?: readonly { port?: number | undefined }[] | null) {
  return addresses.flatMap((address) => (ports ?? []).map(({ port }) => ({ address, port })));
}

/**
 * The platform's Services, the pods behind them, and the API server's own addresses. They are asked for because their
 * range proves nothing: some clusters use public addresses, and an operator may allow the range that holds them.
 */
export async function clusterEndpoints(
  client: KubeClient,
  namespace: string,
  signal: AbortSignal,
  resolve: Resolve = resolveBySystem,
): Promise<Endpoint[]> {
  const [ownServices, ownSlices, apiServer] = await Promise.all([
    client.list(services, { namespace, signal }),
    client.list(endpointSlices, { namespace, signal }),
    client.get(endpointSlices, { namespace: 'default', name: 'kubernetes' }, { signal }),
  ]);
  const addressesOf = (slice: typeof apiServer) => slice?.endpoints?.flatMap(({ addresses }) => addresses) ?? [];
  const balancers = ownServices.flatMap(({ status }) => status?.loadBalancer?.ingress ?? []);
  const hosts = balancers.flatMap(({ hostname }) => hostname || []);
  // A new load balancer's name takes minutes to resolve, which must not stop every connection.
  const resolved = await Promise.all(hosts.map((host) => resolve(host).catch(() => [])));
  const own = [
    ...ownServices.flatMap(({ spec }) => spec?.clusterIPs ?? []),
    ...balancers.map(({ ip }) => ip ?? ''),
    ...resolved.flat().map(({ address }) => address),
    ...ownSlices.flatMap(addressesOf),
  ];
  const addressed = [
    ...own.map((address) => ({ address })),
    // These may share their address with a node, so only their ports count.
    ...atPorts(addressesOf(apiServer), apiServer?.ports),
    ...ownServices.flatMap(({ spec }) => atPorts(spec?.externalIPs, spec?.ports)),
  ];
  return [...addressed.filter(({ address }) => isIP(address)), ...hosts.map((host) => ({ host }))];
}
