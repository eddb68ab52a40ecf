import type { OutgoingHttpHeader } from 'node:http';
import { basename, extname, resolve } from 'node:path';
import { http, util } from '../builtins.ts';
import { libraries } from '../libraries.cjs';
import { completeType, HTML, withUtf8 } from './content-type.ts';
import type { FunctionRequest } from './request.ts';
import { type FileCallback, type FileOptions, sendFile } from './send-file.ts';
import { WatchedResponse } from './watched-response.ts';

interface CookieOptions {
  /** In milliseconds, as in Express. */
  maxAge?: number;
  expires?: Date;
  path?: string;
  signed?: boolean;
  [attribute: string]: unknown;
}

/** The members of Express 5's response that functions use. */
export class FunctionResponse<Request extends FunctionRequest = FunctionRequest> extends WatchedResponse<Request> {
  #locals: Record<string, unknown> | undefined;

  get locals(): Record<string, unknown> {
    this.#locals ??= Object.create(null) as Record<string, unknown>;
    return this.#locals;
  }

  set locals(locals: Record<string, unknown>) {
    this.#locals = locals;
  }

  status(code: number): this {
    if (!Number.isInteger(code) || code < 200 || code > 999) {
      throw new RangeError(`The status must be a whole number from 200 to 999, not ${util.inspect(code)}.`);
    }
    this.statusCode = code;
    return this;
  }

  set(field: string | Record<string, unknown>, value?: unknown): this {
    if (typeof field !== 'string') for (const name of Object.keys(field)) this.set(name, field[name]);
    else if (value === undefined) return this;
    else if (field.toLowerCase() === 'content-type') this.setHeader(field, completeType(String(value)));
    else this.setHeader(field, Array.isArray(value) ? value.map(String) : String(value));
    return this;
  }

  header(field: string | Record<string, unknown>, value?: unknown): this {
    return this.set(field, value);
  }

  get(field: string): OutgoingHttpHeader | undefined {
    return this.getHeader(field);
  }

  append(field: string, value: unknown): this {
    const previous = this.getHeader(field);
    return this.set(field, previous ? [previous, value].flat() : value);
  }

  type(type: string): this {
    return this.set('Content-Type', type);
  }

  contentType(type: string): this {
    return this.type(type);
  }

  send(body?: unknown): this {
    const type = this.getHeader('content-type');
    if (typeof body === 'string') {
      this.setHeader('Content-Type', type ? withUtf8(String(type)) : HTML);
      return this.#sendWhole(body);
    }
    if (body === undefined || body === null) return this.#sendWhole('');
    const bytes = bytesOf(body);
    if (!bytes) return this.json(body);
    if (!type) this.setHeader('Content-Type', 'application/octet-stream');
    return this.#sendWhole(bytes);
  }

  json(value: unknown): this {
    const text = JSON.stringify(value);
    if (!this.hasHeader('content-type')) this.setHeader('Content-Type', 'application/json; charset=utf-8');
    return this.send(text);
  }

  jsonp(value: unknown): this {
    const [callback] = [this.req.query.callback].flat();
    this.setHeader('X-Content-Type-Options', 'nosniff');
    if (!callback) return this.json(value);
    const name = callback.replace(/[^[\]\w$.]/g, '');
    // The leading comment keeps a caller from choosing the first bytes of the body.
    return this.type('text/javascript').send(
      `/**/ typeof ${name} === 'function' && ${name}(${JSON.stringify(value) ?? ''});`,
    );
  }

  sendStatus(code: number): this {
    return this.status(code)
      .type('text/plain')
      .send(http.STATUS_CODES[code] ?? String(code));
  }

  location(url: string | URL): this {
    return this.set('Location', libraries.encodeUrl()(String(url)));
  }

  redirect(...args: [url: string] | [status: number, url: string]): void {
    const [status, url] = args.length === 2 ? args : [302, args[0]];
    this.status(status).location(url).type('text/plain');
    this.send(`${http.STATUS_CODES[status]}. Redirecting to ${this.getHeader('location')}`);
  }

