import type { IncomingMessage } from 'node:http';
import { type CorsConfig, parseDuration } from '@isomer/api';

export function isPreflight({ method, headers }: IncomingMessage): boolean {
  return method === 'OPTIONS' && Boolean(headers.origin) && Boolean(headers['access-control-request-method']);
}

const ORIGIN = /^[a-z][a-z0-9+.-]*:\/\/([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?$/i;
const TOKEN = /^[!#$%&'*+\-.^_`|~0-9A-Za-z]+$/;

/** What is wrong with a trigger's `corsConfig`, if anything. */
export function corsProblem(config: CorsConfig): string | undefined {
  const origin = config.allowOrigins?.find((entry) => entry !== '*' && !ORIGIN.test(entry));
  if (origin !== undefined) {
    return `allowOrigins has ${JSON.stringify(origin)}. Use "*" or scheme://host[:port], with no path or final slash.`;
  }
  for (const field of ['allowMethods', 'allowHeaders', 'exposeHeaders'] as const) {
    const name = config[field]?.find((entry) => !TOKEN.test(entry));
    if (name !== undefined) return `${field} has ${JSON.stringify(name)}. Give each name as an item of its own.`;
  }
  if (config.maxAge && !((parseDuration(config.maxAge) ?? -1) >= 0)) {
    return `maxAge is ${JSON.stringify(config.maxAge)}. Use a duration such as 10m.`;
  }
  return undefined;
}

const listHeader = (name: string, values: readonly string[] | null | undefined) =>
  values?.length ? [name, values.join(', ')] : [];

/** The `Access-Control-*` headers of a route, as names and values in turn. They replace the function's own. */
export class CorsPolicy {
  static readonly denyAll = new CorsPolicy({}, []);

  readonly #origins: Set<string>;
  readonly #onPreflight: string[];
  readonly #onResponse: string[];

  constructor(config: CorsConfig, routeMethods: readonly string[]) {
    const credentials = config.allowCredentials ? ['Access-Control-Allow-Credentials', 'true'] : [];
    const maxAgeSeconds = Math.floor((parseDuration(config.maxAge || '0') ?? 0) / 1000);
    this.#origins = new Set(config.allowOrigins?.map((origin) => origin.toLowerCase()));
    this.#onResponse = [...credentials, ...listHeader('Access-Control-Expose-Headers', config.exposeHeaders)];
    this.#onPreflight = [
      ...listHeader('Access-Control-Allow-Methods', config.allowMethods?.length ? config.allowMethods : routeMethods),
      ...listHeader('Access-Control-Allow-Headers', config.allowHeaders),
      ...credentials,
      ...(maxAgeSeconds > 0 ? ['Access-Control-Max-Age', String(maxAgeSeconds)] : []),
    ];
  }

  /** Undefined when the origin is not allowed. */
  preflightHeaders(origin: string | undefined): string[] | undefined {
    return this.#allow(origin, this.#onPreflight);
  }

  responseHeaders(origin: string | undefined): string[] {
    return this.#allow(origin, this.#onResponse) ?? [];
  }

  #allow(origin: string | undefined, others: string[]): string[] | undefined {
    if (!origin) return undefined;
    if (this.#origins.has(origin.toLowerCase())) return ['Access-Control-Allow-Origin', origin, ...others];
    return this.#origins.has('*') ? ['Access-Control-Allow-Origin', '*', ...others] : undefined;
  }
}
