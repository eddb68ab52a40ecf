import { configMaps } from '@isomer/api';
import { ENDPOINTS_CONFIG_MAP } from '@isomer/protocol/discovery';
import type { Target } from './target.ts';

/** An optional service's address. Null if the platform lacks the service, and undefined if this user cannot tell. */
export function publishedUrl(
  { client, platformNamespace: namespace }: Target,
  key: string,
): Promise<string | null | undefined> {
  return client.get(configMaps, { namespace, name: ENDPOINTS_CONFIG_MAP }).then(
    (published) => published?.data?.[key] ?? null,
    () => undefined,
  );
}
