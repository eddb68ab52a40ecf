import { createHmac, hash } from 'node:crypto';

export const TIMESTAMP_HEADER = 'x-fission-auth-timestamp';
export const SIGNATURE_HEADER = 'x-fission-auth-signature';
export const NAMESPACE_HEADER = 'x-fission-auth-namespace';

/** How far a timestamp may be from the verifier's clock, either way. */
export const MAX_SKEW_SECONDS = 60;

export const SHA256_HEX = /^[0-9a-f]{64}$/;

export interface RequestToSign {
  method: string;
  /** The escaped path and `?query`, exactly as they will be sent. */
  uri: string;
  body?: string | Uint8Array | undefined;
  /** In place of `body`: its SHA-256 in lower-case hex. */
  bodySha256?: string | undefined;
  /** The namespace that the key was derived for. */
  namespace?: string | undefined;
  /** Milliseconds since the Unix epoch. Default: the present. */
  now?: number | undefined;
}

export interface SignedFields {
  method: string;
  uri: string;
  bodySha256: string;
  /** Unix seconds. */
  timestamp: number;
}

export function computeSignature(key: Uint8Array, { method, uri, bodySha256, timestamp }: SignedFields): Buffer {
  if (key.length === 0) throw new RangeError('The key is empty. Make one with deriveKey.');
  const minute = timestamp - (timestamp % 60);
  return createHmac('sha256', key).update(`${method}\n${uri}\n${bodySha256}\n${minute}`).digest();
}

/** The headers to add to a request, with lower-case names. */
export function signRequest(key: Uint8Array, request: RequestToSign): Record<string, string> {
  const { uri, body = '', bodySha256 = hash('sha256', body), namespace, now = Date.now() } = request;
  if (!SHA256_HEX.test(bodySha256)) throw new RangeError('bodySha256 must be 64 lower-case hex digits.');
  const timestamp = Math.floor(now / 1000);
  const signature = computeSignature(key, { method: request.method.toUpperCase(), uri, bodySha256, timestamp });
  return {
    [TIMESTAMP_HEADER]: String(timestamp),
    [SIGNATURE_HEADER]: signature.toString('hex'),
    ...(namespace && { [NAMESPACE_HEADER]: namespace }),
  };
}
