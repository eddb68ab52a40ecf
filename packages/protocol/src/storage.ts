/** The storage service's API. `storage-client` speaks it. */
import { PlatformError } from '@isomer/service/errors';
import { z } from 'zod';

export const ARCHIVE_PATH = '/v1/archive';
export const IMPORT_PATH = '/v1/archive/import';
/** For the service-wide key only: GET is a `NamespaceArchives`, and DELETE purges them. */
export const NAMESPACE_PATH = '/v1/namespace';
export const UPLOAD_FIELD = 'uploadfile';
export const FILE_SIZE_HEADER = 'x-file-size';
export const SHA256_HEADER = 'x-isomer-sha256';

export const storedArchive = z.object({ id: z.string(), sha256: z.string(), size: z.number() });
export const namespaceArchives = z.object({
  bytes: z.number(),
  archives: z.array(z.object({ id: z.string(), size: z.number() })),
});
export const purged = z.object({ archives: z.number(), bytes: z.number() });

export const MAX_LOGINS = 8;

/** Without a checksum or digest, the origin is asked once for each value of this. With neither, every time. */
const refreshKey = z.string().max(256).optional();
const registryLogin = z.object({ username: z.string(), password: z.string() });
const imageSource = z.object({
  image: z.string().max(1024),
  digest: z.union([z.literal(''), z.string().regex(/^sha256:[a-f0-9]{64}$/)]).optional(),
  subPath: z.string().max(1024).optional(),
  /** Tried in order. Storage reads no Secrets and keeps no logins. */
  logins: z.array(registryLogin).max(MAX_LOGINS).optional(),
});
const urlImport = z.object({ url: z.string().max(8192), sha256: z.string().max(256).optional(), refreshKey });
const imageImport = z.object({ oci: imageSource, refreshKey });

export const importBody = z.union([urlImport, imageImport]);

export type StoredArchive = z.output<typeof storedArchive>;
export type NamespaceArchives = z.output<typeof namespaceArchives>;
export type Purged = z.output<typeof purged>;
export type RegistryLogin = z.output<typeof registryLogin>;
export type UrlImport = z.output<typeof urlImport> & { namespace: string };
export type ImageImport = z.output<typeof imageImport> & { namespace: string };
export type ImportRequest = UrlImport | ImageImport;

export interface StorageClient {
  upload(file: string, namespace: string, signal?: AbortSignal): Promise<StoredArchive & { url: string }>;
  /** `toFile` appears only once all of it has arrived and matches the checksum that storage keeps. */
  download(
    id: string,
    toFile: string,
    options: { namespace: string; signal?: AbortSignal | undefined },
  ): Promise<{ sha256: string; size: number }>;
  /** Has storage fetch a URL and keep it. For an `archiveUrl` it only checks the owner and the checksum. */
  importUrl(request: UrlImport, signal?: AbortSignal): Promise<StoredArchive>;
  /** Has storage pull an image and keep its files as a zip. */
  importImage(request: ImageImport, signal?: AbortSignal): Promise<StoredArchive>;
  list(namespace: string): Promise<string[]>;
  remove(id: string, namespace: string): Promise<void>;
  /** Uploads and imports, whether or not the namespace is served. Needs the service-wide key. */
  usage(namespace: string, signal?: AbortSignal): Promise<NamespaceArchives>;
  /** Removes all that `usage` lists, and resolves to how much that was. Needs the service-wide key. */
  purge(namespace: string, signal?: AbortSignal): Promise<Purged>;
}

/** What a Package stores. It names the archive and is never dialled, so it holds whatever port storage has. */
export function archiveUrl(id: string): string {
  return `http://storagesvc.fission${ARCHIVE_PATH}?id=${encodeURIComponent(id)}`;
}

const STORAGE_HOST = /^storagesvc(\.[a-z0-9-]+(\.svc(\..+)?)?)?$/;

/** Also reads the URLs that Fission's CLI writes, which have the namespace of the installation in their host. */
export function archiveIdOf(url: string): string | undefined {
  const parsed = URL.parse(url);
  if (parsed?.pathname !== ARCHIVE_PATH || !STORAGE_HOST.test(parsed.hostname)) return undefined;
  return parsed.searchParams.get('id') || undefined;
}

/** The `refreshKey` for a Package's URL or image. With it, storage can tell when an import has been superseded. */
export function refreshKeyOf({ metadata }: { metadata: { uid: string; generation?: number | undefined } }): string {
  return `${metadata.uid}/${metadata.generation}`;
}

/** Takes a sum as tools print it: in either letter case, perhaps after `sha256:`. */
export function normalizeChecksum(sum: string | undefined): string {
  return (sum ?? '')
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, '');
}

export function verifyChecksum(what: string, actual: string, expected: string | undefined): void {
  const wanted = normalizeChecksum(expected);
  if (!wanted || wanted === actual) return;
  throw new PlatformError(
    'CHECKSUM_MISMATCH',
    `The SHA-256 of ${what} is ${actual}, but ${JSON.stringify(wanted)} was expected.`,
    {
      hint: "If that file is the right one, put its sum in the Package's checksum; if not, correct the URL.",
    },
  );
}

export function archiveNotFound(id: string, namespace: string | undefined): PlatformError {
  const where = namespace ? ` in namespace "${namespace}"` : '';
  return new PlatformError('ARCHIVE_NOT_FOUND', `Storage has no archive ${JSON.stringify(id.slice(0, 200))}${where}.`, {
    hint: 'Upload the code again. An archive that no Package names is deleted after a while.',
  });
}
