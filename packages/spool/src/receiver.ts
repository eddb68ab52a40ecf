import { subtle } from 'node:crypto';
import * as http from 'node:http';
import * as https from 'node:https';
import { deriveKey, type Masters, signRequest } from '@isomer/hmac-auth';
import { BATCH_CONTENT_TYPE } from '@isomer/protocol/usage';
import { type Clock, describeError, PlatformError } from '@isomer/service';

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

/** Somewhere to send batches. */
export class Receiver {
  readonly #options: ReceiverOptions;
  readonly #url: URL;
  readonly #key: Buffer | undefined;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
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
    this.#client = url.protocol === 'https:' ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive, timeout: IDLE_MS });
  }

  /** Never rejects. */
  async send(body: Buffer): Promise<Answer> {
    const { clock, timeoutMs } = this.#options;
    const headers = { 'content-type': BATCH_CONTENT_TYPE, ...(await this.#signatureFor(body)) };
    if (this.#isClosed) return { status: 0, text: 'the spool has closed' };
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const fail = (error: unknown) => resolve({ status: 0, text: describeError(error) });
    const request = this.#client.request(this.#url, { method: 'POST', headers, agent: this.#agent }, (response) => {
      const status = response.statusCode ?? 0;
      let text = '';
      response.setEncoding('utf8').on('data', (chunk: string) => {
        text = (text + chunk).slice(0, MAX_ANSWER_CHARACTERS);
      });
      response.on('error', fail).on('end', () => resolve({ status, text: `${status} ${text}`.trim() }));
    });
    request.on('error', fail).end(body);
    return promise.finally(clock.after(timeoutMs, () => request.destroy(new Error(`no answer in ${timeoutMs} ms`))));
  }

  /** Also ends the requests that are under way. */
  close(): void {
    this.#isClosed = true;
    this.#agent.destroy();
  }

  async #signatureFor(body: Buffer): Promise<Record<string, string>> {
    if (!this.#key) return {};
    // This hash runs off the event loop.
    const bodySha256 = Buffer.from(await subtle.digest('SHA-256', body as Uint8Array<ArrayBuffer>)).toString('hex');
    return signRequest(this.#key, { method: 'POST', uri: this.#url.pathname, bodySha256 });
  }
}
