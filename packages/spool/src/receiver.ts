import { subtle } from 'node:crypto';
import { deriveKey, type Masters, signRequest } from '@isomer/hmac-auth';
import { BATCH_CONTENT_TYPE } from '@isomer/protocol/usage';
import { type Clock, describeError, PlatformError } from '@isomer/service';
import { type Dispatcher, Pool } from 'undici';

const MAX_ANSWER_CHARACTERS = 500;
/** Below the time after which Node's servers close an idle connection. */
const IDLE_MS = 3000;

export interface ReceiverOptions {
  /** The name of the variable that `url` came from. */
  setting: string;
  url: string;
  path: string;
  service: string;
  masters: Masters | undefined;
  /** Without it each request has a connection of its own, which a Service may lead to another pod. */
  keepAlive: boolean;
  timeoutMs: number;
  clock: Clock;
}

export interface Answer {
  /** 0 if none came. */
  status: number;
  text: string;
}

/**
 * Somewhere to send batches. It keeps clear of `node:http` and of streams, whose code the router runs for every call: V8
 * optimises that less well for each further class that it sees there.
 */
export class Receiver {
  readonly #options: ReceiverOptions;
  readonly #url: URL;
  readonly #key: Buffer | undefined;
  readonly #pool: Pool;
  #isClosed = false;

  constructor(options: ReceiverOptions) {
    const { setting, masters, service, keepAlive } = options;
    const url = URL.parse(options.url.replace(/\/+$/, '') + options.path);
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new PlatformError('INVALID_SETTINGS', `${setting} is not an HTTP address.`, {
        hint: 'Write it as http://HOST:PORT.',
      });
    }
    this.#options = options;
    this.#url = url;
    this.#key = masters && deriveKey(masters.current, service);
    const idle = { keepAliveTimeout: IDLE_MS, keepAliveMaxTimeout: IDLE_MS };
    this.#pool = new Pool(url.origin, { ...idle, connectTimeout: options.timeoutMs, pipelining: keepAlive ? 1 : 0 });
  }

  /** Never rejects. */
  async send(body: Buffer): Promise<Answer> {
    const { clock, timeoutMs } = this.#options;
    const headers = { 'content-type': BATCH_CONTENT_TYPE, ...(await this.#signatureFor(body)) };
    if (this.#isClosed) return { status: 0, text: 'the spool has closed' };
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const fail = (error: unknown) => resolve({ status: 0, text: describeError(error) });
    const answer = { status: 0, text: '' };
    let request: Dispatcher.DispatchController | undefined;
    this.#pool.dispatch(
      { path: this.#url.pathname, method: 'POST', headers, body },
      {
        onRequestStart(controller) {
          request = controller;
        },
        onResponseStart(_, status) {
          answer.status = status;
        },
        onResponseData(_, chunk) {
          answer.text = (answer.text + chunk).slice(0, MAX_ANSWER_CHARACTERS);
        },
        onResponseEnd: () => resolve({ status: answer.status, text: `${answer.status} ${answer.text}`.trim() }),
        onResponseError: (_, error) => fail(error),
      },
    );
    const cancel = clock.after(timeoutMs, () => {
      const late = new Error(`no answer in ${timeoutMs} ms`);
      request?.abort(late);
      fail(late);
    });
    return promise.finally(cancel);
  }

  /** Also ends the requests that are under way. */
  close(): void {
    this.#isClosed = true;
    void this.#pool.destroy();
  }

  async #signatureFor(body: Buffer): Promise<Record<string, string>> {
    if (!this.#key) return {};
    // This hash runs off the event loop.
    const bodySha256 = Buffer.from(await subtle.digest('SHA-256', body as Uint8Array<ArrayBuffer>)).toString('hex');
    return signRequest(this.#key, { method: 'POST', uri: this.#url.pathname, bodySha256 });
  }
}
