import type { IncomingMessage, ServerResponse } from 'node:http';
import { MCP_PATH } from '@isomer/protocol/tools';
import { aborted, type Logger } from '@isomer/service';
import { Hono } from 'hono';
import { cors } from 'hono/cors';
import type { Metrics } from '../metrics.ts';
import type { Tools } from '../protocol.ts';
import type { McpSettings } from '../settings.ts';
import { type CallerOptions, identify } from './callers.ts';
import type { Exchange, Exchanges } from './exchanges.ts';
import { readMessage } from './message.ts';
import { noticeStream, STREAM_HEADERS } from './notice-stream.ts';
import { type FindPeers, relayCancellation } from './peers.ts';
import { Refusal } from './refusal.ts';
import { newSessionId, SESSION_HEADER, type Session, sessionIn } from './sessions.ts';

const MAX_ID_CHARACTERS = 256;

export interface ApiOptions extends CallerOptions, Tools {
  settings: McpSettings;
  exchanges: Exchanges;
  findPeers: FindPeers | undefined;
  metrics: Metrics;
  log: Logger;
}

function callName(session: Session | undefined, id: unknown): string | undefined {
  const isId = typeof id === 'number' || (typeof id === 'string' && id.length <= MAX_ID_CHARACTERS);
  return session && isId ? JSON.stringify([session.id, id]) : undefined;
}

export function createApi(options: ApiOptions) {
  const { settings, exchanges, catalog, findPeers, metrics, clock, log } = options;
  let protocol: Promise<typeof import('../protocol.ts')> | undefined;

  async function post(exchange: Exchange, session: Session | undefined, given: Request, body: IncomingMessage) {
    const { caller, signal } = exchange;
    const { headers } = given;
    const posted = await readMessage(body);
    const { method, id, params } = posted.message;
    const call = callName(session, method === 'notifications/cancelled' ? params?.requestId : id);
    if (call && method === 'tools/call') exchange.nameCall(call);
    if (call && method === 'notifications/cancelled' && !exchanges.cancel(call) && findPeers) {
      await relayCancellation(findPeers, headers, params?.requestId, log);
    }
    protocol ??= import('../protocol.ts');
    const request = new Request(given.url, { method: 'POST', headers, signal });
    const response = await Promise.race([aborted(signal), (await protocol).answer(options, exchange, request, posted)]);
    signal.throwIfAborted();
    if (method === 'initialize' && response?.ok) {
      response.headers.set(SESSION_HEADER, newSessionId(caller, catalog.digestOf(caller.scope)));
    }
    return response as Response;
  }

  function get(exchange: Exchange, session: Session | undefined, { headers }: Request) {
    if (!session) throw new Refusal(405, 'This is an MCP server on streamable HTTP. POST "initialize" first.');
    if (!headers.get('accept')?.includes('text/event-stream')) throw new Refusal(406, 'Accept text/event-stream.');
    return noticeStream(exchange, headers.get('last-event-id') ?? session.digest, clock);
  }

  const app = new Hono<{ Bindings: { incoming: IncomingMessage; outgoing: ServerResponse } }>();
  const allowPages = cors({
    origin: settings.MCP_ALLOWED_ORIGINS,
    exposeHeaders: [SESSION_HEADER, 'www-authenticate'],
  });
  app.use((c, next) => {
    const origin = c.req.header('origin');
    if (origin === undefined) return next();
    if (settings.MCP_ALLOWED_ORIGINS.includes(origin)) return allowPages(c, next);
    throw new Refusal(403, 'Pages of this origin may not call. The operator can add it to MCP_ALLOWED_ORIGINS.');
  });
  app.on('ALL', [MCP_PATH, `${MCP_PATH}/`], async ({ req: { raw: request }, env }) => {
    const caller = await identify(request.headers, options);
    const session = sessionIn(request.headers, caller);
    if (request.method !== 'POST' && request.method !== 'GET') {
      throw new Refusal(405, 'Use POST or GET. A session holds nothing here, so it needs no DELETE.');
    }
    const exchange = exchanges.open(caller, env.outgoing);
    try {
      if (request.method === 'GET') return get(exchange, session, request);
      return await post(exchange, session, request, env.incoming);
    } catch (error) {
      // A cancelled request gets no answer, and nor does a client that has left.
      const isOver = exchange.signal.aborted || env.incoming.errored;
      if (isOver && !(error instanceof Refusal)) return new Response('', { headers: STREAM_HEADERS });
      throw error;
    }
  });
  // The port opens only once the tools are known.
  app.on('GET', ['/healthz', '/readyz'], (c) => c.body(null, 200));
  app.notFound(() => new Refusal(404, `The MCP server is at ${MCP_PATH}.`).toResponse());
  app.onError((error) => {
    if (!(error instanceof Refusal)) log.error({ err: error }, 'a request failed');
    const refusal = error instanceof Refusal ? error : new Refusal(500, "Internal error. See the server's log.");
    metrics.refusals.inc({ status: refusal.status });
    return refusal.toResponse();
  });
  return app;
}
