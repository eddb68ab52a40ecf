import type { z } from 'zod';
import { quote } from './problem.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a whole number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'a map',
};

/** The type only, never the value: it may be a password. */
function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function wrongType(expected: string, input: unknown): string {
  const wanted = TYPE_NAMES[expected] ?? expected;
  if (input === undefined) return `is required; set it to ${wanted}`;
  if (expected === 'int') return `must be ${wanted}`;
  const needsQuotes = expected === 'string' && typeof input !== 'object';
  return `must be ${wanted}, not ${typeOf(input)}${needsQuotes ? '; put it in quotes' : ''}`;
}

function outOfBounds(side: 'least' | 'most', bound: number | bigint, origin: string): string {
  if (origin !== 'string' && origin !== 'array') return `must be at ${side} ${bound}`;
  if (side === 'least' && bound === 1) return 'must not be empty';
  return `must have at ${side} ${bound} ${origin === 'string' ? 'characters' : 'items'}`;
}

/** Words zod's findings for someone who is editing a manifest. */
export function shapeMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.expected, issue.input);
    case 'invalid_value': {
      const choices = issue.values.map((value) => quote(String(value))).join(', ');
      const wanted = issue.values.length > 1 ? `one of ${choices}` : choices;
      return issue.input === undefined ? `is required; set it to ${wanted}` : `must be ${wanted}`;
    }
    case 'too_small':
      return outOfBounds('least', issue.minimum, issue.origin);
    case 'too_big':
      return outOfBounds('most', issue.maximum, issue.origin);
    default:
      return undefined;
  }
}
