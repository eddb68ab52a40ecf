import { isRecord } from '@isomer/api';

/** A copy without nulls and with its keys in order, so that equal pods have equal JSON. */
export function canonical<T>(value: T): T {
  if (Array.isArray(value)) return value.map(canonical) as T;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined && item !== null);
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, item]) => [key, canonical(item)])) as T;
}

/** Go clients and Helm values write "", [] and {} for what was not set. */
export function isSet(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return value !== undefined && value !== null && value !== '';
}

export function filterKeys<T extends object>(object: T, keep: (key: string, value: unknown) => boolean): Partial<T> {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => keep(key, value))) as Partial<T>;
}

export function setFields<T extends object>(object: T): Partial<T> {
  return filterKeys(object, (_, value) => isSet(value));
}

export function omit<T extends object>(object: T, keys: readonly string[]): Partial<T> {
  return filterKeys(object, (key) => !keys.includes(key));
}
