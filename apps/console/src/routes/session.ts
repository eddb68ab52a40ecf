import { isDnsLabel } from '@isomer/api';
import { errorCode } from '@isomer/service/errors';
import { Hono } from 'hono';
import { z } from 'zod';
import type { NewSession, Session, SignedOut } from '../contract/index.ts';
import type { ConsoleDependencies } from '../dependencies.ts';
import { Allowance } from '../http/allowance.ts';
import { refuse } from '../http/failures.ts';
import { bodyOf } from '../http/input.ts';
import { readCode } from '../sessions/codes.ts';
import { reachOf, whoIs } from '../sessions/identity.ts';
import type { Credentials, Sessions, StoredSession } from '../sessions/sessions.ts';
import { Spent } from '../sessions/spent.ts';

const MAX_SIGN_IN_BYTES = 32 * 1024;

const signInBody = z.object({
  code: z.string().default(''),
  // As people paste it: from a header, in quotes, or broken into lines by a terminal.
  token: z
    .string()
    .default('')
    .transform((token) => token.replace(/^\s*["']?(Bearer\s)?|["']\s*$|\s/gi, '')),
  namespace: z.string().refine(isDnsLabel, 'must be the name of a namespace').optional(),
});

const badToken = () =>
  refuse(
    'BAD_CREDENTIALS',
    'Kubernetes does not accept this token.',
    'Check that it is whole, is for this cluster, and has not expired.',
  );

export function sessionRoutes({ signIn, secret, clock, log }: ConsoleDependencies, sessions: Sessions): Hono {
  const signedOut: SignedOut = { isSignedIn: false, method: signIn };
  const usedCodes = new Spent();
  // Anyone may try to sign in, so that must not take all of the connections to the API server.
  const attempts = new Allowance('sign-ins', { each: Number.POSITIVE_INFINITY, total: 32 });
  const lookUps = new Allowance('requests', { each: 16, total: 128 });

  function redeem(code: string): Credentials {
    const claims = usedCodes.has(code) ? undefined : readCode(code, secret, clock.now());
    if (!claims) throw refuse('BAD_CREDENTIALS', 'This link no longer signs in.', 'Get another with `isomer console`.');
    if (claims.once) usedCodes.add(code, claims.expiresAt, clock.now());
    return {};
  }

  async function identify(credentials: Credentials): Promise<string> {
    if (signIn === 'code') return whoIs(sessions.platformOf(credentials));
    if (!/^[!-~]+$/.test(credentials.token ?? '')) throw badToken();
    return whoIs(sessions.platformOf(credentials)).catch((error: unknown) => {
      throw errorCode(error) === 'UNAUTHORIZED' ? badToken() : error;
    });
  }

  async function describe(session: StoredSession): Promise<Session> {
    const { user, namespace, expiresAt } = session;
    const platform = sessions.platformOf(session);
    using _ = lookUps.take(user);
    const reach = await reachOf(platform, user, namespace);
    return { isSignedIn: true, user, expiresAt: new Date(expiresAt).toISOString(), platform: platform.kind, ...reach };
  }

  return new Hono()
    .get('/', async (c) => {
      const session = sessions.read(c);
      try {
        return c.json(session ? await describe(session) : signedOut);
      } catch (error) {
        if (signIn === 'token' && errorCode(error) === 'UNAUTHORIZED') return c.json(signedOut);
        throw error;
      }
    })
    .post('/', async (c) => {
      const { code, token, namespace } = await bodyOf(c, signInBody, MAX_SIGN_IN_BYTES);
      using _ = attempts.take('');
      const credentials = signIn === 'code' ? redeem(code) : { token, namespace };
      const session = sessions.create(await identify(credentials), credentials);
      const described = await describe(session);
      // Last, because a new cookie without its CSRF token would only end the session that the browser has.
      const csrfToken = sessions.begin(c, session);
      log.info({ user: session.user }, 'signed in');
      return c.json({ ...described, csrfToken } satisfies NewSession);
    })
    .delete('/', (c) => {
      sessions.end(c);
      return c.json(signedOut);
    });
}
