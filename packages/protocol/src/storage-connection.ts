import { createSigningFetch, deriveKey, type Masters } from '@isomer/hmac-auth';
import { createRetryingFetch } from '@isomer/retry-transport';
import type { StorageClient } from './storage.ts';
import { createStorageClient } from './storage-client.ts';

/** A full quota asks for a long pause, and its owner should hear of it at once. */
const MAX_RETRY_AFTER_MS = 1000;

/** A service's client: it signs with the service-wide key, and retries. */
export function connectToStorage(url: string, masters: Masters | undefined): StorageClient {
  const signed = masters ? createSigningFetch({ key: deriveKey(masters.current, 'storagesvc') }) : fetch;
  return createStorageClient({
    url,
    fetch: createRetryingFetch({ maxRetryAfterMs: MAX_RETRY_AFTER_MS, fetch: signed }),
  });
}
