import { Client, compressionAlgorithms, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import type { Destination, Signal } from '../settings.ts';
import { type Delivery, MAX_ANSWER_BYTES, secureContextFor, type Transport } from './transport.ts';

const SERVICES: Record<Signal, string> = {
  traces: 'trace.v1.TraceService',
  metrics: 'metrics.v1.MetricsService',
  logs: 'logs.v1.LogsService',
};

/** The codes that OTLP allows to be retried. */
const PASSING = new Set([
  status.CANCELLED,
  status.DEADLINE_EXCEEDED,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAVAILABLE,
  status.DATA_LOSS,
]);
/** gRPC's own is two minutes, for which a collector that is back would get nothing. */
const MAX_REDIAL_MS = 5000;

const asIs = (bytes: Buffer) => bytes;

function failureOf({ code, details }: ServiceError): Delivery {
  const cause = code === status.UNAVAILABLE && /\bE[A-Z]{4,}\b|certificate|Name resolution/.exec(details)?.[0];
  return { problem: `gRPC status ${status[code]}${cause ? ` (${cause})` : ''}`, isPassing: PASSING.has(code) };
}

export async function openGrpcTransport(destination: Destination, signalName: Signal): Promise<Transport> {
  const { url, headers, isCompressed } = destination;
  const secureContext = await secureContextFor(destination);
  const client = new Client(
    `dns:${url.hostname}:${url.port || (secureContext ? 443 : 80)}`,
    secureContext ? credentials.createFromSecureContext(secureContext) : credentials.createInsecure(),
    {
      'grpc.default_compression_algorithm': isCompressed ? compressionAlgorithms.gzip : compressionAlgorithms.identity,
      'grpc.max_receive_message_length': MAX_ANSWER_BYTES,
      'grpc.max_reconnect_backoff_ms': MAX_REDIAL_MS,
      'grpc.service_config_disable_resolution': 1,
      'grpc.enable_http_proxy': 0,
      'grpc.enable_channelz': 0,
    },
  );
  const method = `/opentelemetry.proto.collector.${SERVICES[signalName]}/Export`;
  const metadata = Metadata.fromHttp2Headers(headers);
  return {
    send: (encoded, signal) =>
      new Promise((resolve) => {
        const cancel = () => call.cancel();
        const call = client.makeUnaryRequest(method, asIs, asIs, Buffer.from(encoded), metadata, (error, answer) => {
          signal.removeEventListener('abort', cancel);
          resolve(error ? failureOf(error) : { answer: answer ?? new Uint8Array() });
        });
        signal.addEventListener('abort', cancel);
      }),
    close: () => client.close(),
  };
}
