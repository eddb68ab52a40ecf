// Requests to the source. No redirect is followed, so a key goes to no other host than the one that was named.
import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import type { Clock } from '@isomer/service';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';

export const MAX_TRIES = 6;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;
/** A feed's READ may take OpenWhisk's 60 s. */
const SILENCE_MS = 70_000;
/** The largest action has 48 MB, and a third more as base64. */
const MAX_REPLY_BYTES = 256 * 2 ** 20;
const REQUESTS_AT_ONCE = 4;
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const CERTIFICATE_CODES = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

export interface Connection {
  clock: Clock;
  /** PEM text of the authorities to trust in place of the system's. */
  ca?: string | undefined;
  insecure?: boolean | undefined;
}

export interface Reply {
  status: number;
  body: Buffer;
}

interface Call {
  /** `user:password`. */
  auth: string | undefined;
  /** Makes it a POST, which is not repeated after a 5xx. */
  post?: unknown;
}

/** Without credentials and query. */
export const describeUrl = (url: URL) => url.origin + url.pathname;

export const sourceError = (message: string, hint: string) =>
  new PlatformError('BAD_SOURCE', message, { hint: `${hint} Nothing was written.` });

async function send(url: URL, { auth, post }: Call, { ca, insecure }: Connection) {
  const request = (url.protocol === 'https:' ? tlsRequest : plainRequest)(url, {
    method: post ? 'POST' : 'GET',
    headers: { accept: 'application/json, */*', ...(post ? { 'content-type': 'application/json' } : {}) },
    ...{ auth, ca, rejectUnauthorized: !insecure, timeout: SILENCE_MS },
  });
  request.on('timeout', () => request.destroy(new Error(`it was silent for ${SILENCE_MS / 1000} s`)));
  // After the reply has begun, its stream reports the failure.
  request.on('error', () => {}).end(post ? JSON.stringify(post) : undefined);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) {
      throw sourceError(`${describeUrl(url)} sent over ${MAX_REPLY_BYTES / 2 ** 20} MiB.`, 'Check the address.');
    }
    chunks.push(chunk);
  }
  const waitMs = Number(response.headers['retry-after']) * 1000 || 0;
  return { status: response.statusCode ?? 0, body: Buffer.concat(chunks), waitMs };
}

function refuseIfLasting(url: URL, error: unknown): void {
  if (error instanceof PlatformError) throw error;
  const code = errorCode(error) ?? '';
  if (code === 'EPROTO') throw sourceError(`${url.host} does not speak TLS.`, 'Begin its address with http://.');
  if (!CERTIFICATE_CODES.test(code)) return;
  const message = `The certificate of ${url.host} is not trusted (${code}).`;
  throw sourceError(message, 'Name its authority with --cacert, or skip the check with --insecure.');
}

export async function ask(url: URL, call: Call, connection: Connection): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    const reply = await send(url, call, connection).catch((error: unknown) => {
      refuseIfLasting(url, error);
      return describeError(error);
    });
    const isCut = typeof reply === 'string';
    if (!isCut && !(call.post ? reply.status === 429 : PASSING_STATUSES.has(reply.status))) return reply;
    if (tries === MAX_TRIES) {
      const message = `${describeUrl(url)} failed ${tries} times (${isCut ? reply : `status ${reply.status}`}).`;
      throw sourceError(message, 'Check the address and the server, and run this again.');
    }
    const waitMs = Math.max(FIRST_WAIT_MS * 2 ** (tries - 1), isCut ? 0 : reply.waitMs);
    await connection.clock.sleep(Math.min(waitMs, MAX_WAIT_MS));
  }
}

export async function inTurns<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  const waiting = [...items];
  while (waiting.length > 0) await Promise.all(waiting.splice(0, REQUESTS_AT_ONCE).map(work));
}
