import { createSigningFetch, deriveKey, type Masters } from '@isomer/hmac-auth';
import { createStorageClient, STORAGE_RETRIES, type StorageClient } from '@isomer/protocol/storage';
import { createRetryingFetch } from '@isomer/retry-transport';

export function connectToStorage(url: string, masters: Masters | undefined): StorageClient {
  const signed = masters ? createSigningFetch({ key: deriveKey(masters.current, 'storagesvc') }) : fetch;
  return createStorageClient({ url, fetch: createRetryingFetch({ ...STORAGE_RETRIES, fetch: signed }) });
}
