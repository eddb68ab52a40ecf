const SERVER_ERROR = -32_000;

/** Why a request does not reach the protocol. */
export class Refusal extends Error {
  readonly status: number;
  readonly #code: number;

  constructor(status: number, message: string, code = SERVER_ERROR) {
    super(message);
    this.status = status;
    this.#code = code;
  }

  toResponse(): Response {
    const { status, message } = this;
    const headers = {
      ...(status === 401 && { 'www-authenticate': 'Bearer realm="mcp"' }),
      ...(status === 405 && { allow: 'GET, POST' }),
      ...((status === 429 || status === 503) && { 'retry-after': '1' }),
    };
    return Response.json({ jsonrpc: '2.0', id: null, error: { code: this.#code, message } }, { status, headers });
  }
}
