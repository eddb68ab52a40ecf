import { timingSafeEqual } from 'node:crypto';
import { deriveKey, type Masters, serviceKeys } from '@isomer/hmac-auth';

const CHANNEL = 'invoke';

/** Lets one Function call those of its namespace, for as long as it exists. */
export function invokeToken(masters: Masters | undefined, functionUid: string): string {
  return `${functionUid}.${masters ? deriveKey(masters.current, CHANNEL, functionUid).toString('hex') : 'unsigned'}`;
}

/** The UID of the Function whose token this is. Without masters any token is believed. */
export function holderOf(token: string, masters: Masters | undefined): string | undefined {
  const [, uid, proof = ''] = /^([\w-]{1,64})\.(\w{1,64})$/.exec(token) ?? [];
  if (!uid || !masters) return uid;
  const given = Buffer.from(proof, 'hex');
  const fits = (key: Buffer) => key.length === given.length && timingSafeEqual(key, given);
  return serviceKeys(masters, CHANNEL, uid).some(fits) ? uid : undefined;
}
