import type { ServerResponse } from 'node:http';
import type { createNodeVerifier, VerifiedBody } from '@isomer/hmac-auth';
import { type Clock, declaredLength } from '@isomer/service';
import { replyBare, replyText } from '../proxy/replies.ts';
import { MAX_HELD_BODY_BYTES, type ReadBody, type RequestBody } from '../proxy/request-body.ts';

/** A signature covers the body, so the whole of it is read, to disk if need be, before the call starts. */
export const MAX_SIGNED_BODY_BYTES = 64 * 1024 * 1024;
/** Until then its sender could be anyone, and no function's limits apply. */
const SIGNED_BODY_MS = 120_000;

function asRequestBody(body: VerifiedBody): RequestBody {
  if (body.size === 0) return undefined;
  if (body.bytes && body.size <= MAX_HELD_BODY_BYTES) return body.bytes;
  return { length: body.size, repeatable: true, open: () => body.stream() };
}

function giveUpOnBody(response: ServerResponse): void {
  // Node does not end a request that has been answered, and the verifier would wait on with what it has spooled.
  response.once('close', () => response.req.destroy());
  replyText(response, 408, `408 request timeout: a signed body must arrive within ${SIGNED_BODY_MS / 1000} s`);
}

/** Undefined if the request has been refused, or its sender has left. */
export async function readSigned(
  response: ServerResponse,
  check: ReturnType<typeof createNodeVerifier>,
  clock: Clock,
): Promise<ReadBody | undefined> {
  const request = response.req;
  const hasBody = declaredLength(request) !== 0;
  const cancelLimit = hasBody ? clock.after(SIGNED_BODY_MS, () => giveUpOnBody(response)) : undefined;
  const verified = await check(request).finally(cancelLimit);
  if (request.socket.destroyed || response.headersSent) return void (verified.ok && (await verified.body.dispose()));
  if (!verified.ok) return void replyBare(response, verified.status);
  response.once('close', () => void verified.body.dispose());
  return { body: asRequestBody(verified.body) };
}
