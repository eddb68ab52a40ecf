import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Context, MiddlewareHandler } from 'hono';
import type { VerifiedBody } from './body.ts';
import { ended } from './ended.ts';
import { bodyAlreadyRead, openIncomingBody } from './incoming.ts';
import { createVerifier, type Refusal, type VerifierOptions } from './verifier.ts';

declare module 'hono' {
  interface ContextVariableMap {
    /** The namespace whose key signed the request. Undefined for a service-wide key, and on exempt paths. */
    hmacNamespace: string | undefined;
    /** Undefined on exempt paths. The middleware disposes of it. */
    hmacBody: VerifiedBody | undefined;
  }
}

export interface HmacAuthOptions extends VerifierOptions {
  /** Whole paths that need no signature, such as `/healthz`. */
  exempt?: readonly string[] | undefined;
  /** The caller gets only a status; this is where to log why. */
  onRefusal?: ((refusal: Refusal, c: Context) => void) | undefined;
}

/** What `@hono/node-server` puts in `c.env`. */
type NodeBindings = { incoming?: IncomingMessage; outgoing?: ServerResponse };

/** Answers 401, 413 or 503 unless the request is signed. Handlers read `c.req` as usual. */
export function hmacAuth(options: HmacAuthOptions): MiddlewareHandler {
  const verify = createVerifier(options);
  const exempt = new Set(options.exempt);

  return async (c, next) => {
    if (exempt.has(c.req.path)) return next();
    const { incoming, outgoing }: NodeBindings = c.env ?? {};
    const result = await verify({
      method: c.req.method,
      // `c.req.url` has been normalised, and the signature covers what was sent.
      uri: incoming?.url ?? c.req.url.slice(new URL(c.req.url).origin.length),
      header: (name) => c.req.header(name),
      openBody: () => openBody(c.req.raw, incoming),
    });
    if (!result.ok) {
      options.onRefusal?.(result, c);
      return c.body(null, result.status);
    }
    const { namespace, body } = result;
    try {
      c.set('hmacNamespace', namespace);
      c.set('hmacBody', body);
      c.req.raw = withBody(c.req.raw, body);
      await next();
    } finally {
      if (!body.bytes) void disposeAfter(outgoing ?? c.res.body, body);
    }
  };
}

function openBody(request: Request, incoming: IncomingMessage | undefined): AsyncIterable<Uint8Array> | undefined {
  // Earlier middleware, such as `bodyLimit`, may have taken the socket's stream and put its own in the request.
  if (incoming?.readableFlowing === null && !incoming.readableDidRead) return openIncomingBody(incoming);
  if (request.bodyUsed || request.body?.locked) throw bodyAlreadyRead();
  return request.body?.values({ preventCancel: true });
}

function withBody(request: Request, body: VerifiedBody): Request {
  const { url, method, headers } = request;
  if (method === 'GET' || method === 'HEAD' || method === 'TRACE') return request;
  const content = body.bytes ?? ReadableStream.from(body.stream());
  return new Request(url, { method, headers, signal: request.signal, body: content, duplex: 'half' });
}

/** The response may be streaming the request's body, which must outlive it. */
async function disposeAfter(response: ServerResponse | ReadableStream | null, body: VerifiedBody): Promise<void> {
  if (response) await ended(response);
  await Promise.allSettled([body.dispose()]);
}
