import { hash } from 'node:crypto';
import { type Clock, systemClock } from '@isomer/service/clock';
import { errorCode, PlatformError } from '@isomer/service/errors';
import type { KubeClient } from './client.ts';
import { collectionPath, type Kind } from './paths.ts';

export interface Access {
  namespace: string;
  verb: string;
  /** A plural in the fission.io group, such as `functions`. */
  resource: string;
}

export type Verdict = 'allowed' | 'forbidden' | 'unauthenticated';

/** Rejects if the API server cannot say. */
export type Authorize = (token: string, access: Access) => Promise<Verdict>;

const reviews: Kind = {
  kind: 'SelfSubjectAccessReview',
  apiVersion: 'authorization.k8s.io/v1',
  group: 'authorization.k8s.io',
  plural: 'selfsubjectaccessreviews',
  namespaced: false,
};

/** Anyone can cause a review, so they must not take all of the connections that the service's own work needs. */
const MAX_REVIEWS_AT_ONCE = 64;
const MAX_VERDICTS = 1000;
/** How long a change of permissions can go unnoticed. */
const VERDICT_MS = 10_000;
/** Anything else cannot go into a header. An empty token would be judged as the anonymous user. */
const WELL_FORMED_TOKEN = /^[!-~]{1,16384}$/;

async function review(client: KubeClient, token: string, { namespace, verb, resource }: Access): Promise<Verdict> {
  const resourceAttributes = { group: 'fission.io', namespace, verb, resource };
  try {
    const { status } = await client.request<{ status?: { allowed?: boolean } }>({
      method: 'POST',
      kind: reviews,
      path: collectionPath(reviews, undefined),
      body: { apiVersion: reviews.apiVersion, kind: reviews.kind, spec: { resourceAttributes } },
      asToken: token,
    });
    return status?.allowed === true ? 'allowed' : 'forbidden';
  } catch (error) {
    if (errorCode(error) === 'UNAUTHORIZED') return 'unauthenticated';
    if (errorCode(error) === 'FORBIDDEN') return 'forbidden';
    throw error;
  }
}

/** Asks the API server what a caller may do. Only the caller's token is sent, so we need no permission of our own. */
export function createAuthorizer(client: KubeClient, { clock = systemClock }: { clock?: Clock } = {}): Authorize {
  const verdicts = new Map<string, { verdict: Promise<Verdict>; expires: number }>();
  let reviewing = 0;
  return async (token, access) => {
    if (!WELL_FORMED_TOKEN.test(token)) return 'unauthenticated';
    const key = hash('sha256', JSON.stringify([token, access.namespace, access.verb, access.resource]));
    const known = verdicts.get(key);
    if (known && known.expires > clock.now()) return known.verdict;

    if (reviewing >= MAX_REVIEWS_AT_ONCE) {
      throw new PlatformError('THROTTLED', `${reviewing} access checks are already waiting for the API server.`, {
        hint: 'Try again in a moment.',
      });
    }
    reviewing++;
    const verdict = review(client, token, access).finally(() => reviewing--);
    verdicts.delete(key);
    verdicts.set(key, { verdict, expires: clock.now() + VERDICT_MS });
    const [oldest] = verdicts.keys();
    if (verdicts.size > MAX_VERDICTS && oldest) verdicts.delete(oldest);
    verdict.catch(() => verdicts.delete(key));
    return verdict;
  };
}
