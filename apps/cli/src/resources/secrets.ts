import { isDataKey, type Secret } from '@isomer/api';
import { usageError } from './shared-flags.ts';

/** What Kubernetes allows in one Secret. */
export const MAX_SECRET_BYTES = 1024 * 1024;

export function encodeValues(values: ReadonlyMap<string, string | Buffer>): Record<string, string> {
  if (![...values.keys()].every(isDataKey)) {
    // The key is not repeated: a slip of the hand may have made a value into one.
    throw usageError('A key is not valid.', 'Keys have only letters, digits, "-", "_" and ".".');
  }
  return Object.fromEntries([...values].map(([key, value]) => [key, Buffer.from(value).toString('base64')]));
}

export function newSecret(name: string, namespace: string): Secret {
  return { metadata: { name, namespace }, type: 'Opaque' };
}
