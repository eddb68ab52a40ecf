import type { RecordedResponse } from '@isomer/protocol/async-calls';
import type { TraceContext } from '@isomer/service/tracing';
import type { Lineage } from '../proxy/plan.ts';
import type { InvocationTerms } from './terms.ts';

/** An asynchronous call as it is stored, under its function's namespace and name. Fields may only ever be added. */
export interface Envelope extends InvocationTerms {
  method: string;
  /** The path and query that the function sees. */
  url: string;
  /** Whole lines, with one character for each byte. */
  headers: string;
  requestId?: string | undefined;
  affinity?: number | undefined;
  /** How many destinations led to it. */
  depth: number;
  lineage?: Lineage | undefined;
  /** The alias or version that it is for. */
  release?: string | undefined;
  /** Its side of that alias's split, if it has a sticky key. */
  lot?: number | undefined;
  /** The HTTPTrigger in whose counts its deliveries belong. */
  talliedFor?: string | undefined;
  /** The parent of its deliveries' spans. */
  trace?: TraceContext | undefined;
}

export type Outcome = Omit<RecordedResponse, 'body'>;

export interface Packed<Head> {
  head: Head;
  body: Buffer;
}

const FORMAT = 1;
const PREFIX_BYTES = 5;

/** A format byte, the length of the JSON, the JSON, and then the body as it came. */
function pack({ head, body }: Packed<Envelope | Outcome>): Buffer {
  const json = JSON.stringify(head);
  const length = Buffer.byteLength(json);
  const packed = Buffer.allocUnsafe(PREFIX_BYTES + length + body.length);
  packed.writeUInt32BE(length, packed.writeUInt8(FORMAT));
  body.copy(packed, PREFIX_BYTES + packed.write(json, PREFIX_BYTES));
  return packed;
}

function unpack<Head>(bytes: Uint8Array | undefined, isWhole: (head: Partial<Head>) => boolean) {
  if (bytes?.[0] !== FORMAT) return undefined;
  const packed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    const end = PREFIX_BYTES + packed.readUInt32BE(1);
    const head = JSON.parse(packed.toString('utf8', PREFIX_BYTES, end)) as Head;
    return end <= packed.length && isWhole(head) ? { head, body: packed.subarray(end) } : undefined;
  } catch {
    return undefined;
  }
}

export const packCall: (call: Packed<Envelope>) => Buffer = pack;
export const packOutcome: (outcome: Packed<Outcome>) => Buffer = pack;

export function unpackCall(bytes: Uint8Array): Packed<Envelope> | undefined {
  return unpack<Envelope>(
    bytes,
    ({ method, url, headers, policy }) =>
      [method, url, headers].every((text) => typeof text === 'string') && typeof policy?.maxAttempts === 'number',
  );
}

export function unpackOutcome(bytes: Uint8Array | undefined): Packed<Outcome> | undefined {
  return unpack<Outcome>(bytes, ({ statusCode }) => typeof statusCode === 'number');
}
