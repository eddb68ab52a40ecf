import { deriveKey, type Masters } from '@isomer/hmac-auth';
import { setting } from '@isomer/service';
import { z } from 'zod';

/** The variables that say which namespaces a service serves. */
export const namespaceSettings = z.object({
  FISSION_TENANCY_MODE: z.enum(['static', 'dynamic', 'cluster'], 'expected static, dynamic or cluster').optional(),
  FISSION_RESOURCE_NAMESPACES: setting.list([]),
  POD_NAMESPACE: setting.optionalText(),
});

/**
 * What a namespace's keys and state tokens derive from. A name's first tenant gets the keys that Fission would derive.
 * Whatever that tenant has kept then opens nothing of the next one's.
 */
export function mastersOf<Given extends Masters | undefined>(masters: Given, keyGeneration: number): Given | Masters {
  if (!masters || keyGeneration === 0) return masters;
  const derive = (master: string) => deriveKey(master, 'key-generation', String(keyGeneration)).toString('hex');
  return { current: derive(masters.current), previous: masters.previous && derive(masters.previous) };
}
