import { createHash, timingSafeEqual } from 'node:crypto';
import { type Clock, describeError, errorCode } from '@isomer/service';
import { jwtVerify, SignJWT } from 'jose';
import type { RouterSettings } from '../settings.ts';

const MALFORMED = 'unauthorized: malformed token';
const OUT_OF_DATE = 'unauthorized: token is either expired or not active yet';
const PROBLEMS: Record<string, string> = {
  ERR_JWS_INVALID: MALFORMED,
  ERR_JWT_INVALID: MALFORMED,
  ERR_JWT_EXPIRED: OUT_OF_DATE,
  ERR_JWT_CLAIM_VALIDATION_FAILED: OUT_OF_DATE,
};

/** Checking a signature costs more than a whole call, so tokens that passed are remembered, up to this many. */
const MAX_REMEMBERED = 10_000;

const digest = (text: string) => createHash('sha256').update(text).digest();
const sameText = (a: string, b: string) => timingSafeEqual(digest(a), digest(b));

/** Fission's single-user login for the public listener. */
export class JwtAuth {
  readonly #settings: RouterSettings;
  readonly #clock: Clock;
  readonly #key: Uint8Array;
  /** When each `Authorization` value that has been verified expires. */
  readonly #expiries = new Map<string, number>();

  constructor(settings: RouterSettings, clock: Clock) {
    this.#settings = settings;
    this.#clock = clock;
    this.#key = new TextEncoder().encode(settings.JWT_SIGNING_KEY);
  }

  /** Undefined for wrong credentials. */
  async login(username: string, password: string): Promise<string | undefined> {
    const { AUTH_USERNAME, AUTH_PASSWORD, JWT_ISSUER, JWT_EXPIRY_SECONDS } = this.#settings;
    if (![sameText(username, AUTH_USERNAME), sameText(password, AUTH_PASSWORD)].every(Boolean)) return undefined;
    const now = Math.floor(this.#clock.now() / 1000);
    return new SignJWT({ iss: JWT_ISSUER, nbf: now, exp: now + JWT_EXPIRY_SECONDS })
      .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
      .sign(this.#key);
  }

  isKnown(authorization = ''): boolean {
    return (this.#expiries.get(authorization) ?? 0) > this.#clock.now();
  }

  /** The text of the 401, or undefined for a good token. */
  async problemWith(authorization = ''): Promise<string | undefined> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) return MALFORMED;
    try {
      const currentDate = new Date(this.#clock.now());
      const { payload } = await jwtVerify(token, this.#key, { algorithms: ['HS256'], currentDate });
      if (this.#expiries.size >= MAX_REMEMBERED) this.#expiries.clear();
      this.#expiries.set(authorization, (payload.exp ?? Number.POSITIVE_INFINITY) * 1000);
      return undefined;
    } catch (error) {
      return PROBLEMS[errorCode(error) ?? ''] ?? `unauthorized: ${describeError(error)}`;
    }
  }
}
