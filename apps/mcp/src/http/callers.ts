import type { ApiKeys, KeyProblem } from '@isomer/protocol/api-key-table';
import { API_KEY_HEADER, MAX_API_KEYS, mentionsApiKey } from '@isomer/protocol/api-keys';
import { FUNCTION_NAMESPACE_HEADER } from '@isomer/protocol/discovery';
import type { Clock } from '@isomer/service';
import { jwtVerify } from 'jose';
import { z } from 'zod';
import type { McpSettings } from '../settings.ts';
import type { Scope } from '../tools/catalog.ts';
import { Refusal } from './refusal.ts';

export const CREDENTIAL_HEADERS = ['authorization', API_KEY_HEADER, FUNCTION_NAMESPACE_HEADER];

export interface Caller {
  /** Whose sessions these are. A JWT that is renewed keeps its identity. */
  identity: string;
  scope: Scope;
  expiresAt: number | undefined;
  /** False once the credential has expired or been revoked. */
  isValid(): boolean;
}

const ADVICE = 'send "Authorization: Bearer KEY", with a key from `isomer apikey create NAME --mcp`';
const KEY_PROBLEMS: Record<KeyProblem, string> = {
  unknown: "this API key is unknown, or has been revoked: ask the tools' owner for one",
  expired: "this API key has expired: ask the tools' owner for a new one",
  other_use: "this API key opens no tools: ask the tools' owner for one from `isomer apikey create NAME --mcp`",
  over_limit: `only a namespace's oldest ${MAX_API_KEYS} API keys work: ask the tools' owner to revoke some`,
};
const ANYONE: Caller = { identity: 'anyone', scope: '*', expiresAt: undefined, isValid: () => true };

const claims = z.object({
  sub: z.string().min(1),
  exp: z.number(),
  allowed_namespaces: z.union([z.string(), z.array(z.string())]).nullish(),
});

export const unauthorized = (why: string) => new Refusal(401, `unauthorized: ${why}`);

export interface CallerOptions {
  keys: ApiKeys;
  settings: Pick<McpSettings, 'JWT_SIGNING_KEY' | 'MCP_ALLOW_INSECURE'>;
  clock: Clock;
}

function holderOfKey(keys: ApiKeys, key: string, named: string | null): Caller {
  const namespace = named ?? keys.namespaceOf(key) ?? '';
  const current = () => keys.check(namespace, key, 'mcp');
  const record = current();
  if (typeof record === 'string') throw unauthorized(KEY_PROBLEMS[record]);
  return {
    identity: `key ${namespace} ${record.hash}`,
    scope: [namespace],
    get expiresAt() {
      const now = current();
      return typeof now === 'string' ? undefined : now.expiresAt;
    },
    isValid: () => typeof current() !== 'string',
  };
}

async function holderOfJwt(token: string, signingKey: string, clock: Clock): Promise<Caller> {
  const options = { algorithms: ['HS256', 'HS384', 'HS512'], currentDate: new Date(clock.now()) };
  const { payload } = await jwtVerify(token, Buffer.from(signingKey), options).catch((error: Error) => {
    throw unauthorized(`the token is neither an API key nor a valid JWT (${error.message})`);
  });
  const { data } = claims.safeParse(payload);
  if (!data) throw unauthorized('a JWT needs "sub" and "exp", and its "allowed_namespaces" is "*", a name or a list');
  const allowed = data.allowed_namespaces ?? [];
  const expiresAt = data.exp * 1000;
  const scope = allowed === '*' ? '*' : [...new Set([allowed].flat())].sort();
  return {
    identity: `jwt ${JSON.stringify([data.sub, scope])}`,
    scope,
    expiresAt,
    isValid: () => clock.now() < expiresAt,
  };
}

/** Every request is judged afresh: a session gives no rights. */
export async function identify(headers: Headers, { keys, settings, clock }: CallerOptions): Promise<Caller> {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.get('authorization') ?? '')?.[1];
  const key = [bearer, headers.get(API_KEY_HEADER)].find((text) => text && mentionsApiKey(text));
  if (key) return holderOfKey(keys, key, headers.get(FUNCTION_NAMESPACE_HEADER));
  if (settings.JWT_SIGNING_KEY && bearer) return holderOfJwt(bearer, settings.JWT_SIGNING_KEY, clock);
  if (settings.MCP_ALLOW_INSECURE && !settings.JWT_SIGNING_KEY) return ANYONE;
  throw unauthorized(bearer ? `this is no API key, and the server has no key for JWTs: ${ADVICE}` : ADVICE);
}
