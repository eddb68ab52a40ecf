// A session is nothing but its id, so every replica knows it, a restart keeps it, and there is no table to fill.
// The id needs no secret: it opens nothing that the credential beside it does not.
import { hash, randomBytes } from 'node:crypto';
import type { Caller } from './callers.ts';
import { Refusal } from './refusal.ts';

export const SESSION_HEADER = 'mcp-session-id';
const SESSION_NOT_FOUND = -32_001;

export interface Session {
  id: string;
  /** Of the caller's tools when it began. */
  digest: string;
}

function sealed(nonce: string, digest: string, { identity }: Caller): string {
  return `${nonce}.${digest}.${hash('sha256', JSON.stringify([nonce, digest, identity])).slice(0, 32)}`;
}

export const newSessionId = (caller: Caller, digest: string) => sealed(randomBytes(16).toString('hex'), digest, caller);

/** Undefined if the request names none. Another's session looks like an unknown one. */
export function sessionIn(headers: Headers, caller: Caller): Session | undefined {
  const id = headers.get(SESSION_HEADER);
  if (!id) return undefined;
  const [nonce = '', digest = ''] = id.split('.');
  if (id !== sealed(nonce, digest, caller)) throw new Refusal(404, 'Session not found', SESSION_NOT_FOUND);
  return { id, digest };
}
