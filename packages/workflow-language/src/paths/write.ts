import { fieldName, isRecord } from '@isomer/api';
import { PathError } from './error.ts';
import { parsePlace } from './parse.ts';

function describe(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (value === undefined || value === null) return 'not set';
  return isRecord(value) ? 'an object' : `a ${typeof value}`;
}

/**
 * A document with `value` at the path, which shares its other parts with the one given. Parents that are missing or
 * null become objects; an array's item has to exist. Throws `INVALID_PATH` otherwise.
 */
export function writePath(path: string | undefined, document: unknown, value: unknown): unknown {
  const keys = parsePlace(path);
  function write(node: unknown, depth: number): unknown {
    const key = keys[depth];
    if (key === undefined) return value;
    const parent = node ?? {};
    if (typeof key === 'string' && isRecord(parent)) {
      // A computed key makes an own property, even when it is __proto__.
      return { ...parent, [key]: write(Object.hasOwn(parent, key) ? parent[key] : undefined, depth + 1) };
    }
    if (typeof key === 'number' && Array.isArray(node) && key >= -node.length && key < node.length) {
      return node.with(key, write(node.at(key), depth + 1));
    }
    const place = fieldName(keys.slice(0, depth)) || 'the document';
    throw new PathError(path ?? '', `cannot be written, because ${place} is ${describe(node)}`);
  }
  return write(document, 0);
}
