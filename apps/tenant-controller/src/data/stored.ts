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

const STREAM_PREFIXES = [(namespace: string) => streamOf({ namespace, topic: '' }), runStreamPrefix];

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
  for (const prefixOf of STREAM_PREFIXES) yield* streamsUnder(store, prefixOf(namespace));
}

/** Of each namespace's keys, messages and streams. Hundreds of namespaces take as few queries as one. */
export async function bytesInStore({ store }: Stores, namespaces: readonly string[]): Promise<number[]> {
  if (!store) return namespaces.map(() => 0);
  const totals: number[] = [];
  for (let from = 0; from < namespaces.length; from += LIMITS.pageSize) {
    const page = namespaces.slice(from, from + LIMITS.pageSize);
    const parts = [await store.namespaces.bytes(page)];
    for (const prefixOf of STREAM_PREFIXES) parts.push(await store.log.bytesUnder(page.map(prefixOf)));
    totals.push(...page.map((_, index) => parts.reduce((sum, part) => sum + (part[index] ?? 0), 0)));
  }
  return totals;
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
