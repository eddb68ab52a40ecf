/** Asks the console as its page does. */
export class ConsoleClient {
  readonly origin: string;
  readonly headers: Record<string, string> = { 'content-type': 'application/json' };

  constructor(url: string) {
    this.origin = new URL(url).origin;
  }

  /** By the code in a link. */
  static async following(link: string): Promise<ConsoleClient> {
    const client = new ConsoleClient(link);
    await client.signIn({ code: new URL(link).hash.replace('#code=', '') });
    return client;
  }

  async signIn(credentials: object) {
    const response = await this.send('/session', credentials);
    const session = (await response.json()) as Record<string, string>;
    if (!response.ok) throw new Error(`${response.status} ${session.code}: ${session.message}`);
    const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
    Object.assign(this.headers, { cookie: cookies.join('; '), 'x-csrf-token': session.csrfToken });
    return session;
  }

  /** A `POST` if there is a body. */
  send(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const method = body ? 'POST' : 'GET';
    return fetch(`${this.origin}/api${path}`, { method, headers: this.headers, body: JSON.stringify(body), signal });
  }

  /** The answer to a request that has to succeed. */
  async ok(path: string, body?: object) {
    const response = await this.send(path, body);
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }

  /** The `Failure`, with its status. */
  async refusal(path: string, body?: object) {
    const response = await this.send(path, body);
    return { ...((await response.json()) as object), status: response.status };
  }
}
