import type { IncomingMessage } from 'node:http';
import { HTTP_METHODS } from '@isomer/api';
import { callFunction, escapePath } from '@isomer/platform-client/call';
import { refusal } from '@isomer/platform-client/durable';
import { INVOCATION_ID_HEADER } from '@isomer/protocol/function-calls';
import { CALL_ID_HEADER } from '@isomer/protocol/runtime';
import type { Clock } from '@isomer/service';
import { Hono } from 'hono';
import { z } from 'zod';
import type { TestResult } from '../contract/index.ts';
import { functionAt } from '../functions/release.ts';
import { contentOf, readStart } from '../http/content.ts';
import { refuse } from '../http/failures.ts';
import { bodyOf, nameIn, objectName } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

const MAX_BODY_BYTES = 2 ** 20;
/** JSON's escapes can double a text. */
const MAX_REQUEST_BYTES = 3 * MAX_BODY_BYTES;
/** A stream may never end. */
const STREAM_MS = 10_000;
/** These frame the request, or are credentials for the platform. */
const RESERVED_HEADER =
  /^(connection|content-length|expect|keep-alive|te|trailer|transfer-encoding|upgrade|x-isomer-(token|namespace))$/;

const headerName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,256}$/, "is not a header's name")
  .refine((name) => !RESERVED_HEADER.test(name), 'is a header that the console sets itself');
const headerValue = z
  .string()
  .trim()
  .max(8192)
  .regex(/^[\t\P{Cc}]*$/u, 'must be on one line')
  // Node sends a header's characters as single bytes; this makes them the UTF-8 that the user typed.
  .transform((value) => Buffer.from(value).toString('latin1'));

const testCall = z.object({
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(HTTP_METHODS).exclude(['CONNECT'])),
  path: z.string().trim().max(4096).default(''),
  headers: z
    .array(z.tuple([headerName, headerValue]))
    .max(64)
    .default([]),
  body: z.string().optional(),
  release: objectName.optional(),
  isAsync: z.boolean().optional(),
});

/** Whatever has come is worth showing, however the body ends. */
async function readBody(response: IncomingMessage, clock: Clock): Promise<Pick<TestResult, 'body' | 'note'>> {
  let note: string | undefined;
  const cancel = clock.after(STREAM_MS, () => {
    note = `The answer was still coming after ${STREAM_MS / 1000} s, so the console hung up.`;
    response.destroy();
  });
  async function* untilCut() {
    try {
      yield* response;
    } catch {
      note ??= 'The answer broke off before its end.';
    }
  }
  const { bytes, isTruncated } = await readStart(untilCut(), MAX_BODY_BYTES).finally(cancel);
  const size = Math.max(bytes.length, (isTruncated && Number(response.headers['content-length'])) || 0);
  return { body: contentOf({ bytes, isTruncated: isTruncated || note !== undefined }, size), note };
}

function headersOf({ headersDistinct }: IncomingMessage): TestResult['headers'] {
  return Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, Buffer.from(value, 'latin1').toString()]),
  );
}

/** The function's status, headers and body travel as values in JSON: none of them is ever the console's own answer. */
export const testCallRoutes = new Hono<UserEnv>().post('/functions/:name/test', async (c) => {
  const { platform, clock } = c.var;
  using _ = c.var.take('testCalls');
  const call = await bodyOf(c, testCall, MAX_REQUEST_BYTES);
  const body = call.body ? Buffer.from(call.body) : undefined;
  if (body && body.length > MAX_BODY_BYTES) {
    throw refuse('TOO_LARGE', 'The body is larger than 1 MiB.', 'Send it with `isomer fn test --body-file`.');
  }
  const fn = await functionAt(platform, nameIn(c, 'name'), call.release);
  const startedAt = clock.now();
  const response = await callFunction(platform, fn, {
    ...call,
    path: escapePath(call.path),
    body,
    signal: c.req.raw.signal,
  });
  const { statusCode: status = 0, statusMessage: statusText = '', headers } = response;
  const callId = headers[CALL_ID_HEADER]?.toString();
  const invocationId = headers[INVOCATION_ID_HEADER]?.toString();
  // What the router's HTTP server refuses, such as headers that are too large, has none of these.
  const isFromPlatform = headers['x-fission-component'] !== undefined || !(callId || invocationId);
  // The router has refused the user, and not their call.
  if (!callId && (status === 401 || status === 403)) throw await refusal('router', response);
  return c.json({
    status,
    statusText,
    headers: headersOf(response),
    ...(await readBody(response, clock)),
    durationMs: clock.now() - startedAt,
    callId,
    invocationId,
    isFromPlatform,
  } satisfies TestResult);
});
