import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { endpointSlices } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { services } from '@isomer/controller/cluster-kinds';
import type { Endpoint } from './addresses.ts';

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };

export const portOf = (url: { protocol: string; port: string }) => Number(url.port) || DEFAULT_PORTS[url.protocol] || 0;
export const bareHost = (hostname: string) => hostname.replace(/^\[|\]$/g, '');

export async function endpointsAt(urls: readonly string[]): Promise<Endpoint[]> {
  const endpoints: Endpoint[] = [];
  for (const url of urls.map((text) => new URL(text))) {
    for (const { address } of await lookup(bareHost(url.hostname), { all: true })) {
      endpoints.push({ address, port: portOf(url) });
    }
  }
  return endpoints;
}

/**
 * The platform's Services, the pods behind them, and the API server's own addresses. They are asked for because their
 * range proves nothing: some clusters use public addresses, and an operator may allow the range that holds them.
 */
export async function clusterEndpoints(
  client: KubeClient,
  namespace: string,
  signal: AbortSignal,
): Promise<Endpoint[]> {
  const [ownServices, ownSlices, apiServer] = await Promise.all([
    client.list(services, { namespace, signal }),
    client.list(endpointSlices, { namespace, signal }),
    client.get(endpointSlices, { namespace: 'default', name: 'kubernetes' }, { signal }),
  ]);
  const addressesOf = (slice: typeof apiServer) => slice?.endpoints?.flatMap(({ addresses }) => addresses) ?? [];
  const own = [
    ...ownServices.flatMap(({ spec }) => spec?.clusterIPs ?? []),
    ...ownServices.flatMap(({ status }) => status?.loadBalancer?.ingress?.map(({ ip }) => ip ?? '') ?? []),
    ...ownSlices.flatMap(addressesOf),
  ];
  return [
    ...own.map((address) => ({ address })),
    // The API server may share its address with a node, so only its ports count.
    ...addressesOf(apiServer).flatMap((address) => (apiServer?.ports ?? []).map(({ port }) => ({ address, port }))),
  ].filter(({ address }) => isIP(address));
}
