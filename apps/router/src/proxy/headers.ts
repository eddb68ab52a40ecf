import type { IncomingMessage } from 'node:http';
import { STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { REQUEST_ID_HEADER, usableRequestId } from '@isomer/service/request-ids';
import type { ResponseHead } from '../upstream/response-parser.ts';

const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];
const NOT_FOR_THE_CALLER = new Set(HOP_BY_HOP);
/** The router writes its own of these. */
const NOT_FOR_THE_FUNCTION = new Set([...HOP_BY_HOP, 'host', 'content-length', 'expect']);

// Python's servers read `_` in a name as `-`, so these patterns do too.
const PLATFORM = /^x[-_](fission|isomer)[-_]/;
const FORWARDING = /^(forwarded|x[-_]forwarded[-_].*|x[-_]real[-_]ip)$/;
const FROM_TRUSTED_PROXY = /^(forwarded|x-forwarded-(?!for$).*)$/;
/** A signed caller is a trigger, whose own platform headers (a timer's name, a topic) are for the function. */
const FROM_SIGNED_CALLER = /^x-fission-(?!function-|params-|auth-|full-url$|request-id$|invoke-mode$|dedup-key$)/;
/** Or it is the workflow service. */
const OF_A_STEP = new Set<string>(Object.values(STEP_HEADERS));

export function isPlatformHeader(lowerName: string): boolean {
  return lowerName[0] === 'x' && PLATFORM.test(lowerName);
}

export interface Sender {
  isTrustedProxy: boolean;
  isSigned: boolean;
}

function mayPass(lowerName: string, sender: Sender): boolean {
  if (lowerName[0] !== 'x' && lowerName[0] !== 'f') return !NOT_FOR_THE_FUNCTION.has(lowerName);
  if (PLATFORM.test(lowerName))
    return sender.isSigned && (FROM_SIGNED_CALLER.test(lowerName) || OF_A_STEP.has(lowerName));
  return !FORWARDING.test(lowerName) || (sender.isTrustedProxy && FROM_TRUSTED_PROXY.test(lowerName));
}

/** The caller's end-to-end headers as lines, in their order and spelling. `node:http` has already validated them. */
export function callerHeaders({ rawHeaders, headers }: IncomingMessage, sender: Sender): string {
  const { connection } = headers;
  const hopByHop =
    connection && connection !== 'keep-alive' ? new Set(connection.toLowerCase().split(/[ \t,]+/)) : undefined;
  let lines = '';
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = rawHeaders[index] as string;
    const lowerName = name.toLowerCase();
    if (mayPass(lowerName, sender) && !hopByHop?.has(lowerName)) lines += `${name}: ${rawHeaders[index + 1]}\r\n`;
  }
  return lines;
}

/** Decoded text goes out as UTF-8, but control characters go back to their escapes, so that it stays one value. */
function headerValue(text: string): string {
  if (/^[!-~]*$/.test(text)) return text;
  return Buffer.from(text)
    .toString('latin1')
    .replace(/[^ -~\x80-\xff]|^ | $/g, encodeURIComponent);
}

export function parameterHeaders(params: Record<string, string> | undefined): string {
  let lines = '';
  for (const name in params) {
    const canonicalName = name.charAt(0).toUpperCase() + name.slice(1).toLowerCase();
    lines += `X-Fission-Params-${canonicalName}: ${headerValue(params[name] ?? '')}\r\n`;
  }
  return lines;
}

/** The caller's label for the call, if it gave a usable one. */
export function givenRequestId({ headers }: IncomingMessage): string | undefined {
  return usableRequestId(headers[REQUEST_ID_HEADER]);
}

/** Appends the headers that every response has unless it says otherwise. */
export function addDefaultHeaders(headers: string[], names: readonly string[] = []): string[] {
  let variesByOrigin = false;
  for (let index = 0; index < headers.length; index += 2) {
    const name = headers[index] as string;
    // Comparing lengths first spares nearly every header the lower-casing.
    if (name.length === 4 && name.toLowerCase() === 'vary') {
      variesByOrigin ||= /(^|,)\s*(origin|\*)\s*(,|$)/i.test(headers[index + 1] as string);
    } else if (name.length === 27 && name.toLowerCase() === 'access-control-allow-origin') {
      variesByOrigin ||= headers[index + 1] === '*';
    }
  }
  if (!names.includes('x-content-type-options')) headers.push('X-Content-Type-Options', 'nosniff');
  if (!variesByOrigin) headers.push('Vary', 'Origin');
  return headers;
}

/** Appends the function's headers that the caller may see, as names and values in turn. */
export function addFunctionHeaders(kept: string[], head: ResponseHead, keepCors: boolean): string[] {
  const { headers, names, connectionOptions } = head;
  let length: string | undefined;
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    if (NOT_FOR_THE_CALLER.has(name) || isPlatformHeader(name) || connectionOptions?.includes(name)) continue;
    if (name === 'content-length') length = headers[2 * index + 1];
    else if (keepCors || !name.startsWith('access-control-')) {
      kept.push(headers[2 * index] as string, headers[2 * index + 1] as string);
    }
  }
  // Node re-encodes a Content-Disposition that follows the length, which breaks a file name in UTF-8.
  if (length !== undefined) kept.push('Content-Length', length);
  return kept;
}
