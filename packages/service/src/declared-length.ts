import type { IncomingMessage } from 'node:http';

/** The length that the caller declared: undefined for a chunked body. */
export function declaredLength({ headers }: IncomingMessage): number | undefined {
  return headers['transfer-encoding'] === undefined ? Number(headers['content-length'] ?? 0) : undefined;
}
