import { isDeepStrictEqual } from 'node:util';
import { isDnsLabel, LABEL_ADVICE } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { ObjectMeta } from '../shapes/metadata.ts';
import type { FunctionReference, RetryPolicy } from '../shapes/references.ts';
import { parseDuration } from '../units.ts';

/** Go clients write `""`, `0`, `false`, `null`, `[]` and `{}` for what was never set. */
export function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

export function* label(field: string, name: string): Problems {
  if (!isDnsLabel(name)) yield problem(field, LABEL_ADVICE);
}

export function* oneOf(field: string, value: string | undefined, allowed: readonly string[]): Problems {
  if (!allowed.includes(value ?? '')) yield problem(field, `must be one of ${allowed.map(quote).join(', ')}`);
}

export function* immutable(field: string, value: unknown, stored: unknown): Problems {
  // Compared as JSON, which is how they are stored: prototypes and undefined members make no difference.
  const [now, before] = JSON.parse(JSON.stringify([value, stored]));
  if (!isDeepStrictEqual(now, before)) yield problem(field, 'is immutable; delete the object and create it again');
}

/** An empty reference means the owner's namespace. An owner without one has not been sent anywhere yet. */
export function* sameNamespace(field: string, namespace: string | undefined, owner: ObjectMeta): Problems {
  if (!namespace || !owner.namespace || namespace === owner.namespace) return;
  yield problem(field, `must be ${quote(owner.namespace)}: an object can refer only to its own namespace`);
}

export function* duration(field: string, text: string | undefined, least: 'zero' | 'positive'): Problems {
  if (!text) return;
  const ms = parseDuration(text);
  if (ms === undefined) yield problem(field, 'must be a duration such as "90s" or "1h30m"; the largest unit is "h"');
  else if (ms < 0) yield problem(field, 'must not be negative');
  else if (ms === 0 && least === 'positive') yield problem(field, 'must be more than zero');
}

export function* retryRules(field: string, retry: RetryPolicy | undefined, mostAttempts: number): Problems {
  const { maxAttempts = 1, backoffBase = '', backoffCap = '' } = retry ?? {};
  if (maxAttempts < 1 || maxAttempts > mostAttempts) {
    yield problem(`${field}.maxAttempts`, `must be from 1 to ${mostAttempts}, the first try included`);
  }
  yield* duration(`${field}.backoffBase`, backoffBase, 'zero');
  yield* duration(`${field}.backoffCap`, backoffCap, 'zero');
  const [base, cap] = [parseDuration(backoffBase), parseDuration(backoffCap)];
  if (base && cap && cap < base) yield problem(`${field}.backoffCap`, 'must be at least backoffBase');
}

export function* functionReferenceRules(field: string, reference: FunctionReference): Problems {
  if (reference.type !== 'function-weights') yield* label(`${field}.name`, reference.name);
  if (reference.alias && reference.version) yield problem(field, 'has both alias and version; keep one');
  for (const pin of ['alias', 'version'] as const) {
    const name = reference[pin];
    if (!name) continue;
    yield* label(`${field}.${pin}`, name);
    if (reference.type !== 'name') yield problem(`${field}.${pin}`, 'needs type "name"; remove it or change the type');
  }
}
