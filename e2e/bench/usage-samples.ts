import { randomInt } from 'node:crypto';
import { CallBlock, RECORD_BYTES } from '@isomer/protocol/call-block';
import { mintCallId } from '@isomer/protocol/call-id';
import { type CallGroup, encodeBatch } from '@isomer/protocol/usage-batch';

export const FUNCTIONS = Array.from({ length: 100 }, (_, index) => `fn-${index}`);
/** A second of a router that is a quarter busy. */
export const BATCH_CALLS = 5000;
/** The default of APISIX. */
export const LOG_ENTRIES = 1000;

const SAMPLES = 10;
const TIMEOUT = { error: { reason: 'function_timeout', message: 'The function did not answer within 60 s.' } };

/** Calls to every function, of which one in a hundred has failed. */
function sampleCalls(): CallGroup[] {
  return FUNCTIONS.map((name) => {
    const block = new CallBlock();
    while (block.length < BATCH_CALLS / FUNCTIONS.length) {
      const outcome = randomInt(100) === 0 ? { status: 504, detail: TIMEOUT } : { status: 200 };
      const facts = { waitMs: 1, runMs: randomInt(1, 900), memoryMb: 256, bytesIn: 300, bytesOut: 2000 };
      block.add({ id: mintCallId(0), ...facts, ...outcome, isCold: false, isBilled: true, isRunning: false });
    }
    return {
      source: { namespace: 'default', function: name, version: 'v1', trigger: 'http', triggerName: name },
      block,
    };
  });
}

/**
 * Makes one spool's batches, each with the calls of the second from `at`. Making a record costs more than storing it,
 * so a few samples are used in turn, with new ids.
 */
export function createRouterBatches(): (at: number) => { body: Buffer; someId: string } {
  const samples = Array.from({ length: SAMPLES }, sampleCalls);
  let [sequence, serial] = [0, 0];
  return (at) => {
    const calls = samples[sequence++ % SAMPLES] ?? [];
    for (const { block } of calls) {
      const { bytes } = block;
      for (let start = 0; start < bytes.length; start += RECORD_BYTES) {
        // A record begins with its id: six bytes of time, and here a serial number in the last four of sixteen.
        bytes.writeUIntBE(at + Math.floor(Math.random() * 1000), start, 6);
        bytes.writeUInt32BE(serial++, start + 12);
      }
    }
    const someId = calls[randomInt(calls.length)]?.block.at(0).id ?? '';
    return { body: encodeBatch({ spool: 'bench', sequence, calls, warm: [], logs: [] }), someId };
  };
}

/** Default entries of `http-logger`, of about 900 bytes each, for the second from `at`. */
export function gatewayBody(at: number): Buffer {
  const entries = Array.from({ length: LOG_ENTRIES }, (_, index) => {
    const uri = `/fission-function/${FUNCTIONS[index % FUNCTIONS.length]}?width=${index}`;
    const upstreamMs = randomInt(1, 900);
    return {
      start_time: at + index,
      latency: upstreamMs + 1.9999103546143,
      upstream_latency: upstreamMs,
      apisix_latency: 1.9999103546143,
      upstream: '10.96.4.7:80',
      route_id: 'functions',
      service_id: '',
      client_ip: '10.0.1.9',
      server: { hostname: 'gateway-0', version: '3.18.0' },
      request: {
        method: 'GET',
        uri,
        url: `http://fn.example.test:9080${uri}`,
        querystring: { width: String(index) },
        headers: { host: 'fn.example.test', accept: '*/*', 'user-agent': 'curl/8.14.1', authorization: 'Bearer none' },
        size: 196,
      },
      response: {
        status: 200,
        headers: {
          'content-type': 'image/png',
          'content-length': '2000',
          connection: 'keep-alive',
          server: 'APISIX/3.18.0',
          'x-isomer-call-id': mintCallId(at + index + 1),
        },
        size: 2210,
      },
    };
  });
  return Buffer.from(JSON.stringify(entries));
}
