import { hkdfSync } from 'node:crypto';

export interface Masters {
  current: string;
  /** Still accepted during a rotation. Empty means none. */
  previous?: string | undefined;
}

export interface CandidateKey {
  key: Uint8Array;
  /** The namespace that a holder of this key is confined to. Absent for a service-wide key. */
  namespace?: string | undefined;
}

const INFO_PREFIX = 'fission-internal-v1';
const KEY_BYTES = 32;

/** The key of one service or, with `namespace`, of one namespace at that service. */
export function deriveKey(master: string | Uint8Array, service: string, namespace?: string): Buffer {
  if (master.length === 0) throw new RangeError('The master secret is empty. Use at least 32 random characters.');
  // With a colon in it, a service's key would also be another service's key for some namespace.
  if (service === '' || service.includes(':')) {
    throw new RangeError(`A service needs a name without ":", not ${JSON.stringify(service)}.`);
  }
  if (namespace === '') throw new RangeError('The namespace is empty. Leave it out to get the service-wide key.');
  const info = namespace === undefined ? `${INFO_PREFIX}:${service}` : `${INFO_PREFIX}:${service}:${namespace}`;
  return Buffer.from(hkdfSync('sha256', master, '', info, KEY_BYTES));
}

/** The keys that a verifier accepts. The first is the one to sign with. */
export function serviceKeys({ current, previous }: Masters, service: string, namespace?: string): Buffer[] {
  return (previous ? [current, previous] : [current]).map((master) => deriveKey(master, service, namespace));
}

/** A verifier's `keys`: the service-wide keys and, if `namespaced`, those of the claimed namespace before them. */
export function keysFromMasters(
  masters: Masters,
  service: string,
  { namespaced = false }: { namespaced?: boolean | undefined } = {},
): (claimedNamespace: string | undefined) => readonly CandidateKey[] {
  const serviceWide = serviceKeys(masters, service).map((key) => ({ key }));
  return (namespace) => {
    if (!namespaced || !namespace) return serviceWide;
    return [...serviceKeys(masters, service, namespace).map((key) => ({ key, namespace })), ...serviceWide];
  };
}
