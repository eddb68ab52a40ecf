import { type FissionFunction, functions, objectKey } from '@isomer/api';
import { type KubeClient, type Reconcile, unlessNotFound, type WatchCache } from '@isomer/controller';
import { keyspaceOf, STATE_FINALIZER } from '@isomer/protocol/state-token';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { KeyValues, Scope } from '@isomer/statestore';
import { awaitsCleanup, hasFinalizer, isLive, isRetained, type Member, scopeOf } from './claims.ts';
import { CleanupLock } from './cleanup-lock.ts';
import type { Keyspaces } from './keyspaces.ts';

export interface CleanerOptions {
  client: KubeClient;
  cache: WatchCache<FissionFunction>;
  keyspaces: Keyspaces;
  kv: KeyValues;
  clock: Clock;
  log: Logger;
}

const DELETES_AT_ONCE = 100;
const LOCK_RETRY_MS = 250;

const wantsFinalizer = (fn: Member) => isLive(fn) && keyspaceOf(fn) !== undefined;

export function needsAttention(fn: Member): boolean {
  return wantsFinalizer(fn) !== hasFinalizer(fn);
}

/**
 * Keeps the finalizer on Functions with state, and empties a keyspace when its last user is deleted.
 *
 * A name cannot be used again while the finalizer holds, and the replica with the lock lets go only after its last
 * delete. In case someone lets go by hand, a key is deleted only if it was listed before the API server last showed
 * the Function waiting. `kv.clear` could promise neither, since it cannot be stopped.
 */
export class Cleaner {
  readonly #options: CleanerOptions;

  constructor(options: CleanerOptions) {
    this.#options = options;
  }

  async reconcile(key: string, signal: AbortSignal): ReturnType<Reconcile> {
    const { cache, keyspaces, kv, clock, log } = this.#options;
    const fn = cache.get(key);
    if (!fn || !needsAttention(fn)) return;
    const keyspace = keyspaceOf(fn);
    const scope = keyspace === undefined ? undefined : scopeOf(fn.metadata.namespace ?? '', keyspace);
    // If a sharer only seems to remain, its own finalizer sees to the keys.
    if (!scope || !awaitsCleanup(fn) || !keyspaces.cached(scope)?.closing) return this.#settleFinalizer(fn, signal);

    const lock = new CleanupLock(kv, scope, clock);
    if (!(await lock.take())) return { againInMs: LOCK_RETRY_MS };
    try {
      const latest = await this.#empty(fn, scope, lock, signal);
      if (latest) await this.#settleFinalizer(latest, signal);
    } finally {
      await lock.release().catch((error: unknown) => {
        log.debug({ key, cause: describeError(error) }, 'cannot release the lock, which will run out');
      });
    }
  }

  /** Resolves to the Function as last read, if it still waits for this. */
  async #empty(fn: Member, scope: Scope, lock: CleanupLock, signal: AbortSignal): Promise<Member | undefined> {
    const { client, kv, log } = this.#options;
    const { namespace, keyspace } = scope;
    for (let deleted = 0; ; ) {
      const keys = await kv.list(scope);
      const all = await client.list(functions, { namespace, signal });
      const members = all.filter((other) => keyspaceOf(other) === keyspace);
      const latest = members.find(({ metadata }) => metadata.uid === fn.metadata.uid);
      if (!latest || !hasFinalizer(latest)) return undefined;
      await lock.keep();
      if (members.some((member) => isLive(member) || isRetained(member))) return latest;
      if (keys.length === 0) {
        log[deleted > 0 ? 'info' : 'debug']({ namespace, keyspace, deleted }, "emptied a deleted function's keyspace");
        return latest;
      }
      for (let from = 0; from < keys.length; from += DELETES_AT_ONCE) {
        signal.throwIfAborted();
        await lock.keep();
        if (!this.#stillWaits(fn)) return undefined;
        await this.#deleteAll(scope, keys.slice(from, from + DELETES_AT_ONCE));
      }
      deleted += keys.length;
    }
  }

  #stillWaits(fn: Member): boolean {
    const now = this.#options.cache.get(objectKey(fn));
    return now?.metadata.uid === fn.metadata.uid && awaitsCleanup(now);
  }

  /** Even after a failure, no delete may still be under way when the lock is released. */
  async #deleteAll(scope: Scope, keys: readonly string[]): Promise<void> {
    const results = await Promise.allSettled(keys.map((key) => this.#options.kv.delete(scope, key)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** Fails with CONFLICT if `fn` is stale, so that neither another's finalizer nor a successor's is lost. */
  async #settleFinalizer(fn: Member, signal: AbortSignal): Promise<void> {
    const { resourceVersion, finalizers = [] } = fn.metadata;
    const others = finalizers.filter((name) => name !== STATE_FINALIZER);
    const metadata = { resourceVersion, finalizers: wantsFinalizer(fn) ? [...others, STATE_FINALIZER] : others };
    await this.#options.client.patch(functions, fn.metadata, { metadata }, { signal }).catch(unlessNotFound);
  }
}
