import { isRecord } from '@isomer/api';
import { badRequest } from '../status.ts';

export type JsonObject = Record<string, unknown>;

/** Keeps every recursive walk over an object far from the end of the stack. */
export const MAX_DEPTH = 100;

/** The value at a path of own properties. */
export function valueAt(root: unknown, ...path: string[]): unknown {
  return path.reduce((value, name) => (isRecord(value) && Object.hasOwn(value, name) ? value[name] : undefined), root);
}

export function checkDepth(value: unknown, room = MAX_DEPTH): void {
  if (typeof value !== 'object' || value === null) return;
  if (room === 0) throw badRequest(`the document is nested more than ${MAX_DEPTH} levels deep`);
  for (const child of Object.values(value)) checkDepth(child, room - 1);
}

function withSortedKeys(_name: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Equal values give equal text, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, withSortedKeys);
}
