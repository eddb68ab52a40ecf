// An id is `<namespace>/<name>`. An archive that a service uploaded for no namespace has SHARED in its place.
import { hash, randomUUID } from 'node:crypto';
import { type ImportRequest, normalizeChecksum } from '@isomer/protocol/storage';

export const SHARED = '_shared';

const digest = (text: string) => hash('sha256', text).slice(0, 32);

export function ownerOf(id: string): string {
  return id.slice(0, Math.max(id.indexOf('/'), 0));
}

export function newUploadId(namespace: string | undefined): string {
  return `${namespace ?? SHARED}/${randomUUID()}`;
}

/** What the ids of all imports of one URL into one namespace start with. */
export function importFamily(namespace: string, url: string): string {
  return `${namespace}/url-${digest(url)}`;
}

export function familyOf(id: string): string {
  return id.slice(0, id.lastIndexOf('-'));
}

/** The same request has the same id, so the stored archive is itself the record that it was fetched. */
export function importId({ namespace, url, sha256, refreshKey = '' }: ImportRequest): string {
  const sum = normalizeChecksum(sha256);
  return `${importFamily(namespace, url)}-${digest(sum ? `sum ${sum}` : `key ${refreshKey}`)}`;
}
