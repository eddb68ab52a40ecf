// Finishes what a write that was cut short has left.
import { configMaps, functions, type KubeObject, type Stored } from '@isomer/api';
import { describeError } from '@isomer/service/errors';
import { sweepFeeds } from '../feeds/store.ts';
import type { Services } from '../services.ts';
import { laterHead } from './catalog.ts';
import { ENTITY_LABELS, fromResources, secretNameOf, sharedSecretName } from './mapping.ts';
import { isWritten, remove, unlessOvertaken } from './objects.ts';
import { listParts, madeFor, partKey, removeUnused, shareParameters } from './parts.ts';
import { MAX_BUILD_WAIT_MS } from './readiness.ts';
import { outline } from './scanner.ts';
import { publishApiHost } from './surroundings.ts';

const SWEEP_EVERY_MS = 15 * 60_000;
/** Longer than any write takes. */
export const ORPHAN_AGE_MS = 3 * MAX_BUILD_WAIT_MS;
const RETRY_MS = 10_000;

export async function sweep(services: Services, namespace: string): Promise<void> {
  const { client, catalog, clock } = services;
  const isOld = ({ metadata }: Stored<KubeObject>) =>
    Date.parse(metadata.creationTimestamp) < clock.now() - ORPHAN_AGE_MS;
  await publishApiHost(services, namespace);
  // Before the heads, so that no part is judged by an older state of its head.
  const parts = new Map((await listParts(services, namespace)).map((part) => [partKey(part), part]));
  const heads = await catalog.scanner.metadata(
    [functions, configMaps],
    { namespace, labelSelector: ENTITY_LABELS.type },
    outline,
  );
  const triggers = new Set<string>();
  for (const [first, second] of Map.groupBy(heads, ({ metadata }) => metadata.name).values()) {
    const head = laterHead(first, second);
    const entity = head && fromResources(head);
    for (const each of head ? [head] : [first, second]) if (each) parts.delete(`Secret/${secretNameOf(each)}`);
    if (!head || !entity) continue;
    const outdated = head === first ? second : first;
    if (outdated && fromResources(outdated) && isOld(head)) await unlessOvertaken(remove(client, outdated));
    if (entity.type === 'trigger') triggers.add(entity.name);
    if (entity.type !== 'package') continue;
    const key = `Secret/${sharedSecretName(entity.name)}`;
    const shared = parts.get(key);
    parts.delete(key);
    if (shared ? madeFor(shared) < entity.updated : secretNameOf(head))
      await shareParameters(services, namespace, entity.name);
  }
  const isOrphan = (object: Stored<KubeObject>) => isWritten(object) && isOld(object);
  await removeUnused(services, namespace, [...parts.values()].filter(isOrphan));
  await sweepFeeds(services, namespace, triggers, isOrphan);
}

/** Sweeps each namespace once a credential opens it, and then at intervals. Returns what to call when that may be. */
export function startSweeper(services: Services): () => void {
  const { keyring, clock, log, signal } = services;
  let due = new Map<string, number>();
  let wake = new AbortController();
  async function run(): Promise<void> {
    while (!signal.aborted) {
      wake = new AbortController();
      due = new Map(keyring.namespaces().map((namespace) => [namespace, due.get(namespace) ?? 0]));
      for (const [namespace, at] of due) {
        if (at > clock.now() || signal.aborted) continue;
        const pause = await sweep(services, namespace).then(
          () => SWEEP_EVERY_MS,
          (error: unknown) => {
            if (!signal.aborted) log.warn({ namespace, cause: describeError(error) }, 'cannot sweep; trying again');
            return RETRY_MS;
          },
        );
        due.set(namespace, clock.now() + pause);
      }
      const next = due.values().reduce((a, b) => Math.min(a, b), clock.now() + SWEEP_EVERY_MS);
      await clock.sleep(Math.max(0, next - clock.now()), wake.signal).catch(() => {});
    }
  }
  signal.addEventListener('abort', () => wake.abort());
  void run();
  return () => wake.abort();
}
