// What the bodies of requests mean.
import { type Answer, ERRORS } from '@isomer/protocol/workflow-api';
import { PlatformError } from '@isomer/service';
import { inputParser } from '@isomer/service/input';
import type { Context } from 'hono';
import { z } from 'zod';
import { isTooDeep, MAX_DOCUMENT_DEPTH, parseDocument } from '../core/documents.ts';
import { MAX_ERROR_NAME } from '../engine/exchange.ts';

const badRequest = (message: string) => new PlatformError('BAD_REQUEST', message);
export const parse = inputParser(badRequest);

// Names only: the parser drops an empty text and refuses a NUL, and a result or a cause may be either.
const errorType = z.string().max(MAX_ERROR_NAME).optional();
const failureNames = z.object({ errorType: errorType.nullable() });
const answerNames = z.object({ errorType, state: z.string().optional(), branch: z.coerce.string().optional() });

const isObject = (body: unknown): body is Record<string, unknown> =>
  typeof body === 'object' && body !== null && !Array.isArray(body);

export const documentIn = async (c: Context) => parseDocument(await c.req.bytes());

export async function resultIn(c: Context): Promise<unknown> {
  const body = await documentIn(c);
  if (!isTooDeep(body)) return body;
  throw badRequest(`The body is nested more than ${MAX_DOCUMENT_DEPTH} deep.`);
}

/** A body that is no `{errorType, cause}` is the cause. */
export async function failureIn(c: Context): Promise<Answer> {
  const body = await resultIn(c);
  if (!isObject(body) || !('errorType' in body || 'cause' in body)) return { errorType: ERRORS.failed, cause: body };
  return { errorType: parse(failureNames, body).errorType ?? ERRORS.failed, cause: body.cause };
}

export async function answerIn(c: Context): Promise<Answer> {
  const body = (await resultIn(c)) ?? {};
  if (!isObject(body)) throw badRequest('The body must be a JSON object.');
  const answer = { ...parse(answerNames, body), output: body.output, cause: body.cause };
  if (answer.errorType || !('errorType' in body || 'cause' in body)) return answer;
  throw badRequest('The error has no name. Give errorType one, or leave out errorType and cause for a result.');
}
