import { isIPv6 } from 'node:net';
import { endpointSlices, LABELS } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { createSigningFetch, deriveKey, type Masters } from '@isomer/hmac-auth';
import { PENDING_PATH } from '@isomer/protocol/async-calls';
import { type RouteCounts, routeCounts, routeCountsPath } from '@isomer/protocol/route-counts';
import { describeError } from '@isomer/service';
import { z } from 'zod';

const ROUTER_SERVICE = 'router-internal';
const ANSWER_MS = 3000;
const NO_STORE = 501;

const pendingReply = z.object({ pending: z.boolean() }).optional();

export interface Counts {
  routers: RouteCounts[];
  /** Why these are not all of the routers. */
  problem?: string | undefined;
}

export type ReadCounts = (namespace: string, trigger: string, signal: AbortSignal) => Promise<Counts>;
/** Whether an asynchronous call of the namespace, at least this old, is still queued or running. */
export type HasPendingCalls = (namespace: string, minAgeMs: number, signal: AbortSignal) => Promise<boolean>;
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

/** Resolves to the JSON of a router's answer, or to nothing if its status is one of `absent`. */
function askerWith(masters: Masters | undefined) {
  const signed = masters ? createSigningFetch({ key: deriveKey(masters.current, 'router-internal') }) : fetch;
  return async (url: string, signal: AbortSignal, absent: number[] = []): Promise<unknown> => {
    const response = await signed(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]) });
    if (response.ok) return response.json();
    await response.body?.cancel();
    if (absent.includes(response.status)) return undefined;
    const fix =
      response.status === 401 ? " Give the release controller the routers' FISSION_INTERNAL_AUTH_SECRET." : '';
    throw new Error(`It answered ${response.status}.${fix}`);
  };
}

/** Routers share one store, so any of them can tell. */
export function pendingCallsFrom(findRouters: FindRouters, masters: Masters | undefined): HasPendingCalls {
  const ask = askerWith(masters);
  return async (namespace, minAgeMs, signal) => {
    const path = `${PENDING_PATH}?${new URLSearchParams({ namespace, minAgeMs: String(minAgeMs) })}`;
    let cause: unknown = new Error('No router is ready.');
    for (const url of await findRouters(signal)) {
      try {
        return pendingReply.parse(await ask(url + path, signal, [NO_STORE]))?.pending ?? false;
      } catch (error) {
        cause = error;
      }
    }
    throw cause;
  };
}

export function countsFrom(findRouters: FindRouters, masters: Masters | undefined): ReadCounts {
  const askForJson = askerWith(masters);
  const ask = async (url: string, signal: AbortSignal) => routeCounts.parse(await askForJson(url, signal));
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
