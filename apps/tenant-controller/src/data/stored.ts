import type { StorageClient } from '@isomer/protocol/storage';
import type { PurgeResult } from '@isomer/protocol/tenant-api';
import { runStreamPrefix } from '@isomer/protocol/workflow-api';
import { LIMITS, type Store, type StreamInfo } from '@isomer/statestore';
import { streamOf } from '@isomer/topics';
import type { PurgeUsage } from './billing.ts';

/** Where a namespace has data outside the Kubernetes API. */
export interface Stores {
  /** Absent in an installation without one. May be down. Whoever opened it closes it. */
  store: Store | undefined;
  storage: Pick<StorageClient, 'usage' | 'purge'>;
  /** Absent in an installation without billing. */
  purgeUsage?: PurgeUsage | undefined;
}

async function* streamsUnder({ log }: Store, prefix: string): AsyncGenerator<StreamInfo> {
  for (let after: string | undefined; ; ) {
    const page = await log.streams({ prefix, after });
    yield* page;
    if (page.length < LIMITS.pageSize) return;
    after = page.at(-1)?.stream;
  }
}

/** Its topics, then its workflow runs' histories. */
export async function* streamsOf(store: Store, namespace: string): AsyncGenerator<StreamInfo> {
  yield* streamsUnder(store, streamOf({ namespace, topic: '' }));
  yield* streamsUnder(store, runStreamPrefix(namespace));
}

export async function countBytes({ store, storage }: Stores, namespace: string, signal: AbortSignal): Promise<number> {
  let { bytes } = await storage.usage(namespace, signal);
  if (!store) return bytes;
  for await (const stream of streamsOf(store, namespace)) bytes += stream.bytes;
  const { keyBytes, messageBytes } = await store.namespaces.usage(namespace);
  return bytes + keyBytes + messageBytes;
}

/** No step begins once `signal` has aborted. */
export async function erase(
  { store, storage, purgeUsage }: Stores,
  namespace: string,
  signal: AbortSignal,
): Promise<PurgeResult['erased']> {
  signal.throwIfAborted();
  await purgeUsage?.(namespace);
  signal.throwIfAborted();
  // Not given the signal: storage would go on by itself, and the lock would be given up meanwhile.
  const { archives } = await storage.purge(namespace);
  if (!store) return { keys: 0, messages: 0, streams: 0, archives };
  let streams = 0;
  for await (const { stream } of streamsOf(store, namespace)) {
    signal.throwIfAborted();
    await store.log.remove(stream);
    if (!stream.startsWith(runStreamPrefix(namespace))) streams++;
  }
  signal.throwIfAborted();
  return { ...(await store.namespaces.erase(namespace)), streams, archives };
}
