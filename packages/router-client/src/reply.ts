import type { IncomingHttpHeaders } from 'node:http';
import type { RecordedResponse } from '@isomer/protocol/async-calls';
import type { Dispatcher } from 'undici';

/** Enough to tell whose a failure is, and to show it in a dead letter. */
export const FAILURE_REPLY_BYTES = 4096;

export interface Reply {
  status: number;
  /** Names are in lower case, and each character of a value is a byte. */
  headers: IncomingHttpHeaders;
  callId: string | undefined;
  contentType: string | undefined;
  retryAfter: string | undefined;
  body: Buffer;
  isTruncated: boolean;
  /** It began but did not end: the function died, or the router did. */
  isBroken: boolean;
}

export const isSuccess = ({ status }: { status: number }) => status >= 200 && status < 300;

/** What a dead letter keeps of the last reply. */
export function recorded({ status, callId, contentType, body, isTruncated, isBroken }: Reply): RecordedResponse {
  const truncated = isTruncated || isBroken || body.length > FAILURE_REPLY_BYTES;
  return { callId, statusCode: status, contentType, body: body.toString('base64', 0, FAILURE_REPLY_BYTES), truncated };
}

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

const NOTHING = Buffer.alloc(0);

/**
 * Reads one reply, without the streams of `request()`, which would cost more than all the rest of a delivery. All of it
 * is read, since the router would end a call whose caller leaves. `reply` rejects if none began.
 */
export class ReplyReader implements Dispatcher.DispatchHandler {
  readonly #outcome = Promise.withResolvers<Reply>();
  readonly reply = this.#outcome.promise;
  readonly #chunks: Buffer[] = [];
  readonly #onKept: ((bytes: number) => Promise<void> | undefined) | undefined;
  #limit: number;
  #size = 0;
  #status = 0;
  #headers: IncomingHttpHeaders = {};
  #controller: Dispatcher.DispatchController | undefined;
  #abortion: Error | undefined;

  constructor(keepBytes: number, onKept?: (bytes: number) => Promise<void> | undefined) {
    this.#onKept = onKept;
    this.#limit = keepBytes;
  }

  /** Also while it still waits for a connection. */
  abort(reason: Error): void {
    this.#abortion = reason;
    this.#outcome.reject(reason);
    this.#controller?.abort(reason);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#abortion) controller.abort(this.#abortion);
  }

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.#status = status;
    this.#headers = headers;
    if (status >= 300) this.#limit = FAILURE_REPLY_BYTES;
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    const isKept = this.#size < this.#limit;
    this.#size += chunk.length;
    if (!isKept) return;
    this.#chunks.push(chunk);
    const pause = this.#status < 300 && this.#onKept?.(chunk.length);
    if (!pause) return;
    controller.pause();
    const resume = () => controller.resume();
    pause.then(resume, resume);
  }

  onResponseEnd(): void {
    this.#finish(false);
  }

  onResponseError(_controller: unknown, error: Error): void {
    if (this.#status === 0) this.#outcome.reject(error);
    else this.#finish(true);
  }

  #finish(isBroken: boolean): void {
    const headers = this.#headers;
    this.#outcome.resolve({
      status: this.#status,
      headers,
      callId: headerOf(headers, 'x-isomer-call-id'),
      contentType: headerOf(headers, 'content-type'),
      retryAfter: headerOf(headers, 'retry-after'),
      body: this.#chunks.length === 0 ? NOTHING : Buffer.concat(this.#chunks, Math.min(this.#size, this.#limit)),
      isTruncated: this.#size > this.#limit,
      isBroken,
    });
  }
}
