/** A batch is the length of a JSON header in four bytes, that header, and then the records of each of its groups. */
import { PlatformError } from '@isomer/service/errors';
import { z } from 'zod';
import { CallBlock, RECORD_BYTES } from './call-block.ts';
import { isCallId } from './call-id.ts';
import type { CallLogs, CallSource, WarmRecord } from './usage.ts';

export interface CallGroup {
  source: CallSource;
  block: CallBlock;
}

export interface UsageBatch {
  /** Random, and new each time that a spool opens. */
  spool: string;
  /** From 1, without gaps. */
  sequence: number;
  calls: CallGroup[];
  warm: WarmRecord[];
  logs: CallLogs[];
}

const FORMAT = 1;
const LENGTH_BYTES = 4;

const whole = z.int().min(0);
/** PostgreSQL's text cannot hold a NUL. */
const name = z.string().regex(/^[^\0]{0,320}$/);

const source = z.object({ namespace: name, function: name, version: name, trigger: name, triggerName: name });
const detail = z.object({
  requestId: z.string().optional(),
  error: z.object({ reason: z.string(), message: z.string() }).optional(),
  instance: z.string().optional(),
});
const line = z.object({ time: z.string(), stream: z.enum(['stdout', 'stderr', 'platform']), text: z.string() });

const header = z.object({
  format: z.literal(FORMAT),
  spool: z.string().regex(/^[\w-]{1,64}$/),
  sequence: z.int().min(1),
  calls: z.array(z.object({ source, count: whole, details: z.record(z.string(), detail) })),
  warm: z.array(z.object({ namespace: name, function: name, at: whole, instanceMs: whole, memoryMb: whole })),
  logs: z.array(
    z.object({
      namespace: name,
      callId: z.string().refine(isCallId),
      instance: name,
      lines: z.array(line),
      omitted: whole,
    }),
  ),
});

export function encodeBatch({ calls, ...rest }: UsageBatch): Buffer {
  const groups = calls.map(({ source, block }) => ({ source, count: block.length, details: block.details }));
  const json = Buffer.from(JSON.stringify({ format: FORMAT, ...rest, calls: groups }));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json, ...calls.map(({ block }) => block.bytes)]);
}

const malformed = (why: string) => new PlatformError('MALFORMED_BATCH', `That is not a batch of usage: ${why}.`);

function parseHeader(text: string): z.output<typeof header> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw malformed('its header is not JSON');
  }
  const { format } = Object(json);
  if (typeof format === 'number' && format > FORMAT) {
    throw new PlatformError('NEWER_BATCH', `The batch has format ${format}, and this release reads ${FORMAT}.`, {
      hint: 'Upgrade billing-ingest. The batch waits in its spool.',
    });
  }
  const parsed = header.safeParse(json);
  if (parsed.success) return parsed.data;
  throw malformed(`${parsed.error.issues[0]?.path.join('.')} is not valid`);
}

/** Throws MALFORMED_BATCH or NEWER_BATCH. The blocks share `bytes`. */
export function decodeBatch(bytes: Buffer): UsageBatch {
  if (bytes.length < LENGTH_BYTES) throw malformed('it has no header');
  let offset = LENGTH_BYTES + bytes.readUInt32BE(0);
  const { spool, sequence, calls, warm, logs } = parseHeader(bytes.toString('utf8', LENGTH_BYTES, offset));
  const groups = calls.map(({ source, count, details }) => {
    const start = offset;
    offset += count * RECORD_BYTES;
    return { source, block: new CallBlock(bytes.subarray(start, offset), details) };
  });
  if (offset !== bytes.length) throw malformed(`it has ${bytes.length} bytes, and its header says ${offset}`);
  return { spool, sequence, calls: groups, warm, logs };
}
