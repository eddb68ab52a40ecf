import { isIPv6 } from 'node:net';
import { endpointSlices, LABELS } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { createSigningFetch, deriveKey, type Masters } from '@isomer/hmac-auth';
import { type RouteCounts, routeCounts, routeCountsPath } from '@isomer/protocol/route-counts';
import { describeError } from '@isomer/service';

const ROUTER_SERVICE = 'router-internal';
const ANSWER_MS = 3000;

export interface Counts {
  routers: RouteCounts[];
  /** Why these are not all of the routers. */
  problem?: string | undefined;
}

export type ReadCounts = (namespace: string, trigger: string, signal: AbortSignal) => Promise<Counts>;
export type FindRouters = (signal: AbortSignal) => Promise<string[]>;

/** The internal listener of each router that gets traffic. */
export function routersIn(client: Pick<KubeClient, 'list'>, namespace: string): FindRouters {
  const labelSelector = `${LABELS.serviceName}=${ROUTER_SERVICE}`;
  return async (signal) => {
    const slices = await client.list(endpointSlices, { namespace, labelSelector, signal });
    return slices.flatMap(({ endpoints, ports }) =>
      (endpoints ?? [])
        .filter(({ conditions }) => conditions?.ready !== false)
        .map(({ addresses: [host = ''] }) => `http://${isIPv6(host) ? `[${host}]` : host}:${ports?.[0]?.port}`),
    );
  };
}

export function countsFrom(findRouters: FindRouters, masters: Masters | undefined): ReadCounts {
  const signed = masters ? createSigningFetch({ key: deriveKey(masters.current, 'router-internal') }) : fetch;
  async function ask(url: string, signal: AbortSignal): Promise<RouteCounts> {
    const response = await signed(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]) });
    if (response.ok) return routeCounts.parse(await response.json());
    await response.body?.cancel();
    const fix =
      response.status === 401 ? " Give the release controller the routers' FISSION_INTERNAL_AUTH_SECRET." : '';
    throw new Error(`It answered ${response.status}.${fix}`);
  }
  return async (namespace, trigger, signal) => {
    const urls = await findRouters(signal);
    if (urls.length === 0) return { routers: [], problem: 'No router is ready.' };
    const answers = await Promise.allSettled(urls.map((url) => ask(url + routeCountsPath(namespace, trigger), signal)));
    signal.throwIfAborted();
    const failure = answers.find((answer) => answer.status === 'rejected');
    return {
      routers: answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : [])),
      problem: failure && `A router does not give its counts. ${describeError(failure.reason)}`,
    };
  };
}
