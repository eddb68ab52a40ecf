import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';

export const limitUpTo = (most: number, fallback: number) =>
  z.coerce
    .number('must be a whole number above 0')
    .int()
    .min(1, 'must be a whole number above 0')
    .default(fallback)
    .transform((limit) => Math.min(limit, most));

/** Answers 400 unless it fits. An empty parameter counts as absent. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const given = Object.fromEntries(Object.entries(Object(input)).filter(([, value]) => value !== ''));
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new HTTPException(400, { message: `${problems.slice(0, 5).join('\n')}\n` });
}