  links(links: Record<string, string | string[]>): this {
    const added = Object.entries(links).flatMap(([rel, urls]) => [urls].flat().map((url) => `<${url}>; rel="${rel}"`));
    return this.set('Link', [this.getHeader('link') ?? [], added].flat().join(', '));
  }

  vary(field: string | string[]): this {
    libraries.vary()(this, field);
    return this;
  }

  format(handlers: Record<string, (request: Request, response: this) => void>): this {
    const offers = Object.keys(handlers).filter((type) => type !== 'default');
    const chosen = offers.length > 0 && this.req.accepts(offers);
    this.vary('Accept');
    if (typeof chosen === 'string') handlers[chosen]?.(this.req, this.type(chosen));
    else if (handlers.default) handlers.default(this.req, this);
    else this.sendStatus(406);
    return this;
  }

  cookie(name: string, value: unknown, options: CookieOptions = {}): this {
    if (options.signed) throw new Error('Signed cookies are not supported. Sign the value with node:crypto instead.');
    const text = typeof value === 'object' ? `j:${JSON.stringify(value)}` : String(value);
    const ms = Number(options.maxAge ?? Number.NaN);
    const lifetime = Number.isNaN(ms) ? {} : { expires: new Date(Date.now() + ms), maxAge: Math.floor(ms / 1000) };
    const attributes = { ...options, ...lifetime, path: options.path ?? '/' };
    return this.append('Set-Cookie', libraries.cookie().serialize(name, text, attributes));
  }

  clearCookie(name: string, options?: CookieOptions): this {
    return this.cookie(name, '', { ...options, expires: new Date(1), maxAge: undefined });
  }

  attachment(filename?: string): this {
    if (filename) this.type(extname(filename));
    return this.set('Content-Disposition', libraries.contentDisposition().create(filename && basename(filename)));
  }

  sendFile(path: string, ...rest: (FileOptions | FileCallback | undefined)[]): void {
    sendFile(this, path, rest.find(isOptions) ?? {}, rest.find(isCallback));
  }

  download(path: string, ...rest: (string | FileOptions | FileCallback | undefined)[]): void {
    const options = rest.find(isOptions) ?? {};
    const name = basename(rest.find((argument) => typeof argument === 'string') ?? path);
    const headers = { ...options.headers, 'Content-Disposition': libraries.contentDisposition().create(name) };
    sendFile(this, options.root ? path : resolve(path), { ...options, headers }, rest.find(isCallback));
  }

  #sendWhole(body: string | Uint8Array): this {
    if (this.req.fresh) this.statusCode = 304;
    if (this.statusCode === 204 || this.statusCode === 304) {
      for (const name of ['content-type', 'content-length', 'transfer-encoding']) this.removeHeader(name);
      this.end();
      return this;
    }
    const sent = this.statusCode === 205 ? '' : body;
    if (!this.hasHeader('transfer-encoding')) this.setHeader('Content-Length', Buffer.byteLength(sent));
    this.end(sent);
    return this;
  }
}

/** Whether the function has begun an answer: a status, a header, a pipe, a listener of its own, or an Express app. */
export function isTouched(response: FunctionResponse): boolean {
  const ownListeners = (event: string | symbol) => (event === 'close' || event === 'finish' ? 1 : 0);
  return (
    Object.hasOwn(response, 'statusCode') ||
    response.getHeaderNames().length > 0 ||
    response.eventNames().some((event) => response.listenerCount(event) > ownListeners(event)) ||
    Object.getPrototypeOf(response) !== FunctionResponse.prototype
  );
}

function bytesOf(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

function isOptions(argument: unknown): argument is FileOptions {
  return typeof argument === 'object' && argument !== null;
}

function isCallback(argument: unknown): argument is FileCallback {
  return typeof argument === 'function';
}
