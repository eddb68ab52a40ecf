import { createHash } from 'node:crypto';
import { isDnsLabel } from '@isomer/api';

export const SYSTEM_NAMESPACE = 'whisk.system';

const NAME = /^\w([\w@ .&-]{0,254}[\w@.&-])?$/;
/** 80 bits. With the prefix and a revision's suffix, a name stays within 63 characters. */
const HASH_LENGTH = 20;
const SLUG_LENGTH = 26;

/** Of a namespace, a package, or an entity without its package. */
export const isEntityName = (name: string) => NAME.test(name);

export const shortHash = (text: string, length = HASH_LENGTH) =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

export function hashedName(name: string): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, SLUG_LENGTH)
    .replace(/^-|-$/g, '');
  return [slug, shortHash(name)].filter(Boolean).join('-');
}

/** The Function or ConfigMap of the entity `name` or `package/name`. */
export const resourceName = (name: string) => `ow-${hashedName(name)}`;

/** The Kubernetes namespace to propose for an OpenWhisk one. Only a credential ties the two together. */
export function namespaceFor(name: string): string {
  const isReserved = /^(kube-|(default|fission|isomer)$)/.test(name);
  const looksHashed = new RegExp(`(^|-)[0-9a-f]{${HASH_LENGTH}}$`).test(name);
  return isDnsLabel(name) && !isReserved && !looksHashed ? name : hashedName(name).replace(/^kube-/, 'ow-kube-');
}

export function splitName(name: string): { pkg: string | undefined; short: string } {
  const slash = name.indexOf('/');
  return { pkg: slash < 0 ? undefined : name.slice(0, slash), short: name.slice(slash + 1) };
}

/** OpenWhisk's form of a reference: `path` is `namespace` or `namespace/package`. */
export function pathAndName(namespace: string, name: string): { path: string; name: string } {
  const { pkg, short } = splitName(name);
  return { path: pkg ? `${namespace}/${pkg}` : namespace, name: short };
}

/** Reads `/namespace/[package/]name`, with or without its first slash. `_` stands for `own`. */
export function parseQualified(text: string, own: string): { namespace: string; name: string } | undefined {
  const [namespace = '', ...rest] = text.replace(/^\//, '').split('/');
  if (rest.length < 1 || rest.length > 2 || ![namespace, ...rest].every(isEntityName)) return undefined;
  return { namespace: namespace === '_' ? own : namespace, name: rest.join('/') };
}
