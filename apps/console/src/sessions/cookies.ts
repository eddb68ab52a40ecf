// One value in as many cookies as it needs: some identity providers' tokens do not fit in one.
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { hostOf } from '../http/guards.ts';

/** Browsers keep 4,096 bytes of a name and value, and many proxies take 16 KiB of headers at most. */
const PART_LENGTH = 4000;
const PARTS = [0, 1, 2];
export const MAX_COOKIE_LENGTH = PART_LENGTH * PARTS.length;

/** Cookies ignore ports, and several consoles may run on one machine. */
const nameOf = (c: Context, part: number) => ['isomer-console', hostOf(c).port, part].filter(Boolean).join('-');

export function readCookies(c: Context): string {
  return PARTS.map((part) => getCookie(c, nameOf(c, part)) ?? '').join('');
}

/** An empty value removes them. */
export function writeCookies(c: Context, value: string, seconds: number): void {
  // TLS ends at a proxy, so only the page knows whether it has it.
  const secure = c.req.header('origin')?.startsWith('https:') ?? false;
  for (const part of PARTS) {
    const piece = value.slice(part * PART_LENGTH, (part + 1) * PART_LENGTH);
    const maxAge = piece ? seconds : 0;
    setCookie(c, nameOf(c, part), piece, { path: '/api', httpOnly: true, sameSite: 'Strict', secure, maxAge });
  }
}
