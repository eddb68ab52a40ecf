/** An OTLP receiver on loopback. It decodes with code generated from OTLP's .proto files, which the encoder does not use. */
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { createRequire } from 'node:module';
import type { AddressInfo, Server as NetServer, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';

export type Protocol = 'http/protobuf' | 'http/json' | 'grpc';
type Signal = 'traces' | 'metrics' | 'logs';
// biome-ignore lint/suspicious/noExplicitAny: the generated code has no types that are worth having
type Decoded = any;

const { collector: schemas } = createRequire(import.meta.url)('otlp-schema/build/src/generated/root.js').opentelemetry
  .proto;
const REQUESTS: Record<Signal, Decoded> = {
  traces: schemas.trace.v1.ExportTraceServiceRequest,
  metrics: schemas.metrics.v1.ExportMetricsServiceRequest,
  logs: schemas.logs.v1.ExportLogsServiceRequest,
};
const GRPC_METHODS: Record<string, Signal> = {
  '/opentelemetry.proto.collector.trace.v1.TraceService/Export': 'traces',
  '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export': 'metrics',
  '/opentelemetry.proto.collector.logs.v1.LogsService/Export': 'logs',
};
const GRPC_PREFIX_BYTES = 5;
const KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer'];
const STATUS_ERROR = 2;

export interface Export {
  signal: Signal;
  protocol: Protocol;
  headers: IncomingHttpHeaders;
  /** The request, with 64-bit numbers as text and ids as `Buffer`s. */
  request: Decoded;
}

export interface ReceivedSpan {
  name: string;
  kind: string;
  service: string;
  traceId: string;
  spanId: string;
  /** Empty for a root. */
  parentId: string;
  tracestate: string;
  startMs: number;
  endMs: number;
  hasFailed: boolean;
  attributes: Record<string, unknown>;
  resource: Record<string, unknown>;
}

export const hex = (id: Uint8Array | undefined): string => Buffer.from(id ?? []).toString('hex');

export function attributesOf(holder: Decoded): Record<string, unknown> {
  const plain = ({ intValue, ...other }: Decoded) =>
    intValue === undefined ? Object.values(other)[0] : Number(intValue);
  return Object.fromEntries((holder?.attributes ?? []).map(({ key, value }: Decoded) => [key, plain(value)]));
}

function decode(signal: Signal, protocol: Protocol, body: Buffer): Decoded {
  const schema = REQUESTS[signal];
  // OTLP's JSON differs from protobuf's own in having ids as hex.
  const withIds = (key: string, value: string) =>
    /^(trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, 'hex') : value;
  const message = protocol === 'http/json' ? schema.fromObject(JSON.parse(String(body), withIds)) : schema.decode(body);
  return schema.toObject(message, { longs: String, arrays: true });
}

function spansIn(request: Decoded): ReceivedSpan[] {
  return request.resourceSpans.flatMap(({ resource, scopeSpans }: Decoded) =>
    scopeSpans
      .flatMap(({ spans }: Decoded) => spans)
      .map((span: Decoded) => ({
        name: span.name,
        kind: KINDS[span.kind],
        service: attributesOf(resource)['service.name'],
        traceId: hex(span.traceId),
        spanId: hex(span.spanId),
        parentId: hex(span.parentSpanId),
        tracestate: span.traceState ?? '',
        startMs: Number(BigInt(span.startTimeUnixNano) / 1000n) / 1000,
        endMs: Number(BigInt(span.endTimeUnixNano) / 1000n) / 1000,
        hasFailed: span.status?.code === STATUS_ERROR,
        attributes: attributesOf(span),
        resource: attributesOf(resource),
      })),
  );
}

export class Collector extends EventEmitter implements AsyncDisposable {
  readonly exports: Export[] = [];
  readonly spans: ReceivedSpan[] = [];
  /** `hang` reads requests and never answers. A number is an HTTP status, or a gRPC one. Neither keeps what is sent. */
  answer: 'ok' | 'hang' | number = 'ok';
  url = '';
  readonly #protocol: Protocol;
  readonly #server: NetServer;
  readonly #sockets = new Set<Socket>();

  static async start(protocol: Protocol = 'http/protobuf'): Promise<Collector> {
    const collector = new Collector(protocol);
    await once(collector.#server.listen(0, '127.0.0.1'), 'listening');
    collector.url = `http://127.0.0.1:${(collector.#server.address() as AddressInfo).port}`;
    return collector;
  }

  private constructor(protocol: Protocol) {
    super();
    this.#protocol = protocol;
    this.#server = protocol === 'grpc' ? this.#grpcServer() : this.#httpServer();
    this.#server.on('connection', (socket) =>
      this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket))),
    );
  }

  /** What sends every signal here, with little delay for spans. */
  get variables(): Record<string, string> {
    return {
      OTEL_EXPORTER_OTLP_ENDPOINT: this.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: this.#protocol,
      OTEL_BSP_SCHEDULE_DELAY: '20',
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #take(signal: Signal, protocol: Protocol, headers: IncomingHttpHeaders, body: Buffer): void {
    const request = decode(signal, protocol, body);
    this.exports.push({ signal, protocol, headers, request });
    if (signal === 'traces') this.spans.push(...spansIn(request));
    this.emit('export');
  }

  #httpServer(): Server {
    return createServer(async (request, response) => {
      const { url = '', headers } = request;
      const body = await buffer(request).catch(() => undefined);
      const signal = /^\/v1\/(traces|metrics|logs)$/.exec(url)?.[1] as Signal | undefined;
      if (!body || this.answer === 'hang') return;
      if (!signal || this.answer !== 'ok') {
        response.writeHead(signal ? Number(this.answer) : 404).end();
        return void this.emit('refusal');
      }
      const isJson = headers['content-type'] === 'application/json';
      this.#take(
        signal,
        isJson ? 'http/json' : 'http/protobuf',
        headers,
        headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body,
      );
      response.writeHead(200, { 'content-type': headers['content-type'] }).end(isJson ? '{}' : '');
    });
  }

  #grpcServer(): NetServer {
    return createHttp2Server().on('stream', async (stream, headers) => {
      const chunks: Buffer[] = [];
      await new Promise((resolve) =>
        stream
          .on('data', (chunk) => chunks.push(chunk as Buffer))
          .on('end', resolve)
          .on('error', resolve),
      );
      const signal = GRPC_METHODS[headers[':path'] ?? ''];
      const head = { ':status': 200, 'content-type': 'application/grpc' };
      if (stream.closed || this.answer === 'hang') return;
      if (!signal || this.answer !== 'ok') {
        stream.respond({ ...head, 'grpc-status': signal ? this.answer : 12 }, { endStream: true });
        return void this.emit('refusal');
      }
      const frame = Buffer.concat(chunks);
      const body = frame.subarray(GRPC_PREFIX_BYTES);
      this.#take(signal, 'grpc', headers, frame[0] === 1 ? gunzipSync(body) : body);
      stream.respond(head, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 })).end(Buffer.alloc(GRPC_PREFIX_BYTES));
    });
  }
}

/** One trace as indented lines of `service name`, siblings in the order of their start. `!` marks a failure. */
export function outline(spans: readonly ReceivedSpan[], traceId: string): string[] {
  const own = spans.filter((span) => span.traceId === traceId).toSorted((a, b) => a.startMs - b.startMs);
  const lines = (span: ReceivedSpan): string[] => [
    `${span.service.replace(/^isomer-/, '')}: ${span.name}${span.hasFailed ? ' !' : ''}`,
    ...own
      .filter(({ parentId }) => parentId === span.spanId)
      .flatMap((child) => lines(child).map((line) => `  ${line}`)),
  ];
  return own.filter(({ parentId }) => !own.some(({ spanId }) => spanId === parentId)).flatMap(lines);
}
