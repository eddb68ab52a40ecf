import { readFile } from 'node:fs/promises';
import { createSecureContext, type SecureContext } from 'node:tls';
import { describeError, errorCode, PlatformError } from '../../errors.ts';
import type { Destination } from '../settings.ts';

/** An answer holds no more than a count and a message. */
export const MAX_ANSWER_BYTES = 64 * 1024;

export type Delivery =
  | { answer: Uint8Array }
  /** `problem` is for the log, so it has nothing that the collector wrote: that may repeat a credential. */
  | { problem: string; isPassing: boolean; retryInMs?: number | undefined };

/** Carries encoded requests of one signal to its collector. */
export interface Transport {
  /** One try. It never rejects, and settles promptly once `signal` aborts. */
  send(request: Uint8Array, signal: AbortSignal): Promise<Delivery>;
  close(): void;
}

async function readPem(path: string | undefined, option: string): Promise<Buffer | undefined> {
  if (path === undefined) return undefined;
  const hint = `Check OTEL_EXPORTER_OTLP_${option}.`;
  const pem = await readFile(path).catch((error) => {
    // A key pasted in place of its path must not be repeated.
    throw new PlatformError('INVALID_SETTINGS', `A file for the collector cannot be read (${errorCode(error)}).`, {
      hint,
    });
  });
  if (!pem.includes('-----BEGIN')) throw new PlatformError('INVALID_SETTINGS', `${path} is not a PEM file.`, { hint });
  return pem;
}

/** Undefined for a destination without TLS. */
export async function secureContextFor({ url, tls }: Destination): Promise<SecureContext | undefined> {
  if (url.protocol !== 'https:') return undefined;
  const ca = await readPem(tls.ca, 'CERTIFICATE');
  const cert = await readPem(tls.cert, 'CLIENT_CERTIFICATE');
  const key = await readPem(tls.key, 'CLIENT_KEY');
  try {
    if (!cert !== !key) throw new Error('it needs both a certificate and a key');
    return createSecureContext({ ca, cert, key });
  } catch (error) {
    throw new PlatformError('INVALID_SETTINGS', `The client certificate cannot be used: ${describeError(error)}.`, {
      hint: 'Check OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY.',
    });
  }
}
