import { isDnsLabel, isDnsSubdomain } from '@isomer/api';
import { inputParser } from '@isomer/service/input';
import type { Context } from 'hono';
import { z } from 'zod';
import { readStart } from './content.ts';
import { refuse } from './failures.ts';

/** Room for a thousand ids of dead letters. */
const MAX_BODY_BYTES = 128 * 1024;

const parse = inputParser((message) => refuse('INVALID', message));

export const objectName = z.string().refine(isDnsSubdomain, 'must be lower-case letters, digits and "-"');

export function queryOf<Schema extends z.ZodType>(c: Context, schema: Schema): z.output<Schema> {
  return parse(schema, c.req.query());
}

/** A part of the path that must be a Kubernetes name, and so is safe in the path of a further request. */
export function nameIn(c: Context, parameter: string): string {
  const name = c.req.param(parameter) ?? '';
  if ((parameter === 'namespace' ? isDnsLabel : isDnsSubdomain)(name)) return name;
  const rule = 'A name has lower-case letters, digits and "-".';
  throw refuse('INVALID', `${JSON.stringify(name.slice(0, 100))} is not a valid ${parameter}.`, rule);
}

export async function bodyOf<Schema extends z.ZodType>(
  c: Context,
  schema: Schema,
  maxBytes = MAX_BODY_BYTES,
): Promise<z.output<Schema>> {
  // No form can send this type, so another origin's page cannot without asking first.
  if (!/^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? '')) {
    throw refuse('INVALID', 'The body must be of the type application/json.');
  }
  const tooLarge = () => refuse('TOO_LARGE', `The request is larger than ${maxBytes / 1024} KiB.`);
  if (Number(c.req.header('content-length')) > maxBytes) throw tooLarge();
  const { bytes, isTruncated } = await readStart(c.req.raw.body ?? [], maxBytes);
  if (isTruncated) throw tooLarge();
  let body: unknown;
  try {
    body = JSON.parse(bytes.toString());
  } catch {
    throw refuse('INVALID', 'The body is not JSON.');
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw refuse('INVALID', 'The body is no object.');
  return parse(schema, body);
}
