import { type ResourceQuota, resourceQuotas } from '@isomer/controller/cluster-kinds';
import type { Again, World } from './world.ts';

const EVERY_MS = 5000;
/** No such kind exists, so this limits nothing. */
const NO_LIMIT = { 'count/recounts.isomer.dev': '0' };

export function storedQuota({ kept }: World, namespace: string): ResourceQuota | undefined {
  return kept.find(({ kind }) => kind.kind === resourceQuotas.kind)?.of(namespace)[0] as ResourceQuota | undefined;
}

/**
 * Kubernetes learns of a new CRD within 30 s, but goes back to a quota that it could not count only every 5 minutes,
 * or when `spec.hard` changes. So this changes it, and the next pass changes it back.
 */
export async function askForRecount(world: World, namespace: string, signal: AbortSignal): Promise<Again> {
  const { client, clock, uncountedSince } = world;
  const since = uncountedSince.get(namespace);
  if (since !== undefined && clock.now() < since + EVERY_MS) return { againInMs: since + EVERY_MS - clock.now() };
  uncountedSince.set(namespace, clock.now());
  const quota = storedQuota(world, namespace);
  if (since !== undefined && quota) {
    const spec = { ...quota.spec, hard: { ...quota.spec?.hard, ...NO_LIMIT } };
    await client.replace(resourceQuotas, { ...quota, spec }, { signal });
  }
  return { againInMs: EVERY_MS };
}
