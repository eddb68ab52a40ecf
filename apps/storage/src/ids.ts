// An id is `<namespace>/<name>`. An archive that a service uploaded for no namespace has SHARED in its place.
import { hash, randomUUID } from 'node:crypto';
import { type ImportRequest, normalizeChecksum } from '@isomer/protocol/storage';

export const SHARED = '_shared';

/** Fission's ids are paths in its own pod, wherever the volume is mounted now. */
export const FISSION_FOLDER_IDS = '/fission/fission-functions/';

const ID = /^([a-z0-9-]{1,63}|_shared)\/[a-z0-9-]{1,128}$/;

const digest = (text: string) => hash('sha256', text).slice(0, 32);

/** Only such text may become part of a path or a key. */
export function isId(text: string): boolean {
  return ID.test(text);
}

export function ownerOf(id: string): string {
  return id.slice(0, Math.max(id.indexOf('/'), 0));
}

/**
 * The id that callers are told. Fission's CLI uploads for no namespace, and saves a download under what follows
 * Fission's prefix, which must therefore be a plain file name.
 */
export function outerId(id: string): string {
  return ownerOf(id) === SHARED ? FISSION_FOLDER_IDS + id.slice(SHARED.length + 1) : id;
}

/** The id in our own backend that a caller means. It may use either form. */
export function innerId(id: string): string {
  return id.startsWith(FISSION_FOLDER_IDS) ? `${SHARED}/${id.slice(FISSION_FOLDER_IDS.length)}` : id;
}

export function newUploadId(namespace: string | undefined): string {
  return `${namespace ?? SHARED}/${randomUUID()}`;
}

/** What the ids of all imports of one URL, or of one folder of an image, into one namespace start with. */
export function importFamily(request: ImportRequest): string {
  if ('url' in request) return `${request.namespace}/url-${digest(request.url)}`;
  return `${request.namespace}/oci-${digest(JSON.stringify([request.oci.image, request.oci.subPath ?? '']))}`;
}

export function familyOf(id: string): string {
  return id.slice(0, id.lastIndexOf('-'));
}

/** The digest that fixes what the request brings, or nothing. */
export function pinOf(request: ImportRequest): string {
  return normalizeChecksum('url' in request ? request.sha256 : request.oci.digest || request.oci.image.split('@')[1]);
}

/** The same request has the same id, so the stored archive is itself the record that it was fetched. */
export function importId(request: ImportRequest): string {
  const sum = pinOf(request);
  return `${importFamily(request)}-${digest(sum ? `sum ${sum}` : `key ${request.refreshKey ?? ''}`)}`;
}
