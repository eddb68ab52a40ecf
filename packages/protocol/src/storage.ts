/** The storage service's API, and its client. */
import { createHash, randomUUID } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { describeError, PlatformError } from '@isomer/service/errors';
import { z } from 'zod';

export const ARCHIVE_PATH = '/v1/archive';
export const IMPORT_PATH = '/v1/archive/import';
/** For the service-wide key only: GET is a `NamespaceArchives`, and DELETE purges them. */
export const NAMESPACE_PATH = '/v1/namespace';
export const UPLOAD_FIELD = 'uploadfile';
export const FILE_SIZE_HEADER = 'x-file-size';
export const SHA256_HEADER = 'x-isomer-sha256';

const storedArchive = z.object({ id: z.string(), sha256: z.string(), size: z.number() });
const namespaceArchives = z.object({
  bytes: z.number(),
  archives: z.array(z.object({ id: z.string(), size: z.number() })),
});
const purged = z.object({ archives: z.number(), bytes: z.number() });
const failure = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });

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

/** For answers without a body of ours: those to HEAD, and those of a proxy in between. */
const CODES: Record<number, string> = { 401: 'UNAUTHORIZED', 403: 'FORBIDDEN', 413: 'ARCHIVE_TOO_LARGE' };

async function failureOf(response: Response): Promise<PlatformError> {
  const { data } = failure.safeParse(await response.json().catch(() => undefined));
  if (data) return new PlatformError(data.code, data.message, data.hint ? { hint: data.hint } : {});
  const hint = "Check the storage service's address, its log, and your credentials.";
  return new PlatformError(CODES[response.status] ?? 'STORAGE_UNREACHABLE', `Storage answered ${response.status}.`, {
    hint,
  });
}

/** A Blob rather than FormData: it can be hashed for a signature, and sent again, straight from the disk. */
async function uploadForm(file: string): Promise<RequestInit> {
  const content = await openAsBlob(file).catch((cause: unknown) => {
    throw new PlatformError('CANNOT_READ', `Cannot read ${file}.`, { hint: 'Check the path.', cause });
  });
  const boundary = randomUUID();
  const head = `--${boundary}\r\nContent-Disposition: form-data; name="${UPLOAD_FIELD}"; filename="archive"\r\n\r\n`;
  return {
    method: 'POST',
    headers: { 'content-type': `multipart/form-data; boundary=${boundary}`, [FILE_SIZE_HEADER]: String(content.size) },
    body: new Blob([head, content, `\r\n--${boundary}--\r\n`]),
  };
}

async function saveVerified(chunks: AsyncIterable<Uint8Array>, toFile: string, expected: string | null) {
  const partial = `${toFile}.${randomUUID().slice(0, 8)}.partial`;
  const digest = createHash('sha256');
  let size = 0;
  async function* measured() {
    for await (const chunk of chunks) {
      digest.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  try {
    await writeFile(partial, measured());
    const sha256 = digest.digest('hex');
    if (expected && sha256 !== expected) {
      const message = `The archive was stored with SHA-256 ${expected}, but arrived with ${sha256}.`;
      throw new PlatformError('CHECKSUM_MISMATCH', message, {
        hint: "Check storage's disk, and upload the code again.",
      });
    }
    await rename(partial, toFile);
    return { sha256, size };
  } finally {
    await rm(partial, { force: true });
  }
}

/** `fetch` adds the credentials: a signature, or the user's token. */
export function createStorageClient({ url, fetch }: { url: string; fetch: typeof globalThis.fetch }): StorageClient {
  function unreachable(error: unknown, signal?: AbortSignal | null): unknown {
    if (signal?.aborted) return signal.reason;
    const reason = describeError((error as Error | undefined)?.cause ?? error);
    const hint = 'Check that the platform is running, and try again.';
    return new PlatformError('STORAGE_UNREACHABLE', `No complete answer from storage at ${url} (${reason}).`, {
      hint,
      cause: error,
    });
  }

  function send(path: string, query: Record<string, string>, init: RequestInit): Promise<Response> {
    const target = `${url.replace(/\/+$/, '')}${path}?${new URLSearchParams(query)}`;
    // A redirect would take the credentials with it.
    return fetch(target, { ...init, redirect: 'error' }).catch((error: unknown) => {
      throw unreachable(error, init.signal);
    });
  }

  async function ask<T>(answer: z.ZodType<T>, path: string, namespace: string, init: RequestInit = {}): Promise<T> {
    const response = await send(path, { namespace }, init);
    if (!response.ok) throw await failureOf(response);
    try {
      return answer.parse(await response.json());
    } catch (error) {
      throw unreachable(error, init.signal);
    }
  }

  function postImport({ namespace, ...request }: ImportRequest, signal?: AbortSignal): Promise<StoredArchive> {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, signal: signal ?? null };
    return ask(storedArchive, IMPORT_PATH, namespace, { ...init, body: JSON.stringify(request) });
  }

  async function touch(method: string, id: string, namespace: string, signal?: AbortSignal): Promise<Response> {
    const response = await send(ARCHIVE_PATH, { id, namespace }, { method, signal: signal ?? null });
    if (response.ok) return response;
    throw method === 'HEAD' && response.status === 404 ? archiveNotFound(id, namespace) : await failureOf(response);
  }

  async function* bodyOf(response: Response, signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    try {
      yield* response.body ?? [];
    } catch (error) {
      throw unreachable(error, signal);
    }
  }

  return {
    async upload(file, namespace, signal) {
      const stored = await ask(storedArchive, ARCHIVE_PATH, namespace, {
        ...(await uploadForm(file)),
        signal: signal ?? null,
      });
      return { ...stored, url: archiveUrl(stored.id) };
    },

    async download(id, toFile, { namespace, signal }) {
      const response = await touch('GET', id, namespace, signal);
      try {
        return await saveVerified(bodyOf(response, signal), toFile, response.headers.get(SHA256_HEADER));
      } finally {
        // If the file could not be opened, the unread body still holds its connection.
        await response.body?.cancel().catch(() => {});
      }
    },

    importImage: postImport,

    async importUrl(request, signal) {
      const id = archiveIdOf(request.url);
      if (id === undefined) return postImport(request, signal);
      const { headers } = await touch('HEAD', id, request.namespace, signal);
      const sha256 = headers.get(SHA256_HEADER) ?? '';
      verifyChecksum('the uploaded archive', sha256, request.sha256);
      return { id, sha256, size: Number(headers.get(FILE_SIZE_HEADER)) };
    },

    list: (namespace) => ask(z.array(z.string()), ARCHIVE_PATH, namespace),

    usage: (namespace, signal) => ask(namespaceArchives, NAMESPACE_PATH, namespace, { signal: signal ?? null }),

    purge: (namespace, signal) => ask(purged, NAMESPACE_PATH, namespace, { method: 'DELETE', signal: signal ?? null }),

    async remove(id, namespace) {
      await (await touch('DELETE', id, namespace)).body?.cancel();
    },
  };
}
