/** A log line's content, and its bounds. The fetcher loads this file, so it must import no library. */
import { redactText, redactValue } from './redact.ts';

export interface LogRecord {
  level: string;
  /** RFC 3339. */
  time: string;
  msg?: string;
  service?: string;
  requestId?: string;
  traceId?: string;
  spanId?: string;
  [field: string]: unknown;
}

/** Container runtimes split a longer line, and then it is no longer JSON. */
export const MAX_LINE_BYTES = 16_000;
const MAX_TEXT_LENGTH = 4000;
const MAX_CAUSES = 4;

/** Only these are kept of an error. Drivers hang their last command on theirs, and that may be a login. */
export interface ErrorFacts {
  type: string;
  message: string;
  code?: unknown;
  hint?: unknown;
  stack?: string | undefined;
  cause?: ErrorFacts | undefined;
}

export function errorFacts(error: unknown, depth = 0): ErrorFacts {
  if (typeof error !== 'object' || error === null) return { type: typeof error, message: String(error) };
  const { name, message, code, hint, stack, errors, cause = errors?.[0] } = error as AggregateError & ErrorFacts;
  const inner = cause !== undefined && depth < MAX_CAUSES ? errorFacts(cause, depth + 1) : undefined;
  return { type: name ?? 'object', message: String(message ?? ''), code, hint, stack, cause: inner };
}

function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).toWellFormed()}… (${text.length - length} more)`;
}

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value) ?? '');

/** Drops the largest fields until the line fits, and says that it did. */
function fitted(record: LogRecord): LogRecord {
  if (bytesOf(record) < MAX_LINE_BYTES) return record;
  const { level, time, msg = '', ...fields } = record;
  const kept: LogRecord = { level, time, msg: shortened(msg, 1000), truncated: true };
  let room = MAX_LINE_BYTES - bytesOf(kept);
  const sized = Object.entries(fields).map((field) => ({ field, size: bytesOf(field) }));
  const isId = ({ field: [name] }: (typeof sized)[number]) => Number(name === 'service' || name.endsWith('Id'));
  for (const { field, size } of sized.sort((a, b) => isId(b) - isId(a) || a.size - b.size)) {
    if (size >= room) continue;
    kept[field[0]] = field[1];
    room -= size;
  }
  return kept;
}

/** What may be written of a line. Secrets go before anything is cut, since half a secret has no shape. */
export function safeRecord(record: LogRecord, known: Iterable<string> = []): LogRecord {
  const { level, time, ...fields } = record;
  const safe = redactValue(fields, (text) => shortened(redactText(text, known), MAX_TEXT_LENGTH));
  return fitted({ level, time, ...(safe as object) });
}
