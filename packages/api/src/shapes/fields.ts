import { z } from 'zod';
import { LABEL_ADVICE, LABEL_PATTERN } from '../names.ts';
import { QUANTITY_PATTERN } from '../units.ts';

// The optional scalars that most fields are.
export const text = (description: string) => z.string().describe(description).optional();
export const flag = (description: string) => z.boolean().describe(description).optional();
export const integer = (description: string) => z.int().describe(description).optional();

export const int64 = z.int().meta({ format: 'int64' });
export const timestamp = z.iso.datetime({ offset: true, error: 'must be a time such as 2026-01-31T09:00:00Z' });
export const stringMap = z.record(z.string(), z.string());
export const anyJson = z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true });

export const dnsLabel = z.string().max(63).regex(LABEL_PATTERN, LABEL_ADVICE);
export const dnsLabelOrEmpty = z
  .string()
  .max(63)
  .regex(/^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$/, LABEL_ADVICE);

export const sha256Digest = z.string().regex(/^sha256:[a-f0-9]{64}$/, 'must be "sha256:" and 64 lower-case hex digits');

/** Line breaks are dropped, as Go's decoder drops them: the `base64` command wraps its output. */
export const base64 = z
  .string()
  .overwrite((value) => value.replace(/[\r\n]/g, ''))
  .refine(
    (value) => value.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(value),
    'must be base64; encode the value, for example with the base64 command',
  )
  .meta({ format: 'byte' });

const QUANTITY_ADVICE = 'must be a quantity such as 2, "0.5", "250m" or "128Mi"; put a fraction in quotes';
export const quantity = z
  .union([z.int(), z.string().regex(QUANTITY_PATTERN, QUANTITY_ADVICE)], QUANTITY_ADVICE)
  .meta({ 'x-kubernetes-int-or-string': true });

/** A list without repeats. */
export function setOf<Item extends z.ZodType>(item: Item) {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'set' });
}

/** A list in which no two items have the same `key`. */
export function keyedList<Item extends z.ZodType>(item: Item, key: string) {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] });
}
