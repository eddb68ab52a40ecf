import { randomBytes } from 'node:crypto';
import type { Platform } from '@isomer/platform-client';
import type { Context } from 'hono';
import type { ConsoleDependencies } from '../dependencies.ts';
import { refuse } from '../http/failures.ts';
import { MAX_COOKIE_LENGTH, readCookies, writeCookies } from './cookies.ts';
import { keyFor } from './keys.ts';
import { seal, unseal } from './seal.ts';
import { Spent } from './spent.ts';

const CSRF_HEADER = 'x-csrf-token';

export interface Credentials {
  /** Absent if the console runs for one user. */
  token?: string | undefined;
  /** The one that their kubeconfig names. */
  namespace?: string | undefined;
}

export interface StoredSession extends Credentials {
  user: string;
  expiresAt: number;
}

/**
 * A session is a sealed cookie, so replicas share nothing but a key. It opens only together with the CSRF token, which
 * the page keeps: a function on another port of the same host is sent the cookie too.
 */
export class Sessions {
  readonly #deps: ConsoleDependencies;
  readonly #key: Buffer;
  readonly #ended = new Spent();

  constructor(deps: ConsoleDependencies) {
    this.#deps = deps;
    this.#key = keyFor(deps.secret, 'sessions');
  }

  create(user: string, credentials: Credentials): StoredSession {
    const { clock, settings } = this.#deps;
    return { ...credentials, user, expiresAt: clock.now() + settings.CONSOLE_SESSION_SECONDS * 1000 };
  }

  /** Sets the cookie, and returns the CSRF token that opens it. */
  begin(c: Context, session: StoredSession): string {
    const csrfToken = randomBytes(32).toString('base64url');
    const sealed = seal(this.#key, csrfToken, JSON.stringify(session));
    if (sealed.length > MAX_COOKIE_LENGTH) {
      throw refuse('TOO_LARGE', 'This token is too long to be kept in cookies.', 'Use `isomer console`.');
    }
    writeCookies(c, sealed, this.#deps.settings.CONSOLE_SESSION_SECONDS);
    return csrfToken;
  }

  read(c: Context): StoredSession | undefined {
    const csrfToken = c.req.header(CSRF_HEADER);
    const text = csrfToken && !this.#ended.has(csrfToken) && unseal(this.#key, csrfToken, readCookies(c));
    const session: StoredSession | undefined = text ? JSON.parse(text) : undefined;
    return session && session.expiresAt > this.#deps.clock.now() ? session : undefined;
  }

  end(c: Context): void {
    const session = this.read(c);
    if (session) this.#ended.add(c.req.header(CSRF_HEADER) ?? '', session.expiresAt, this.#deps.clock.now());
    writeCookies(c, '', 0);
  }

  platformOf({ token }: Credentials): Platform {
    const { platform, signIn } = this.#deps;
    if (signIn === 'code') return platform;
    if (!token) throw refuse('SIGNED_OUT', 'Your session holds no token.');
    return { ...platform, client: platform.client.withToken(token) };
  }
}
