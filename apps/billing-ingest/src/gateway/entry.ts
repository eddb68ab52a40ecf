import { isRecord } from '@isomer/api';
import { isCallId } from '@isomer/protocol/call-id';
import { DAY_MS } from '../calendar.ts';
import { createFieldPicker, type Fields } from './fields.ts';
import { type LoggedPath, readPath } from './paths.ts';

/** What is left of a log entry once it has been read. Times and durations are whole milliseconds. */
export interface Entry {
  /** Why it cannot be used, without any of its values. */
  problem: string | undefined;
  /** nginx's `$request_id`. */
  id: string | undefined;
  /** Both are 0 without a time. */
  startMs: number;
  endMs: number;
  /** Absent if the gateway answered by itself. */
  upMs: number | undefined;
  status: number;
  path: LoggedPath;
  host: string;
  bytesIn: number;
  bytesOut: number;
  /** These three come from response headers, which a function behind Fission's router can set. */
  callId: string | undefined;
  component: string | undefined;
  /** The router answered, and gave no call id: no instance was asked. */
  isTurnedAway: boolean;
  /** More that tells one call from another. Only ever hashed. */
  circumstances: string;
}

/** Above any WebSocket's life, and below what a record can hold. */
const MAX_DURATION_MS = 45 * DAY_MS;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_BELOW = 1e11;
const LAST_MS = Date.UTC(10_000, 0, 1);
/** APISIX logs no more, so a function can push the router's headers out of the entry. */
const LOGGED_HEADER_LINES = 100;

const DECIMAL = /^\d+(\.\d+)?$/;
const WITH_ZONE = /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/i;
const REQUEST_ID = /^[0-9a-f]{32}$/i;
const COMPONENTS = ['router', 'executor', 'function', 'timeout'];

type Value = Fields['id'];

const numberOf = (value: Value) =>
  typeof value === 'number' ? value : DECIMAL.test(value ?? '') ? Number(value) : NaN;
const textOf = (value: Value) => (typeof value === 'string' ? value : undefined);
const wholeUpTo = (most: number, value: number) => (value >= 0 && value <= most ? Math.floor(value) : 0);
/** After retries, nginx lists a value for each. */
const triesOf = (value: string) => value.split(/[,:]/).map((one) => one.trim());

/** NaN if it is there, but no time. */
function timeOf(value: Value): number | undefined {
  if (value === undefined) return undefined;
  const number = typeof value === 'string' && WITH_ZONE.test(value) ? Date.parse(value) : numberOf(value);
  const ms = Math.round(number < SECONDS_BELOW ? number * 1000 : number);
  return ms >= SECONDS_BELOW && ms < LAST_MS ? ms : NaN;
}

/** Rounded up, but not for float noise such as 100.00014305115. NaN if it is there, but no duration. */
function durationOf(ms: Value, seconds: Value): number | undefined {
  const value = ms ?? seconds;
  if (value === undefined) return undefined;
  const sum =
    typeof value === 'number'
      ? value
      : triesOf(value).reduce((total, one) => total + (one === '-' ? 0 : numberOf(one)), 0);
  const exact = ms === undefined ? sum * 1000 : sum;
  return exact >= 0 && exact <= MAX_DURATION_MS ? Math.max(0, Math.ceil(exact - 0.001)) : NaN;
}

function statusOf({ status, up_status: upstream }: Fields): number {
  return wholeUpTo(999, numberOf(status ?? (typeof upstream === 'string' ? triesOf(upstream).at(-1) : upstream)));
}

function hasRouterAnswered(object: Record<string, unknown>, fields: Fields): boolean {
  if (fields.router_answered !== undefined) return true;
  const headers = isRecord(object.response) ? object.response.headers : undefined;
  if (!isRecord(headers) || headers['x-fission-request-id'] === undefined) return false;
  return Object.values(headers).flat().length < LOGGED_HEADER_LINES;
}

function hasQuery({ request }: Record<string, unknown>): boolean {
  if (!isRecord(request) || !isRecord(request.querystring)) return false;
  for (const _ in request.querystring) return true;
  return false;
}

const ADVICE = 'Add it to the log format, or name its key in INGEST_FIELDS.';

function problemOf(fields: Fields, startMs: number, upMs: number | undefined, status: number): string | undefined {
  if (fields.start === undefined && fields.end === undefined) return `It has no time ("end" or "start"). ${ADVICE}`;
  if (Number.isNaN(startMs)) {
    return 'Its time is neither seconds nor milliseconds since 1970, nor RFC 3339 with a zone. Log $msec as "end".';
  }
  if (Number.isNaN(upMs))
    return 'Its upstream time is no number from 0 to 45 days. Log $upstream_response_time as "up_s".';
  if (upMs === undefined && (fields.upstream ?? fields.up_status) !== undefined) {
    return `It has an upstream, but no upstream time ("up_s" or "up_ms"). ${ADVICE}`;
  }
  // nginx has no path for a request that it could not read.
  const needsPath = upMs !== undefined || status === 0;
  if (needsPath && !textOf(fields.path ?? fields.raw_path)?.startsWith('/'))
    return `It has no path ("path"). ${ADVICE}`;
  return undefined;
}

export type ReadEntry = (object: Record<string, unknown>) => Entry;

export function createEntryReader(mappings: readonly string[], prefixes: readonly string[]): ReadEntry {
  const pick = createFieldPicker(mappings);
  return (object) => {
    const fields = pick(object);
    const upMs = durationOf(fields.up_ms, fields.up_s);
    const totalMs = durationOf(fields.total_ms, fields.total_s) || upMs || 0;
    const end = timeOf(fields.end);
    const startMs = timeOf(fields.start) ?? (end ?? NaN) - totalMs;
    const status = statusOf(fields);
    const givenId = textOf(fields.id) ?? '';
    const callId = textOf(fields.call_id) ?? '';
    const paths = { normalised: textOf(fields.path), raw: textOf(fields.raw_path), hasQuery: hasQuery(object) };
    return {
      problem: problemOf(fields, startMs, upMs, status),
      // Any other form is not nginx's, so the caller may have chosen it.
      id: REQUEST_ID.test(givenId) ? givenId.toLowerCase() : undefined,
      startMs: startMs || 0,
      endMs: end || startMs + totalMs || 0,
      upMs: Number.isNaN(upMs) ? undefined : upMs,
      status,
      path: readPath(paths, prefixes),
      host: textOf(fields.host) ?? '',
      bytesIn: wholeUpTo(Number.MAX_SAFE_INTEGER, numberOf(fields.bytes_in)),
      bytesOut: wholeUpTo(Number.MAX_SAFE_INTEGER, numberOf(fields.bytes_out)),
      callId: isCallId(callId) ? callId : undefined,
      component: COMPONENTS.find((component) => component === fields.component),
      isTurnedAway: fields.call_id === undefined && hasRouterAnswered(object, fields),
      circumstances: `${fields.server} ${fields.route_id} ${fields.upstream} ${fields.client_ip} ${fields.id}`,
    };
  };
}
