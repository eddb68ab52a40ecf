import type { IncomingHttpHeaders } from 'node:http';
import { type ParsedUrlQuery, parse as parseQuery } from 'node:querystring';
import { http, net } from '../builtins.ts';
import { libraries } from '../libraries.cjs';
import { decompress, isCompressed } from './decode.ts';
import type { FunctionResponse } from './response.ts';

const PARAMETER_HEADER = 'x-fission-params-';
const NO_BYTES = Buffer.alloc(0);

type Offers = (string | string[])[];

/** The members of Express 5's request that functions use, each worked out only when asked for. */
export class FunctionRequest extends http.IncomingMessage {
  body: unknown;
  /** The body exactly as it was sent, before any decompression or decoding. */
  rawBody: Buffer = NO_BYTES;
  originalUrl = '';
  baseUrl = '';
  res!: FunctionResponse;
  /** The caller sent `Expect: 100-continue`, and has not been told to go on. */
  awaitsContinue = false;
  #collector: { chunks: Buffer[]; size: number; done: (fits: boolean) => void } | undefined;
  #bodyLimit = 0;
  #query: ParsedUrlQuery | undefined;
  #params: Record<string, string> | undefined;

  attach(response: FunctionResponse): void {
    this.res = response;
    this.originalUrl = this.url ?? '';
  }

  get hasBody(): boolean {
    return this.headers['content-length'] !== undefined || this.headers['transfer-encoding'] !== undefined;
  }

  /** Gathers the body into `rawBody` ahead of the stream, which stays unread for a function that wants to pipe it. */
  collect(limit: number, done: (fits: boolean) => void): void {
    this.#bodyLimit = limit;
    this.#collector = { chunks: [], size: 0, done };
  }

  override push(chunk: Buffer | null, encoding?: BufferEncoding): boolean {
    const collector = this.#collector;
    if (!collector) return super.push(chunk, encoding);
    if (chunk) {
      collector.chunks.push(chunk);
      collector.size += chunk.length;
      if (collector.size <= this.#bodyLimit) return true;
    } else {
      const [first = NO_BYTES, second] = collector.chunks;
      this.rawBody = second ? Buffer.concat(collector.chunks, collector.size) : first;
      if (collector.size > 0) super.push(this.rawBody);
      super.push(null);
    }
    this.#collector = undefined;
    collector.done(chunk === null);
    return true;
  }

  /** Reads a multipart or URL-encoded body, as `Request.formData` does. */
  async formData(): Promise<FormData> {
    const { 'content-type': type = '', 'content-encoding': encoding } = this.headers;
    const bytes = isCompressed(encoding) ? await decompress(this.rawBody, encoding, this.#bodyLimit) : this.rawBody;
    return new Response(bytes, { headers: { 'content-type': type } }).formData();
  }

  get path(): string {
    return this.url?.split('?', 1)[0] ?? '';
  }

  get query(): ParsedUrlQuery {
    const { url = '' } = this;
    this.#query ??= parseQuery(url.slice(this.path.length + 1));
    return this.#query;
  }

  set query(query: ParsedUrlQuery) {
    this.#query = query;
  }

  /** The route's template variables, which the router sends as headers. */
  get params(): Record<string, string> {
    this.#params ??= parametersIn(this.headers);
    return this.#params;
  }

  set params(params: Record<string, string>) {
    this.#params = params;
  }

  get(name: string): string | string[] | undefined {
    const key = name.toLowerCase();
    return key === 'referer' || key === 'referrer' ? this.headers.referrer || this.headers.referer : this.headers[key];
  }

  header(name: string): string | string[] | undefined {
    return this.get(name);
  }

  is(...types: Offers): string | false | null {
    return libraries.typeIs()(this, types.flat());
  }

  accepts(...types: Offers): string[] | string | false {
    return libraries.accepts()(this).types(types.flat());
  }

  acceptsEncodings(...encodings: Offers): string[] | string | false {
    return libraries.accepts()(this).encodings(encodings.flat());
  }

  acceptsCharsets(...charsets: Offers): string[] | string | false {
    return libraries.accepts()(this).charsets(charsets.flat());
  }

  acceptsLanguages(...languages: Offers): string[] | string | false {
    return libraries.accepts()(this).languages(languages.flat());
  }

  range(size: number, options?: { combine?: boolean }): number | { start: number; end: number }[] | undefined {
    return this.headers.range ? libraries.rangeParser()(size, this.headers.range, options) : undefined;
  }

  get ips(): string[] {
    return this.#list('x-forwarded-for');
  }

  /** The client as the router worked it out. The start of `ips` is only what the client claimed. */
  get ip(): string | undefined {
    return this.#list('x-real-ip')[0] ?? this.ips.at(-1) ?? this.socket.remoteAddress;
  }

  get protocol(): string {
    return this.#list('x-forwarded-proto')[0] ?? 'http';
  }

  get host(): string | undefined {
    return this.#list('x-forwarded-host')[0] ?? this.headers.host;
  }

  get secure(): boolean {
    return this.protocol === 'https';
  }

  get hostname(): string | undefined {
    return this.host?.replace(/:\d*$/, '');
  }

  get subdomains(): string[] {
    const { hostname } = this;
    return !hostname || net.isIP(hostname) ? [] : hostname.split('.').reverse().slice(2);
  }

  get xhr(): boolean {
    return String(this.headers['x-requested-with']).toLowerCase() === 'xmlhttprequest';
  }

  /** Whether the caller's cached copy matches the validators that the response has so far. */
  get fresh(): boolean {
    const { headers, method, res } = this;
    if (!headers['if-none-match'] && !headers['if-modified-since']) return false;
    if ((method !== 'GET' && method !== 'HEAD') || (res.statusCode >= 300 && res.statusCode !== 304)) return false;
    return libraries.fresh()(headers, { etag: res.getHeader('etag'), 'last-modified': res.getHeader('last-modified') });
  }

  get stale(): boolean {
    return !this.fresh;
  }

  #list(header: string): string[] {
    const entries = String(this.headers[header] ?? '').split(',');
    return entries.map((entry) => entry.trim()).filter(Boolean);
  }
}

function parametersIn(headers: IncomingHttpHeaders): Record<string, string> {
  const entries = Object.entries(headers)
    .filter(([name]) => name.startsWith(PARAMETER_HEADER))
    .map(([name, value]) => [name.slice(PARAMETER_HEADER.length), Buffer.from(String(value), 'latin1').toString()]);
  // Header names have no letter case, yet a route with `{userId}` should give `params.userId`.
  return new Proxy(Object.fromEntries(entries), {
    get: (params, name) => params[typeof name !== 'string' || name in params ? name : name.toLowerCase()],
  });
}
