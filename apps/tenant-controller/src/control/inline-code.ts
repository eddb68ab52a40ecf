import { INLINE_REFUSED_LABEL, type InlineRefusal, namespaces, tenantSettings } from '@isomer/api';
import { unlessNotFound } from '@isomer/controller';
import type { World } from './world.ts';

async function refusalFor(world: World, name: string, signal: AbortSignal): Promise<InlineRefusal | null> {
  const { claims, literals, maxInlineBytes } = world;
  const tenant = claims.servedIn(name);
  if (!tenant) return null;
  const { isStorageFull, isTrusted } = tenantSettings(tenant);
  if (isStorageFull) return 'storedBytes';
  if (isTrusted) return null;
  return (await literals.bytesIn(name, signal, maxInlineBytes)) >= maxInlineBytes ? 'inlineBytes' : null;
}

/**
 * Keeps the label by which the admission policy `isomer-inline-code` refuses more code inside Packages. It runs at each
 * change of one and asks no store, so that neither the pause between counts nor an outage lets a flood in.
 */
export async function guardInlineCode(world: World, name: string, signal: AbortSignal): Promise<void> {
  const refusal = await refusalFor(world, name, signal);
  const metadata = world.namespaces.get(name)?.metadata;
  if (!metadata || (metadata.labels?.[INLINE_REFUSED_LABEL] ?? null) === refusal) return;
  const change = { metadata: { labels: { [INLINE_REFUSED_LABEL]: refusal } } };
  await world.client.patch(namespaces, metadata, change, { signal }).catch(unlessNotFound);
}
