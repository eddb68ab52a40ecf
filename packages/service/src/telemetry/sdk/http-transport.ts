import { Agent, type IncomingMessage, request } from 'node:http';
import { Agent as TlsAgent } from 'node:https';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { parseRetryAfter } from '@isomer/retry-transport';
import { errorCode } from '../../errors.ts';
import type { Destination } from '../settings.ts';
import { MAX_ANSWER_BYTES, secureContextFor, type Transport } from './transport.ts';

/** The statuses that OTLP allows to be retried. */
const PASSING = new Set([429, 502, 503, 504]);

async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  let body = Buffer.alloc(0);
  for await (const chunk of response) {
    body = Buffer.concat([body, chunk]);
    if (body.length > MAX_ANSWER_BYTES) break;
  }
  return body;
}

function problemOf(error: unknown): string {
  const code = errorCode(error) ?? 'no answer';
  return code.startsWith('HPE_')
    ? 'it does not answer in HTTP/1.1; for gRPC, set OTEL_EXPORTER_OTLP_PROTOCOL=grpc'
    : code;
}

export async function openHttpTransport(destination: Destination): Promise<Transport> {
  const { url, protocol, isCompressed } = destination;
  const secureContext = await secureContextFor(destination);
  const agent = secureContext ? new TlsAgent({ keepAlive: true, secureContext }) : new Agent({ keepAlive: true });
  const headers = {
    ...destination.headers,
    'content-type': protocol === 'http/json' ? 'application/json' : 'application/x-protobuf',
    ...(isCompressed && { 'content-encoding': 'gzip' }),
  };
  return {
    async send(encoded, signal) {
      try {
        const body = isCompressed ? await promisify(gzip)(encoded) : encoded;
        const response = await new Promise<IncomingMessage>((resolve, reject) => {
          request(url, { method: 'POST', agent, headers, signal }, resolve).on('error', reject).end(body);
        });
        const answer = await bodyOf(response);
        const status = response.statusCode ?? 0;
        if (status >= 200 && status < 300) return { answer };
        const retryInMs = parseRetryAfter(response.headers['retry-after'], Date.now());
        return { problem: `it answers ${status}`, isPassing: PASSING.has(status), retryInMs };
      } catch (error) {
        return { problem: problemOf(error), isPassing: true };
      }
    },
    close: () => agent.destroy(),
  };
}
