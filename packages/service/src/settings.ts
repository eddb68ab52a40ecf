import { z } from 'zod';
import { PlatformError } from './errors.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

const wholeNumber = (min: number, max: number) => {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};

/** The types of value that an environment variable can hold, each with its default. */
export const setting = {
  text: (fallback: string) => z.string().default(fallback),
  optionalText: () => z.string().optional(),
  flag: (fallback: boolean) => z.stringbool({ error: 'expected true or false' }).default(fallback),
  integer: (fallback: number, min = 0, max = Number.MAX_SAFE_INTEGER) => wholeNumber(min, max).default(fallback),
  port: (fallback: number) => wholeNumber(0, 65_535).default(fallback),
  httpUrl: (fallback: string) =>
    z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).default(fallback),
  list: (fallback: readonly string[]) =>
    z
      .string()
      .transform((text) => text.split(/[\s,]+/).filter(Boolean))
      .default([...fallback]),
};

/** Reads the variables that `schema` names, and reports every bad one at once. An empty variable counts as unset. */
export function parseSettings<Schema extends z.ZodType>(schema: Schema, variables: Variables): z.output<Schema> {
  const result = schema.safeParse(Object.fromEntries(Object.entries(variables).filter(([, value]) => value)));
  if (result.success) return result.data;
  // Values stay out of the message, because some of them are keys.
  const problems = new Set(result.error.issues.map((issue) => `  ${String(issue.path[0])}: ${issue.message}`));
  throw new PlatformError('INVALID_SETTINGS', `These settings are not valid:\n${[...problems].join('\n')}\n`, {
    hint: 'Correct or unset those environment variables.',
  });
}
