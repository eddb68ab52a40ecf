import { createHash, randomUUID } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { describeError, PlatformError } from '@isomer/service/errors';
import { z } from 'zod';
import {
  ARCHIVE_PATH,
  archiveIdOf,
  archiveNotFound,
  archiveUrl,
  FILE_SIZE_HEADER,
  IMPORT_PATH,
  type ImportRequest,
  NAMESPACE_PATH,
  namespaceArchives,
  purged,
  SHA256_HEADER,
  type StorageClient,
  type StoredArchive,
  storedArchive,
  UPLOAD_FIELD,
  verifyChecksum,
} from './storage.ts';

const failure = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });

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
