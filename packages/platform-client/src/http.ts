import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { describeError, PlatformError } from '@isomer/service/errors';
import type { Address } from './platform.ts';
import { readAtMost } from './read.ts';

export interface Exchange {
  method?: string;
  /** With its query. It is sent as it is: `..` and escapes are not resolved. */
  path: string;
  headers?: OutgoingHttpHeaders;
  body?: Buffer | undefined;
  /** The longest silence, before or during the answer; 0 for no limit. */
  idleMs?: number;
  signal?: AbortSignal | undefined;
}

/** A service's answer of 300 or more. */
export class ServiceRefusal extends PlatformError {
  readonly httpStatus: number;

  constructor(code: string, message: string, httpStatus: number, hint: string | undefined) {
    super(code, message, { hint });
    this.httpStatus = httpStatus;
  }
}

const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

/** One request. Unlike `fetch`, it adds no headers, follows no redirect and leaves the body's bytes alone. */
export async function send({ url: baseUrl, tunnel }: Address, exchange: Exchange): Promise<IncomingMessage> {
  const { method = 'GET', path, headers, body, idleMs = 45_000, signal } = exchange;
  const base = URL.parse(baseUrl);
  if (!base)
    throw new PlatformError('USAGE', `${baseUrl} is not a URL.`, { hint: 'Check the FISSION_…_URL variables.' });
  const socket = (await tunnel?.(signal))?.setTimeout(idleMs);
  return new Promise((resolve, reject) => {
    const request = (base.protocol === 'https:' ? httpsRequest : httpRequest)(base, {
      method,
      path: base.pathname.replace(/\/$/, '') + path,
      headers: { ...headers, ...(body && { 'content-length': body.length }) },
      timeout: idleMs,
      ...(socket ? { createConnection: () => socket } : { agent: false }),
      signal,
    });
    request.on('response', resolve);
    request.on('timeout', () => request.destroy(new Error(`silent for ${idleMs / 1000} s`)));
    request.on('error', (cause) => {
      const reason = describeError(signal?.aborted ? signal.reason : cause);
      const hint = 'Check the platform with `isomer check`.';
      reject(new PlatformError('UNREACHABLE', `No answer from ${baseUrl} (${reason}).`, { hint, cause }));
    });
    // Node just closes the connection when the answer is a tunnel or an upgrade.
    request.on('close', () => reject(new PlatformError('NO_ANSWER', `${baseUrl} gave no plain HTTP answer.`)));
    request.end(body);
  });
}

export async function readAnswer(response: IncomingMessage): Promise<string> {
  return (await readAtMost(response, MAX_ANSWER_BYTES, 'The answer')).toString();
}
