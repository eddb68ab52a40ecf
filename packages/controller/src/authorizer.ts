import { hash, type X509Certificate } from 'node:crypto';
import { configMaps } from '@isomer/api';
import { type Clock, systemClock } from '@isomer/service/clock';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { callerMay, subjectMay } from './access-review.ts';
import { isCertificateProof, parseAuthorities, verifyCertificateProof } from './certificate-proof.ts';
import type { KubeClient } from './client.ts';

export interface Access {
  namespace: string;
  verb: string;
  /** A plural in the fission.io group, such as `functions`. */
  resource: string;
}

export type Verdict = 'allowed' | 'forbidden' | 'unauthenticated';

/** Rejects if the API server cannot say. */
export type Authorize = (token: string, access: Access) => Promise<Verdict>;

/** Anyone can cause a review, so they must not take all of the connections that the service's own work needs. */
const MAX_REVIEWS_AT_ONCE = 64;
const MAX_VERDICTS = 1000;
/** How long a change of permissions can go unnoticed. */
const VERDICT_MS = 10_000;
/** Anything else cannot go into a header. An empty token would be judged as the anonymous user. */
const WELL_FORMED_TOKEN = /^[!-~]{1,16384}$/;

/** Where the API server publishes whose client certificates it accepts. */
const CLIENT_AUTHORITIES = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
const AUTHORITIES_MS = 60_000;

async function reviewToken(client: KubeClient, token: string, access: Access): Promise<Verdict> {
  try {
    return (await callerMay(client, { group: 'fission.io', ...access }, token)) ? 'allowed' : 'forbidden';
  } catch (error) {
    if (errorCode(error) === 'UNAUTHORIZED') return 'unauthenticated';
    if (errorCode(error) === 'FORBIDDEN') return 'forbidden';
    throw error;
  }
}

function proofReviewer(client: KubeClient, clock: Clock): Authorize {
  let trusted: { authorities: X509Certificate[]; expires: number } | undefined;
  return async (proof, access) => {
    if (!trusted || trusted.expires <= clock.now()) {
      const bundle = (await client.get(configMaps, CLIENT_AUTHORITIES))?.data?.['client-ca-file'];
      trusted = { authorities: parseAuthorities(bundle ?? ''), expires: clock.now() + AUTHORITIES_MS };
    }
    const scope = { namespace: access.namespace, now: clock.now() };
    const identity = await verifyCertificateProof(proof, trusted.authorities, scope);
    if (!identity) return 'unauthenticated';
    return (await subjectMay(client, identity, { group: 'fission.io', ...access })) ? 'allowed' : 'forbidden';
  };
}

/**
 * Asks the API server what a caller may do. A bearer token asks for itself. For the proof of a client certificate,
 * `client` must be allowed to read `CLIENT_AUTHORITIES` and to create SubjectAccessReviews.
 */
export function createAuthorizer(client: KubeClient, { clock = systemClock }: { clock?: Clock } = {}): Authorize {
  const reviewProof = proofReviewer(client, clock);
  const review: Authorize = (token, access) =>
    isCertificateProof(token) ? reviewProof(token, access) : reviewToken(client, token, access);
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
    const verdict = review(token, access).finally(() => reviewing--);
    verdicts.delete(key);
    verdicts.set(key, { verdict, expires: clock.now() + VERDICT_MS });
    const [oldest] = verdicts.keys();
    if (verdicts.size > MAX_VERDICTS && oldest) verdicts.delete(oldest);
    verdict.catch(() => verdicts.delete(key));
    return verdict;
  };
}
