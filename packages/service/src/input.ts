import { z } from 'zod';

const MAX_PROBLEMS_SHOWN = 5;
const NOT_A_LIMIT = 'must be a whole number above 0';

export const limitUpTo = (most: number, fallback: number) =>
  z.coerce
    .number(NOT_A_LIMIT)
    .int(NOT_A_LIMIT)
    .min(1, NOT_A_LIMIT)
    .default(fallback)
    .transform((limit) => Math.min(limit, most));

/** Makes a reader of queries and bodies that throws `refusal`. An empty parameter counts as absent. */
export function inputParser(refusal: (message: string) => Error) {
  return <Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> => {
    const given = Object.entries(Object(input)).filter(([, value]) => value !== '');
    // PostgreSQL cannot even compare such a text.
    const withNul = given.find(([, value]) => typeof value === 'string' && value.includes('\0'));
    if (withNul) throw refusal(`${withNul[0]}: must not hold a NUL character`);
    const result = schema.safeParse(Object.fromEntries(given));
    if (result.success) return result.data;
    const problems = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw refusal(problems.slice(0, MAX_PROBLEMS_SHOWN).join('\n'));
  };
}
