// The only file that imports the SDK, which is slow to load. Each request gets a server of its own.
import type { HeaderReader } from '@isomer/service/tracing';
import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import manifest from '../package.json' with { type: 'json' };
import type { Exchange } from './http/exchanges.ts';
import { exactArguments, type Posted } from './http/message.ts';
import type { Catalog } from './tools/catalog.ts';
import { type Invoker, SUCCEEDED } from './tools/invoker.ts';
import type { Tool } from './tools/tool.ts';

const IDENTITY = { name: 'fission-mcp', version: manifest.version };
/** Large, because some clients read only the first page. */
const PAGE_CHARACTERS = 1024 * 1024;

/** The SDK's own would compile schemas to code. It needs one only to ask a client for input, which we never do. */
const NO_VALIDATOR = {
  getValidator(): never {
    throw new Error('This server asks clients for nothing.');
  },
};

export interface Tools {
  catalog: Catalog;
  invoker: Invoker;
}

/** The cursor is the last name of the page before, so it works on any replica. */
function pageOf(all: Tool[], cursor = ''): ListToolsResult {
  const tools: ListToolsResult['tools'] = [];
  let size = 0;
  for (const { name, description, schemaText } of all) {
    if (name <= cursor) continue;
    if (size > PAGE_CHARACTERS) return { tools, nextCursor: tools.at(-1)?.name ?? '' };
    size += name.length + description.length + schemaText.length;
    tools.push({ name, description, inputSchema: JSON.parse(schemaText) });
  }
  return { tools };
}

/** MCP has a trace's headers in the message's `_meta`. They outrank the HTTP request's, which may be a proxy's. */
function traceHeaders({ message }: Posted, { headers }: Request): HeaderReader {
  const meta = message.params?._meta;
  if (typeof meta?.traceparent !== 'string') return (name) => headers.get(name) ?? undefined;
  return (name) => (typeof meta[name] === 'string' ? meta[name] : undefined);
}

function serverFor(
  { catalog, invoker }: Tools,
  { caller, signal }: Exchange,
  request: Request,
  posted: Posted,
): Server {
  const capabilities = { tools: { listChanged: true } };
  const server = new Server(IDENTITY, { capabilities, jsonSchemaValidator: NO_VALIDATOR });
  server.setRequestHandler('tools/list', ({ params }) => pageOf(catalog.list(caller.scope), params?.cursor));
  server.setRequestHandler('tools/call', async ({ params }): Promise<CallToolResult> => {
    const tool = catalog.find(caller.scope, params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'tool not found');
    // The SDK's copy may lack a key such as __proto__, and what is checked must be what is sent.
    const args = posted.message.params?.arguments ?? {};
    const { outcome, text } = await invoker.call(
      tool,
      args,
      exactArguments(posted),
      signal,
      traceHeaders(posted, request),
    );
    return { content: [{ type: 'text', text }], ...(outcome !== SUCCEEDED && { isError: true }) };
  });
  return server;
}

/** Answers one message, in whichever revision of the protocol it is written. */
export async function answer(tools: Tools, exchange: Exchange, request: Request, posted: Posted): Promise<Response> {
  const parsedBody = posted.message;
  if (await isLegacyRequest(request, parsedBody)) {
    // With JSON, a client whose replica dies gets an error at once. On a stream it would wait for its timeout.
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await serverFor(tools, exchange, request, posted).connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }
  const handler = createMcpHandler(() => serverFor(tools, exchange, request, posted), { legacy: 'reject' });
  if (parsedBody.method === 'subscriptions/listen') {
    exchange.follow(tools.catalog.digestOf(exchange.caller.scope), () => handler.notify.toolsChanged());
  }
  return handler.fetch(request, { parsedBody });
}
