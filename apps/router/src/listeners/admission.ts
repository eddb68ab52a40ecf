import type { IncomingMessage, ServerResponse } from 'node:http';
import type { RequestTarget } from '../proxy/paths.ts';
import { looksLikeSpecialize, parseTarget } from '../proxy/paths.ts';
import { type Refusal, replyText } from '../proxy/replies.ts';

export const NOT_FOUND = '404 page not found';

/** The header tells a trigger that there is no such function, and not that a function answered 404. */
export const replyMiss = (response: ServerResponse) =>
  replyText(response, 404, NOT_FOUND, ['X-Fission-Route-Miss', '1']);

/** Answers 400 itself when there is no path to route. */
export function readTarget(response: ServerResponse, matchEncoded: boolean): RequestTarget | undefined {
  const requested = parseTarget(response.req.url ?? '', matchEncoded);
  if (!requested)
    replyText(response, 400, '400 bad request: the path must start with /, and a literal % is written %25');
  return requested;
}

/** Why a call that has found its function may not be made, on whichever listener it came. */
export function refusalOf({ headers }: IncomingMessage, path: string): Refusal | undefined {
  if (looksLikeSpecialize(path)) {
    return {
      status: 403,
      reason: 'reserved_path',
      text: 'runtimes load code at /specialize and /v2/specialize, so no function can be called there',
    };
  }
  // The header does not reach the function, which could then not tell that its body is still encoded.
  const coding = headers['transfer-encoding'];
  if (coding !== undefined && coding.toLowerCase() !== 'chunked') {
    return {
      status: 501,
      reason: 'unsupported_encoding',
      text: 'the only Transfer-Encoding is chunked: name a compression in Content-Encoding',
    };
  }
  return undefined;
}
