// What the bodies of requests mean.
import { isRecord } from '@isomer/api';
import { type Answer, ERRORS } from '@isomer/protocol/workflow-api';
import { PlatformError } from '@isomer/service';
import { inputParser } from '@isomer/service/input';
import type { Context } from 'hono';
import { z } from 'zod';
import { isTooDeep, MAX_DOCUMENT_DEPTH, parseDocument } from '../core/documents.ts';
import { estimateValues, MAX_DOCUMENT_VALUES } from '../core/values.ts';
import { MAX_ERROR_NAME } from '../engine/exchange.ts';

const badRequest = (message: string) => new PlatformError('BAD_REQUEST', message);
export const parse = inputParser(badRequest);

// Names only: the parser drops an empty text and refuses a NUL, and a result or a cause may be either.
const errorType = z.string().max(MAX_ERROR_NAME).optional();
const failureNames = z.object({ errorType: errorType.nullable() });
const answerNames = z.object({ errorType, state: z.string().optional(), branch: z.coerce.string().optional() });

export async function documentIn(c: Context): Promise<unknown> {
  const bytes = await c.req.bytes();
  if (estimateValues(bytes) <= MAX_DOCUMENT_VALUES) return parseDocument(bytes);
  throw badRequest(`The body has over ${MAX_DOCUMENT_VALUES} values. Pass a reference to the data instead.`);
}

export async function resultIn(c: Context): Promise<unknown> {
  const body = await documentIn(c);
  if (!isTooDeep(body)) return body;
  throw badRequest(`The body is nested more than ${MAX_DOCUMENT_DEPTH} deep.`);
}

/** A body that is no `{errorType, cause}` is the cause. */
export async function failureIn(c: Context): Promise<Answer> {
  const body = await resultIn(c);
  if (!isRecord(body) || !('errorType' in body || 'cause' in body)) return { errorType: ERRORS.failed, cause: body };
  return { errorType: parse(failureNames, body).errorType ?? ERRORS.failed, cause: body.cause };
}

export async function answerIn(c: Context): Promise<Answer> {
  const body = (await resultIn(c)) ?? {};
  if (!isRecord(body)) throw badRequest('The body must be a JSON object.');
  const answer = { ...parse(answerNames, body), output: body.output, cause: body.cause };
  if (answer.errorType || !('errorType' in body || 'cause' in body)) return answer;
  throw badRequest('The error has no name. Give errorType one, or leave out errorType and cause for a result.');
}
