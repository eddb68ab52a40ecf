/** Reads the parts of a request. Whatever is wrong with one is a `Refusal`. */
import type { IncomingMessage } from 'node:http';
import { parseDuration } from '@isomer/api';
import { DEFAULT_LIST_LIMIT, keyProblem, MAX_LIST_LIMIT, STATE_PATH } from '@isomer/protocol/state-api';
import { z } from 'zod';
import { badRequest, valueTooLarge } from './failures.ts';

/** Room for the JSON around a value. */
const ENVELOPE_BYTES = 4096;
const WHOLE_NUMBER = /^\d{1,15}$/;

/** As in Go, a field that is missing or null is zero. */
const casRequest = z.object({ expectVersion: z.int().min(0).nullish(), value: z.string().nullish() });

/** As it was sent. A parsed URL has lost its `.` and `..` segments. */
export function rawPath({ url = '' }: IncomingMessage): string {
  return url.split('?', 1)[0] ?? '';
}

export function queryOf(request: IncomingMessage): URLSearchParams {
  return new URLSearchParams(request.url?.slice(rawPath(request).length));
}

function decoded(segment: string): string | undefined {
  try {
    return decodeURIComponent(segment);
  } catch {
    return undefined;
  }
}

export function keyIn(path: string): string {
  const key = decoded(path.slice(STATE_PATH.length + 1).split('/', 1)[0] ?? '');
  if (key === undefined) throw badRequest('A key must be percent-encoded UTF-8, with "%" itself as %25.');
  const problem = keyProblem(key);
  if (problem) throw badRequest(problem);
  return key;
}

export function versionIn(ifMatch: string | undefined, least: 0 | 1): number | undefined {
  if (!ifMatch) return undefined;
  if (WHOLE_NUMBER.test(ifMatch) && Number(ifMatch) >= least) return Number(ifMatch);
  throw badRequest(`If-Match must be a version without quotes: a whole number from ${least}.`);
}

export function ttlIn(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = parseDuration(header);
  // Rounded up, since 0 would mean for ever.
  if (ms !== undefined && ms >= 0) return Math.ceil(ms);
  throw badRequest('X-Fission-State-TTL must be a duration such as 90s or 1h30m, or 0s for no expiry.');
}

export function pageIn(query: URLSearchParams): { prefix: string; after: string | undefined; limit: number } {
  const limit = query.get('limit') || String(DEFAULT_LIST_LIMIT);
  if (!/^\d+$/.test(limit) || Number(limit) < 1) throw badRequest('"limit" must be a whole number from 1.');
  return {
    prefix: query.get('prefix') ?? '',
    after: query.get('cursor') || undefined,
    limit: Math.min(Number(limit), MAX_LIST_LIMIT),
  };
}

/** Base64 takes a third more, and some JSON writers escape its slashes. */
export function casBodyBytes(maxValueBytes: number): number {
  return Math.ceil(maxValueBytes * 1.5) + ENVELOPE_BYTES;
}

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export function casIn(body: Buffer, maxValueBytes: number): { ifVersion: number; value: Buffer } {
  const { data } = casRequest.safeParse(jsonIn(body));
  if (!data) throw badRequest('The body must be JSON like {"expectVersion": 1, "value": "<base64>"}.');
  const text = data.value ?? '';
  const value = Buffer.from(text, 'base64');
  // The decoder skips what it does not understand.
  if (value.toString('base64') !== text) throw badRequest('"value" must be standard base64, with padding.');
  if (value.length > maxValueBytes) throw valueTooLarge(maxValueBytes);
  return { ifVersion: data.expectVersion ?? 0, value };
}

/** Undefined as soon as there is more than `limit`. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Destroying the request would take the socket with it, and the 413 could not be sent.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > limit) return undefined;
      chunks.push(chunk);
    }
  } catch {
    throw badRequest('The connection ended before the body did.');
  } finally {
    request.resume();
  }
  return Buffer.concat(chunks, size);
}
