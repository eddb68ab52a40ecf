// What keeps other sites, and functions on a neighbouring port, away from a user's session.
import { isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import type { ConsoleSettings } from '../settings.ts';
import { refuse } from './failures.ts';

const NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const OWN_SOURCES = ['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`).join('; ');
const PAGE_POLICY = `${NOTHING}; ${OWN_SOURCES}; require-trusted-types-for 'script'; trusted-types 'none'`;
/** The API's answers hold what functions wrote. They are JSON, and inert even if a browser took one for a page. */
const DATA_POLICY = `${NOTHING}; sandbox`;

const HEADERS = {
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'origin-agent-cluster': '?1',
  'permissions-policy': 'camera=(), geolocation=(), microphone=(), payment=(), usb=()',
  // With no-referrer, a browser may send `Origin: null` to the page's own server.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

export const securityHeaders: MiddlewareHandler = (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  c.header('content-security-policy', /^\/api(\/|$)/.test(c.req.path) ? DATA_POLICY : PAGE_POLICY);
  return next();
};

export const hostOf = (c: Context) => new URL(c.req.url);

/** DNS rebinding takes a name that the attacker owns, so any address may pass. */
export function checkHost({ CONSOLE_PUBLIC_URL, CONSOLE_ALLOWED_HOSTS }: ConsoleSettings): MiddlewareHandler {
  const given = ['localhost', URL.parse(CONSOLE_PUBLIC_URL ?? '')?.hostname, ...CONSOLE_ALLOWED_HOSTS];
  const names = new Set(given.map((name) => name?.toLowerCase()));
  return async (c, next) => {
    const { hostname } = hostOf(c);
    if (names.has(hostname) || isIP(hostname.replace(/^\[|\]$/g, ''))) return next();
    const advice = 'Set CONSOLE_PUBLIC_URL, or the Helm value console.publicUrl, to the address that you use.';
    return c.text(`The console does not answer to this host name. ${advice}\n`, 421);
  };
}

/** A neighbouring port or subdomain is the same site, so SameSite does not keep it out. */
export function checkOrigin({ CONSOLE_PUBLIC_URL }: ConsoleSettings): MiddlewareHandler {
  return (c, next) => {
    const origin = c.req.header('origin');
    const isOwn = origin === undefined || origin === CONSOLE_PUBLIC_URL || URL.parse(origin)?.host === hostOf(c).host;
    if (isOwn && (c.req.header('sec-fetch-site') ?? 'same-origin') === 'same-origin') return next();
    const hint = 'Behind a proxy, set CONSOLE_PUBLIC_URL, or the Helm value console.publicUrl.';
    throw refuse('FOREIGN_ORIGIN', "Only the console's own pages may use its API.", hint);
  };
}
