import type { Reply } from './connections.ts';

const FRAMING = ['connection', 'keep-alive', 'transfer-encoding'];

/**
 * What a function answered. It is read like a web `Response`, and can be returned as a result. A real one would cost
 * each instance's first call the loading of undici, which takes over a third as long as starting the runtime.
 */
export class Answer {
  readonly status: number;
  /** The status is 2xx. */
  readonly ok: boolean;
  readonly body: Buffer;
  readonly #fields: Reply['headers'];
  #headers: Headers | undefined;

  constructor({ status, headers, body }: Reply) {
    this.status = status;
    this.ok = status >= 200 && status < 300;
    this.body = body;
    this.#fields = headers;
  }

  get headers(): Headers {
    this.#headers ??= new Headers(
      Object.entries(this.#fields).flatMap(([name, values = []]) =>
        FRAMING.includes(name) ? [] : [values].flat().map((value): [string, string] => [name, value]),
      ),
    );
    return this.#headers;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.body);
  }

  async json<T = unknown>(): Promise<T> {
    return JSON.parse(await this.text());
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(this.body);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(this.body).buffer;
  }
}
