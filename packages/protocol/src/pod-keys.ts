import { LABELS } from '@isomer/api';
import { deriveKey, type Masters } from '@isomer/hmac-auth';

/** On every pod that has a fetcher: the fingerprint of the master from which its keys and tokens derive. */
export const KEYS_LABEL = 'isomer.dev/keys';

/** Fetchers check signatures even when internal authentication is off. Then anyone can make them. */
export const OPEN_MASTERS: Masters = { current: 'internal authentication is off' };

/** The same in every namespace and key generation. It opens nothing. */
export function keyFingerprint(master: string): string {
  return deriveKey(master, 'key-fingerprint').toString('hex').slice(0, 16);
}

/** Selects the pods that still need another master than this one. A container function's pod has no keys. */
export function otherKeysSelector(master: string): string {
  return `isomer.dev/set,${LABELS.executorType} in (poolmgr,newdeploy),${KEYS_LABEL}!=${keyFingerprint(master)}`;
}
