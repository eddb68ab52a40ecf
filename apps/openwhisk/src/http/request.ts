import { MAX_PAYLOAD_BYTES } from '@isomer/protocol/openwhisk';
import type { TraceContext } from '@isomer/service/tracing';
import type { Context, Hono } from 'hono';
import type { Identity } from '../credentials/credential.ts';
import { isEntityName } from '../entities/names.ts';
import { isTooDeep, MAX_DEPTH } from '../json.ts';
import { badRequest, malformed, tooLarge, WhiskError } from './errors.ts';

export interface ApiEnv {
  Variables: {
    /** Set below `/api/v1/namespaces`. `auth` is the caller's `uuid:key`. */
    identity: Identity & { auth: string };
    transactionId: string;
    /** Of a request that runs actions, if traces are on. */
    trace?: TraceContext;
  };
}

export type Api = Hono<ApiEnv>;
export type ApiContext = Context<ApiEnv>;

/** Whatever is below it has been authenticated, and names the caller's own namespace. */
export const NAMESPACE_PATH = '/api/v1/namespaces/:namespace';

const PAGE = { usual: 30, most: 200 };

/** From the route's `:name`, and its `:pkg` if it has one. */
export function entityName(c: Context): string {
  const parts = [c.req.param('pkg'), c.req.param('name')].filter((part) => part !== undefined);
  if (!parts.every(isEntityName))
    throw badRequest('The name of the entity contains illegal characters or is too long.');
  return parts.join('/');
}

const badQuery = (name: string, why: string) => badRequest(`The query parameter '${name}' was malformed:\n${why}`);

export function queryFlag(c: Context, name: string, fallback = false): boolean {
  const text = c.req.query(name)?.toLowerCase();
  if (!text) return fallback;
  if (/^(true|yes|on|1)$/.test(text)) return true;
  if (/^(false|no|off|0)$/.test(text)) return false;
  throw badQuery(name, `'${text}' is not a valid Boolean value`);
}

export function pageOf(c: Context): { skip: number; limit: number } {
  const whole = (name: string, fallback: number) => {
    const text = c.req.query(name) || String(fallback);
    if (/^\d{1,9}$/.test(text)) return Number(text);
    throw badQuery(name, `The value ${text} is not an integer of 0 or more.`);
  };
  const limit = whole('limit', PAGE.usual);
  if (limit > PAGE.most) throw badQuery('limit', `The value ${limit} is not in the range of 0 to ${PAGE.most}.`);
  return { skip: whole('skip', 0), limit: limit || PAGE.most };
}

export async function readBody(c: Context, maxBytes = MAX_PAYLOAD_BYTES): Promise<Buffer> {
  const declared = Number(c.req.header('content-length'));
  if (declared > maxBytes) throw tooLarge('Request', declared, maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of c.req.raw.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge('Request', size, maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function checkDepth(value: unknown): void {
  if (isTooDeep(value)) throw malformed(`It is nested more than ${MAX_DEPTH} levels deep.`);
}

/** An empty body is an empty object. */
export async function readObject(c: Context, maxBytes = MAX_PAYLOAD_BYTES): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await readBody(c, maxBytes));
  if (!text.trim()) return {};
  // A form on another site cannot send this type, so a browser's remembered login is of no use to it.
  if (!/^application\/json\b/i.test(c.req.header('content-type') ?? 'application/json'))
    throw new WhiskError(415, "The request's Content-Type is not supported. Expected:\napplication/json");
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw malformed('It is not valid JSON.');
  }
  if (typeof value !== 'object' || Array.isArray(value)) throw malformed('A JSON object was expected.');
  checkDepth(value);
  return { ...value };
}
