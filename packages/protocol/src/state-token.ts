import { timingSafeEqual } from 'node:crypto';
import type { FissionFunction } from '@isomer/api';
import { deriveKey, type Masters, serviceKeys } from '@isomer/hmac-auth';
import { STATE_CHANNEL } from './state-api.ts';

/** Holds a Function's deletion until the state service has emptied its keyspace. */
export const STATE_FINALIZER = 'fission.io/state-cleanup';

/** Undefined if the Function has no state. */
export function keyspaceOf(fn: {
  metadata: { name: string };
  spec: Pick<FissionFunction['spec'], 'state'>;
}): string | undefined {
  return fn.spec.state ? fn.spec.state.keyspace || fn.metadata.name : undefined;
}

/** Opens one keyspace, for as long as the master lasts. `masters` are the namespace's: see `mastersOf`. */
export function stateToken(masters: Masters | undefined, namespace: string, keyspace: string): string {
  if (!masters) return 'dev-unauthenticated';
  return deriveKey(masters.current, STATE_CHANNEL, `${namespace}:${keyspace}`).toString('hex');
}

/** A token of the previous master is good too. Without masters any token is believed. */
export function isStateToken(
  token: string,
  masters: Masters | undefined,
  namespace: string,
  keyspace: string,
): boolean {
  if (!masters) return true;
  if (!/^[0-9a-f]{64}$/.test(token)) return false;
  const given = Buffer.from(token, 'hex');
  return serviceKeys(masters, STATE_CHANNEL, `${namespace}:${keyspace}`).some((key) => timingSafeEqual(key, given));
}
