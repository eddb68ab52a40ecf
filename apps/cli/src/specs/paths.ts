// Ways into data that has not been validated yet.
import { isRecord } from '@isomer/api';

export type Path = readonly (string | number)[];
export type Fields = Record<string, unknown>;

export function childrenOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isRecord(value) ? Object.entries(value) : [];
}

/** What a pattern such as `spec.secrets.*.name` leads to. `*` is every item or value, and a last `#` every key. */
export function valuesAt(root: unknown, pattern: string): { path: Path; value: unknown }[] {
  let found = [{ path: [] as Path, value: root }];
  for (const step of pattern.split('.')) {
    found = found.flatMap(({ path, value }) =>
      childrenOf(value)
        .filter(([key]) => step === '*' || step === '#' || step === key)
        .map(([key, child]) => ({ path: [...path, key], value: step === '#' ? key : child })),
    );
  }
  return found;
}

/** Undoes `fieldName`. */
export function pathOfField(field: string): Path {
  return [...field.matchAll(/\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|([\w-]+)/g)].map(([, index, quoted, plain = '']) => {
    if (index) return Number(index);
    return quoted ? (JSON.parse(quoted) as string) : plain;
  });
}

/** A copy with sorted keys and no null fields, so that equal content is written the same. */
export function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).filter((key) => value[key] !== null && value[key] !== undefined);
  return Object.fromEntries(keys.sort().map((key) => [key, canonical(value[key])]));
}
