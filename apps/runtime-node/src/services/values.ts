// Between a function's values and the bytes and headers that carry them.
import { invalid, messageOf, ServiceError } from './errors.ts';
import type { Format } from './types.ts';

const FORMATS = ['json', 'text', 'bytes'];
const DURATION = /^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/;
/** Go's durations end at 292 years. */
const MAX_TTL_SECONDS = 9e9;

/** A copy, since the function may change its own before they are sent. Nothing if `value` is not bytes. */
export function bytesIn(value: unknown): Buffer | undefined {
  if (ArrayBuffer.isView(value)) return Buffer.from(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  return value instanceof ArrayBuffer ? Buffer.from(new Uint8Array(value)) : undefined;
}

/** These would become `{}`, and what they hold would be lost. */
function refuseOpaque(_key: string, value: unknown): unknown {
  if (!(value instanceof Map || value instanceof Set || value instanceof Promise)) return value;
  const fix = value instanceof Promise ? 'await it' : 'make it an array or an object';
  throw new TypeError(`it has a ${value.constructor.name}; ${fix}`);
}

export function toJson(value: unknown, subject: string): Buffer {
  try {
    const json = JSON.stringify(value, refuseOpaque);
    if (json === undefined) throw new TypeError(`it is ${value === undefined ? 'undefined' : `a ${typeof value}`}`);
    return Buffer.from(json);
  } catch (error) {
    throw invalid(`${subject} cannot be made JSON: ${messageOf(error)}.`);
  }
}

export function checkFormat(format: unknown): void {
  if (format !== undefined && !FORMATS.includes(String(format))) throw invalid(`"as" is one of ${FORMATS.join(', ')}.`);
}

export function encode(value: unknown, format: Format = 'json'): Buffer {
  const bytes = bytesIn(value);
  if (bytes) return bytes;
  if (format === 'json') return toJson(value, 'The value');
  if (typeof value === 'string') return Buffer.from(value);
  throw invalid(`With as: '${format}' the value must be a string or bytes.`);
}

export function decode(key: string, bytes: Buffer, format: Format = 'json'): unknown {
  if (format === 'bytes') return bytes;
  if (format === 'text') return bytes.toString();
  try {
    return JSON.parse(bytes.toString());
  } catch {
    const fix = "Read it with { as: 'text' } or { as: 'bytes' }.";
    throw new ServiceError('STATE_NOT_JSON', `The value of ${JSON.stringify(key)} is not JSON. ${fix}`);
  }
}

/** Rounded up, since 0 would mean for ever. */
export function durationOf(ttl: unknown): string {
  if (typeof ttl === 'number' && ttl >= 0 && ttl <= MAX_TTL_SECONDS) return `${Math.ceil(ttl * 1000)}ms`;
  if (typeof ttl === 'string' && DURATION.test(ttl)) return ttl;
  throw invalid(
    `"ttl" is a number of seconds from 0 to ${MAX_TTL_SECONDS}, or a duration such as '90s', '10m' or '24h'.`,
  );
}

export function wholeNumber(name: string, value: unknown, least: number): string {
  if (Number.isSafeInteger(value) && Number(value) >= least) return String(value);
  throw invalid(`"${name}" is a whole number, ${least} or more.`);
}
