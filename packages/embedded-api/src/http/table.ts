import type { Column } from '@isomer/api';
import { valueAt } from '../formats/json.ts';
import type { ApiObject, Kind } from '../kinds.ts';

const AGE: Column = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/** All the JSONPath that our columns use: `.field` and `[?(@.field=="value")]`. */
const STEP = /\.(\w+)|\[\?\(@\.(\w+)=="([^"]*)"\)\]/g;

const UNITS = [
  ['y', 365 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

function follow(object: ApiObject, jsonPath: string): unknown {
  return jsonPath.matchAll(STEP).reduce<unknown>((value, [, field, key = '', wanted]) => {
    if (field) return valueAt(value, field);
    return Array.isArray(value) ? value.find((item) => valueAt(item, key) === wanted) : undefined;
  }, object);
}

/** In the largest unit of which there are at least two. */
function age(sinceMs: number): string {
  const seconds = Math.max(0, Math.floor(sinceMs / 1000));
  const [unit, size] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function columnDefinitionsOf({ columns = [AGE] }: Kind): object[] {
  const name = { name: 'Name', type: 'string', format: 'name' };
  return [name, ...columns.map(({ name, type }) => ({ name, type, format: '' }))].map((column) => ({
    ...column,
    description: '',
    priority: 0,
  }));
}

export function cellsOf({ columns = [AGE] }: Kind, object: ApiObject, now: number): unknown[] {
  const cells = columns.map(({ type, jsonPath }) => {
    const value = follow(object, jsonPath) ?? null;
    return type === 'date' && typeof value === 'string' ? age(now - Date.parse(value)) : value;
  });
  return [object.metadata.name, ...cells];
}
