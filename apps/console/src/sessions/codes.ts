// The codes in sign-in links. Whoever can read the console's secret can make one, without asking the console.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { keyFor } from './keys.ts';

export const CODE_LIFE_MS = 10 * 60_000;

const CODE = /^((\d{1,15})\.([01])\.[\w-]{12})\.([\w-]{43})$/;

const sign = (secret: string, claims: string) =>
  createHmac('sha256', keyFor(secret, 'codes')).update(claims).digest('base64url');

/** The code is in the fragment, which reaches no log and no Referer. `once` is for a link that other users could see. */
export function signInUrl(pageUrl: string, secret: string, { now = Date.now(), once = false } = {}): string {
  const claims = [now + CODE_LIFE_MS, Number(once), randomBytes(9).toString('base64url')].join('.');
  return `${new URL(pageUrl)}#code=${claims}.${sign(secret, claims)}`;
}

/** Undefined unless the code is genuine and has not expired. */
export function readCode(code: string, secret: string, now: number): { once: boolean; expiresAt: number } | undefined {
  const [, claims, expiresAt, once, signature = ''] = CODE.exec(code) ?? [];
  if (!claims || !timingSafeEqual(Buffer.from(signature), Buffer.from(sign(secret, claims)))) return undefined;
  return now < Number(expiresAt) ? { once: once === '1', expiresAt: Number(expiresAt) } : undefined;
}
